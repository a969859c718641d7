/* A header's inline variable is in the images of the program and of its
   library.  Kernels of both write parts of it, on different queues.  */
/* { dg-runtimes full } */
/* { dg-set-target-env-var GOMP_EMULATOR_DELAY_US 2000 } */
/* { dg-library acc-header acc-shared-variables.cc -DLIBRARY } */
/* { dg-additional-options -lacc-header } */

#include "../support/check.h"
#include <openacc.h>

inline int counts[3];
#pragma acc declare create(counts)

static void
count (int queue)
{
#pragma acc serial async(queue)
  counts[queue] += acc_on_device (acc_device_not_host);
}

void count_in_library (int queue);

#ifdef LIBRARY
void
count_in_library (int queue)
{
  count (queue);
}
#else
int
main ()
{
  for (int i = 0; i < 10; i++)
    {
      count (0);
      count_in_library (1);
      (i % 2 ? count : count_in_library) (2);
    }
  acc_wait_all ();
  acc_update_self (counts, sizeof counts);
  CHECK (counts[0] == 10 && counts[1] == 10 && counts[2] == 10);
}
#endif
