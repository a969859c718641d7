/* Kernels that would like more registers for each lane than a large block
   can have.  */
/* { dg-require-effective-target offload_target_nvptx } */
/* { dg-runtimes plugins } */

#include "../support/cases.h"

enum
{
  N = 1500
};

#define TIMES_4(F, n) F (n##0) F (n##1) F (n##2) F (n##3)
#define TIMES_16(F, n)                                                         \
  TIMES_4 (F, n##0) TIMES_4 (F, n##1) TIMES_4 (F, n##2) TIMES_4 (F, n##3)
#define TIMES_48(F) TIMES_16 (F, 1) TIMES_16 (F, 2) TIMES_16 (F, 3)
#define DECLARE(n) double value##n = cells[(i + n) % N];
#define ADVANCE(n) carry = value##n = value##n + carry - n;
#define ADD(n) +value##n
#define SUM_INTO(result)                                                       \
  double carry = 0;                                                            \
  TIMES_48 (DECLARE)                                                           \
  for (int round = 0; round < rounds; round++)                                 \
    {                                                                          \
      TIMES_48 (ADVANCE)                                                       \
    }                                                                          \
  result = 0 TIMES_48 (ADD)

static double sums[N];
static int cells[N];
static volatile int given_rounds = 3, given_workers = 32;

static void
check_sums (int rounds)
{
  for (int i = 0; i < N; i++)
    {
      double expected;
      SUM_INTO (expected);
      CHECK (sums[i] == expected);
      sums[i] = 0;
    }
}

static void
run_kernels (void)
{
  int rounds = given_rounds, workers = given_workers;
#pragma acc parallel loop gang worker vector num_gangs(1) num_workers(17)      \
    vector_length(32)
  for (int i = 0; i < N; i++)
    {
      SUM_INTO (sums[i]);
    }
  check_sums (rounds);

#pragma acc parallel loop gang worker vector num_gangs(1) num_workers(workers) \
    vector_length(32)
  for (int i = 0; i < N; i++)
    {
      SUM_INTO (sums[i]);
    }
  check_sums (rounds);
}

CASE (rebuilt) { run_kernels (); }

CASE (as_compiled)
{
  /* { dg-set-target-env-var GOMP_NVPTX_MAPPING general } */
  run_kernels ();
}
