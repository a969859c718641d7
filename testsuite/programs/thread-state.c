/* A thread runs the iterations that its schedule gives it, in order, with one
   copy of each private variable.  */

#include "support/cases.h"
#include "support/openmp.h"

enum
{
  N = 1 << 14,
  TEAMS = 4,
  THREADS = 8
};

static int input[N];

#pragma omp declare target
double field[60][50];
int bad_cell = -1;
#pragma omp end declare target

/* GCC sinks the store below the loop.  */
CASE (store_of_one_iteration)
{
  int rows = 60 * increment (0), columns = 50 * increment (0);
  field[17][5] = -1;
#pragma omp target update to(field)
#pragma omp target teams distribute parallel for simd collapse(2)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      {
        if (field[i][j] < 0)
          bad_cell = i * 50 + j;
        field[i][j] *= 2;
      }
#pragma omp target update from(bad_cell)
  CHECK (bad_cell == 17 * 50 + 5);
}

CASE (value_carried_over_gaps)
{
  static double filled[N];
  int n = N * increment (0), unfilled = 0;
  double last = -1, table[] = { 7 };
  for (int i = 1; i < n; i += 2)
    input[i] = -1;
#pragma omp target teams distribute parallel for num_teams(TEAMS)              \
    thread_limit(THREADS) schedule(static) firstprivate(last)
  for (int i = 0; i < n; i++)
    {
      if (input[i] >= 0)
        last = table[input[i]];
      filled[i] = last;
    }
  for (int i = 0; i < n; i++)
    unfilled += filled[i] != 7;
  CHECK (unfilled == 0);
}

CASE (running_sum)
{
  static int bin[N];
  int n = N * increment (0), width = 200 * increment (0), sum = 0, zeros = 0;
  for (int i = 0; i < n; i++)
    input[i] = 100;
#pragma omp target teams distribute parallel for num_teams(TEAMS)              \
    thread_limit(THREADS) firstprivate(sum)
  for (int i = 0; i < n; i++)
    {
      sum += input[i];
      bin[i] = sum / width;
    }
  for (int i = 0; i < n; i++)
    zeros += bin[i] == 0;
  CHECK (zeros == TEAMS * THREADS);
}

CASE (bins_that_one_thread_owns)
{
  int n = N * increment (0), block = n / THREADS, bins[THREADS] = { 0 };
#pragma omp target teams distribute parallel for num_teams(1)                  \
    thread_limit(THREADS) schedule(static)
  for (int i = 0; i < n; i++)
    bins[i / block + input[i]]++;
  for (int i = 0; i < THREADS; i++)
    CHECK (bins[i] == block);
}
