/* A kernel that needs the native stacks for recursion.  */

#ifndef GOMP_TEST_RECURSION_H
#define GOMP_TEST_RECURSION_H

#include "library-kernels.h"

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

/* The second kernel must make do with stock's stacks, and the third must not.
 */
static void
recurse_for_waiting_library (void)
{
  start_library ();
  recurse (100, NULL);
  start_receiving ();
  recurse (3, flag);
  CUDA (cuStreamSynchronize, receiver.stream);
  recurse (100, NULL);
}

#endif
