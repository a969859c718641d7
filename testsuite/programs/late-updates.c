/* Updates that the plugin may put off, and what must still come before or after
   them; see plugin/nvptx/ptx/passes/combine.cc.  */
/* { dg-require-effective-target offload_target_nvptx } */
/* { dg-runtimes full } */
/* { dg-additional-options -foffload-options=-latomic } */

#include "support/cases.h"
#include "support/openmp.h"

/* Hides these from the compiler.  */
static volatile int iterations = 100, chosen = 7;

#define PRAGMA(text) _Pragma (#text)
#define ATOMIC PRAGMA (omp atomic)

/* Only one iteration of the loop runs what follows.  */
#define IN_ONE_ITERATION(...)                                                  \
  const int n = iterations, one = chosen;                                      \
  PRAGMA (omp target teams distribute parallel for map(__VA_ARGS__))           \
  for (int i = 0; i < n; i++)                                                  \
    if (i == one)

static void
store_after_reduction (void)
{
  long sum = 0, count = 0;
  int n = iterations, one = chosen, cells[100] = { 0 }, done = 0;
#pragma omp target parallel map(sum, count, done)
  {
#pragma omp for reduction(+ : sum, count) nowait
    for (int i = 0; i < n; i++)
      {
        if (i == one)
          cells[i] = 1;
        sum += i, count++;
      }
    if (one == 7)
#pragma omp atomic write
      done = 1;
  }
  CHECK (sum == 4950 && count == 100 && done && cells[one]);
}

static void
pointer_is_updated (void)
{
  long offset = 0;
  int bins[2] = { 0 };
  IN_ONE_ITERATION (offset, bins)
  {
    int *bin = (int *)((char *)bins + offset);
    ATOMIC
    offset += sizeof (int);
    ATOMIC
    *bin += 5;
    const long later = offset;
    ATOMIC
    *(int *)((char *)bins + later) += later;
  }
  CHECK (bins[0] == 5 && bins[1] == sizeof (int));
}

static void
pointer_is_overwritten (void)
{
  long offset = 0;
  int bin = 0;
  IN_ONE_ITERATION (offset, bin)
  {
    ATOMIC
    *(int *)((char *)&bin + offset) += 5;
    if (n > 1)
      offset = 1L << 40;
  }
  CHECK (bin == 5);
}

static void
pointer_is_null (void)
{
  long *none = (long *)(long)(chosen - 7);
  int bins[1] = { 0 }, n = iterations;
#pragma omp target teams distribute parallel for is_device_ptr(none)
  for (int i = 0; i < n; i++)
    if (none)
      ATOMIC bins[*none / n]++;
  CHECK (bins[0] == 0);
}

static void
value_is_restored (void)
{
  int word[1] = { 3 }, seen[100], n = iterations, one = chosen;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    {
      const int old = seen[i] = __atomic_load_n (word, __ATOMIC_RELAXED);
      if (i == one)
        {
          __atomic_store_n (word, -1, __ATOMIC_RELAXED);
          __atomic_store_n (word, old, __ATOMIC_RELAXED);
        }
    }
  CHECK (word[0] == 3 && seen[one] == 3);
}

CASE (keep_their_order)
{
  store_after_reduction ();
  pointer_is_updated ();
  pointer_is_overwritten ();
  pointer_is_null ();
  value_is_restored ();
}

/* GCC warns of a temporary of its own in such an update.  */
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"

/* libatomic takes a lock for these, in each lane of a warp.  */
CASE (of_sixteen_bytes_in_simd)
{
  const int n = iterations;
  __int128 sum = 0;
#pragma omp target teams distribute parallel for num_teams(2) map(sum)
  for (int row = 0; row < 3; row++)
#pragma omp simd
    for (int i = 0; i < n; i++)
      ATOMIC sum += on_device ();
  CHECK (sum == 3 * n);
}
