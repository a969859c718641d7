/* A kernel traps while other threads are offloading.  The program must end,
   with a message that names the kernel.  */
/* { dg-shouldfail "the kernel traps" } */
/* { dg-output "main._omp_fn" } */
/* { dg-timeout 60 } */

#include "support/openmp.h"

int
main (void)
{
#pragma omp parallel num_threads(4)
  for (int k = 0; k < 200; k++)
    {
      int fail = omp_get_thread_num () == 2 && k == 20;
#pragma omp target map(tofrom : fail)
      if (fail && on_device ())
        __builtin_trap ();
    }
}
