/* The library of reverse.c.  */

#pragma omp requires reverse_offload

#include "openmp.h"

/* Returns how many of CALLS reverse offloads from a kernel reached the host. */
int
library_calls (int calls)
{
  int total = 0;
#pragma omp target map(from : total)
  {
    int n = 0;
    for (int k = 0; k < calls; k++)
      {
#pragma omp target device(ancestor : 1) map(tofrom : n)
        n++;
      }
    total = n * on_device ();
  }
  return total;
}
