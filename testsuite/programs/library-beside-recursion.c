/* The driver resizes the native stacks only when the GPU is idle, and holds up
   all launches until then.  */
/* { dg-require-effective-target offload_target_nvptx } */
/* { dg-exclusive "a kernel spins for seconds" } */
/* { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "32768" } */
/* { dg-runtimes full } */

#include "support/cases.h"
#include "support/library-kernels.h"
#include "support/recursion.h"

CASE (stacks_go_back_with_their_kernel)
{
  start_library ();
  const size_t usual = native_stack ();
  recurse (100, NULL);
  CHECK (native_stack () == usual);

  for (int i = 0; i < 5; i++)
    recurse (100, NULL);
  start_receiving ();
  sleep (2);
  finish_receiving ();
  CHECK (increment (0) == 1);
  CHECK (native_stack () == usual);
}

CASE (library_waits_for_a_kernel_that_recurses)
{
  recurse_for_waiting_library ();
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

CASE (library_waits_for_the_first_of_two_deferred_kernels)
{
  start_library ();
  int *word = NULL;
  for (int round = 0; round < 2; round++, word = flag)
    {
      if (word)
        start_receiving ();
      for (int k = 0; k < 2; k++)
#pragma omp target nowait is_device_ptr(word)
        if (sum_to (3) == 6 && word && k == 0)
          __atomic_store_n (word, on_device (), __ATOMIC_RELAXED);
#pragma omp taskwait
      CUDA (cuStreamSynchronize, receiver.stream);
      recurse (100, NULL);
    }
}

/* These launch no kernel that recurses, so they leave the stacks alone.  */
CASE (other_deferred_work_waits_for_no_library)
{
  static int word;
  start_library ();
  const size_t usual = native_stack ();
#pragma omp target enter data map(to : word)
  for (int round = 0; round < 2; round++)
    {
      if (round > 0)
        start_receiving ();
#pragma omp target update to(word) nowait depend(out : word)
#pragma omp target nowait depend(out : word) map(always, from : word)
      word += on_device ();
#pragma omp taskwait
      if (round > 0)
        finish_receiving ();
      usleep (300000);
      recurse (100, NULL);
      CHECK (word == round + 1 && native_stack () == usual);
    }
}

/* The job for device 0 is not yet posted when the region there ends.  */
CASE (stacks_stay_for_a_job_behind_another_device)
{
  /* { dg-gpus 2 } */
  static int sum;
  start_library ();
  for (int round = 0; round < 2; round++)
    {
      recurse (3, NULL);
#pragma omp target nowait depend(out : sum) device(1)
      linger (1);
#pragma omp target nowait depend(out : sum) map(from : sum) device(0)
      sum = sum_to (100) * on_device ();
      usleep (300000);
      CHECK (increment (0) == 1);
      if (round > 0)
        start_receiving ();
#pragma omp taskwait
      if (round > 0)
        finish_receiving ();
      CHECK (sum == 5050);
    }
}

/* No library is at work.  The first kernel outlasts a launch's patience, and
   comes behind a copy.  */
CASE (long_kernel_of_ours_takes_the_stacks_for_the_next)
{
  /* { dg-set-target-env-var GOMP_EMULATOR_DELAY_US "100000" } */
  static char data[MIB];
  static int sum;
  recurse (3, NULL);
#pragma omp target enter data map(to : data) nowait depend(out : data)
  usleep (20000);
#pragma omp target map(data) nowait depend(inout : data)
  linger (5), data[0] = 1;
  usleep (500000);
#pragma omp target map(from : sum) nowait
  sum = sum_to (100) * on_device ();
#pragma omp taskwait
  CHECK (sum == 5050);
}
