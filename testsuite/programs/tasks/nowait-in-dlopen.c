/* A constructor waits for a team that defers work, while dlopen holds the
   loader's lock.  */
/* { dg-additional-options -rdynamic } */
/* { dg-library callsback ../support/calls-back.c } */

#include "../support/openmp.h"
#include <dlfcn.h>

static int count;

static void
increment_twice (void)
{
  for (int k = 0; k < 2; k++)
#pragma omp target nowait map(count) depend(inout : count)
    count += on_device ();
#pragma omp taskwait
}

void
while_loading (void)
{
#pragma omp parallel num_threads(2)
#pragma omp masked filter(1)
  increment_twice ();
  increment_twice ();
}

int
main (void)
{
  CHECK (increment (0) == 1);
  CHECK (dlopen ("libcallsback.so", RTLD_NOW));
  CHECK (count == 4);
}
