/* OpenACC on a device that shares the host's memory.  */
/* { dg-runtimes full } */
/* { dg-require-effective-target gcc_15 } */
/* { dg-set-target-env-var HSA_XNACK "1" } */
/* { dg-additional-options -foffload-options=-march=gfx90a { target offload_target_amdgcn } } */
/* { dg-library accguest support/acc-guest.c "-fno-openmp -fopenacc -foffload-options=amdgcn-amdhsa=-march=gfx90a" } */
/* { dg-additional-options -laccguest } */

#include "support/check.h"
#include <omp.h>
#include <openacc.h>

#pragma omp requires unified_shared_memory

void guest_increment (int *values, int count);

int
main (void)
{
  if (omp_get_num_devices () == 0)
    {
      puts ("the GPU cannot reach the host's pageable memory");
      return 77;
    }
  int *x = calloc (1, sizeof *x);
#pragma omp target enter data map(to : x[ : 1])
  CHECK (acc_is_present (x, sizeof *x) && acc_deviceptr (x) == x);
  guest_increment (x, 1);
  acc_update_self (x, sizeof *x);
  CHECK (*x == 1);
}
