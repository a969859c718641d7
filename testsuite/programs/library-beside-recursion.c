/* The driver resizes the native stacks only when the GPU is idle, and holds up
   all launches until then.  */
/* { dg-require-effective-target offload_target_nvptx } */
/* { dg-exclusive "a kernel spins for seconds" } */
/* { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "32768" } */
/* { dg-runtimes full } */

#include "support/cases.h"
#include "support/library-kernels.h"

#pragma omp declare target
static __attribute__ ((noipa, optimize ("O1"))) int
sum_to (int n)
{
  return n ? n + sum_to (n - 1) : 0;
}
#pragma omp end declare target

/* The kernel also sets a WORD, unless that is null.  */
static void
recurse (int depth, int *word)
{
  int sum = depth;
#pragma omp target map(sum) is_device_ptr(word)
  {
    sum = sum_to (sum) * on_device ();
    if (word)
      __atomic_store_n (word, 1, __ATOMIC_RELAXED);
  }
  CHECK (sum == depth * (depth + 1) / 2);
}

static size_t
stack_limit (void)
{
  size_t limit;
  CUDA (cuCtxGetLimit, &limit, CU_LIMIT_STACK_SIZE);
  return limit;
}

CASE (stacks_go_back_with_their_kernel)
{
  start_library ();
  const size_t usual = stack_limit ();
  recurse (100, NULL);
  CHECK (stack_limit () == usual);

  for (int i = 0; i < 5; i++)
    recurse (100, NULL);
  start_receiving ();
  sleep (2);
  finish_receiving ();
  CHECK (increment (0) == 1);
  CHECK (stack_limit () == usual);
}

CASE (library_waits_for_a_kernel_that_recurses)
{
  start_library ();
  recurse (100, NULL);
  start_receiving ();
  recurse (3, flag);
  CUDA (cuStreamSynchronize, receiver.stream);
  recurse (100, NULL);
}

CASE (deferred_kernel_recurses_after_the_librarys_launch)
{
  static int sum;
  start_library ();
  for (int round = 0; round < 2; round++)
    {
#pragma omp target nowait depend(out : sum)
      linger (0.3);
#pragma omp target nowait depend(out : sum) map(from : sum)
      sum = sum_to (100) * on_device ();
      if (round > 0)
        start_receiving ();
#pragma omp taskwait
      if (round > 0)
        finish_receiving ();
      CHECK (sum == 5050 && increment (0) == 1);
    }
}
