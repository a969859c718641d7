/* Floating-point atomics and reductions.  On NVIDIA GPUs most become hardware
   sums, which must behave as the loops of compare-and-swap did.  */

/* GCC warns about a temporary of its own in an atomic capture.  */
/* { dg-additional-options -Wno-maybe-uninitialized } */
/* { dg-additional-options -foffload-options=nvptx-none=-latomic } */

#include "support/cases.h"
#include "support/openmp.h"
#include <float.h>

enum
{
  N = 2048
};

CASE (reductions)
{
  double sum = 1, most = 0;
  float single = 1;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += i * on_device ();
#pragma omp target teams distribute parallel for simd reduction(+ : single)
  for (int i = 0; i < N; i++)
    single += i;
#pragma omp target teams distribute parallel for reduction(max : most)
  for (int i = 0; i < N; i++)
    most = i > most ? i : most;
  CHECK (sum == 1 + N * (N - 1) / 2 && single == sum && most == N - 1);
}

struct place
{
  int value, index;
};
#pragma omp declare reduction(least : struct place : omp_out                   \
                                  = omp_in.value < omp_out.value ? omp_in      \
                                                                 : omp_out)    \
    initializer(omp_priv = { N, -1 })

/* These are merged under a lock, which on NVIDIA GPUs is each team's own.  */
CASE (locked_reductions)
{
  struct place found = { N, -1 };
  _Bool any = 0;
  long count = 0;
#pragma omp target teams distribute parallel for reduction(least : found)      \
    reduction(|| : any) reduction(+ : count) num_teams(3)
  for (int i = 0; i < N; i++)
    {
      if ((i ^ 777) < found.value)
        found = (struct place){ i ^ 777, i };
      any = any || i == N - 5;
      count += on_device ();
    }
  CHECK (found.value == 0 && found.index == 777 && any && count == N);
}

/* Each update sees a value that no other does.  */
CASE (captures)
{
  static int seen[2][N];
  double up = 0;
  float down = N;
#pragma omp target teams distribute parallel for simd map(tofrom : seen, up,   \
                                                              down)
  for (int i = 0; i < N; i++)
    {
      double before;
      float after;
#pragma omp atomic capture
      before = up++;
#pragma omp atomic capture seq_cst
      after = down -= 1;
      seen[0][(int)before] += on_device ();
      seen[1][(int)after] += on_device ();
    }
  CHECK (up == N && down == 0);
  for (int i = 0; i < N; i++)
    CHECK (seen[0][i] == 1 && seen[1][i] == 1);
}

CASE (subnormal_numbers)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  float single = 0;
  double twice = 0;
#pragma omp target teams distribute parallel for map(tofrom : single, twice)
  for (int i = 0; i < N; i++)
    {
#pragma omp atomic
      single += FLT_TRUE_MIN;
#pragma omp atomic
      twice += DBL_TRUE_MIN;
    }
  CHECK (single == N * FLT_TRUE_MIN && twice == N * DBL_TRUE_MIN);
}

/* A swap that is tried once must still be able to fail.  */
CASE (single_swap)
{
  double value = 5, guess = 4;
  int swapped = 1;
#pragma omp target map(tofrom : value, guess, swapped)
  {
    double next = guess + 2;
    swapped = __atomic_compare_exchange (&value, &guess, &next, 0,
                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED)
              || !on_device ();
  }
  CHECK (!swapped && value == 5 && guess == 5);
}

/* Under stock on NVIDIA, a negative value overwrites its neighbours.  */
static void
update_narrow_values (void)
{
  _Alignas (8) short halves[4] = { 1, 2, 3, 4 };
  _Alignas (8) signed char bytes[4] = { 1, 2, 3, 4 };
#pragma omp target teams distribute parallel for map(halves, bytes)
  for (int i = 0; i < 5; i++)
    {
#pragma omp atomic
      halves[0] -= on_device ();
#pragma omp atomic
      bytes[1] -= on_device ();
    }
  CHECK (halves[0] == -4 && halves[1] == 2 && halves[2] == 3);
  CHECK (bytes[0] == 1 && bytes[1] == -3 && bytes[2] == 3 && bytes[3] == 4);
}

CASE (narrow_values)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  update_narrow_values ();
}

CASE (narrow_values_as_compiled)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  /* { dg-set-target-env-var GOMP_NVPTX_MAPPING general } */
  update_narrow_values ();
}
