/* Another library's work, beside kernels that call the host.  */
/* { dg-require-effective-target offload_target_nvptx } */
/* { dg-exclusive "it watches the device's free memory" } */
/* { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "32768" } */
/* { dg-runtimes full } */

#pragma omp requires reverse_offload

#include "support/cases.h"
#include "support/library-kernels.h"
#include "support/recursion.h"
#include <stdint.h>

static int first[16 * MIB], second[16 * MIB];

static void
spoil_later (uintptr_t address)
{
  CUDA (cuLaunchHostFunc, sender.stream, pause_stream, NULL);
  CUDA (cuMemsetD32Async, (void *)address, -1, 1, sender.stream);
}

/* The library's work on the block begins after the free has been deferred.  */
static void
use_and_free_first (void)
{
#pragma omp target enter data map(alloc : first)
#pragma omp target nowait depend(out : first)
  {
    uintptr_t address = (uintptr_t)first;
    linger (0.1);
#pragma omp target device(ancestor : 1) firstprivate(address)
    spoil_later (address);
  }
#pragma omp target exit data nowait depend(inout : first) map(delete : first)
#pragma omp taskwait
}

CASE (block_is_not_reused_too_soon)
{
  start_library ();
  use_and_free_first ();
#pragma omp target enter data map(alloc : second)
  second[0] = 1;
#pragma omp target update to(second[ : 1])
  CUDA (cuStreamSynchronize, sender.stream);
#pragma omp target update from(second[ : 1])
  CHECK (second[0] == 1);
}

static void
await_more_memory (size_t held)
{
  for (int round = 0; free_memory () < held + sizeof first / 2; round++)
    {
      CHECK (round < 200);
      usleep (100000);
    }
}

CASE (block_goes_back_without_another_construct)
{
  start_library ();
  use_and_free_first ();
  await_more_memory (free_memory ());
}

CASE (block_that_is_freed_beside_such_a_kernel_goes_back)
{
  start_library ();
  void *block = omp_target_alloc (sizeof first, 0);
#pragma omp target nowait
  linger (0.3);
  usleep (100000);
  const size_t held = free_memory ();
  omp_target_free (block, 0);
#pragma omp taskwait
  await_more_memory (held);
}

CASE (library_waits_for_a_kernel_that_recurses)
{
  recurse_for_waiting_library ();
}

/* The library is busy when the first region comes.  */
CASE (kernel_recurses_beside_one_that_may_call)
{
  start_library ();
  CUDA (cuLaunchHostFunc, sender.stream, pause_stream, NULL);
#pragma omp target nowait
  linger (0.5);
  usleep (300000);
  recurse (100, NULL);
#pragma omp taskwait
}
