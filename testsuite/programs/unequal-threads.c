/* Regions whose threads do different things, and wait for each other.  A
   rewrite must not repeat, drop or put off what only some of them do.  */
/* { dg-require-effective-target offload_target_nvptx } */
/* { dg-runtimes plugins } */

#include "support/cases.h"
#include "support/openmp.h"

enum
{
  N = 64
};

static int cells[N];

CASE (work_after_an_empty_loop)
{
  int n = increment (-1), runs = 0;
#pragma omp target parallel map(runs)
  {
#pragma omp for nowait
    for (int i = 0; i < n; i++)
      cells[i] = i;
#pragma omp single nowait
    runs++;
  }
  CHECK (runs == 1);

#pragma omp target teams map(runs)
  {
#pragma omp distribute
    for (int i = 0; i < n; i++)
      cells[i] = i;
    if (omp_get_team_num () < 1)
      runs++;
  }
  CHECK (runs == 2);
}

CASE (update_by_the_later_threads)
{
  int n = N * increment (0), flag = 0;
#pragma omp target teams distribute thread_limit(4) map(flag)
  for (int i = 0; i < n; i++)
#pragma omp parallel num_threads(4)
    if (omp_get_thread_num () >= 2)
      {
#pragma omp atomic
        flag |= 1;
      }
  CHECK (flag == 1);
}

/* Each thread's last act lets the next go on.  */
CASE (relay)
{
  int n = N * increment (0), turn = 0;
#pragma omp target parallel for schedule(static) map(turn)
  for (int i = 0; i < n; i++)
    {
      do
#pragma omp atomic read
        cells[i] = turn;
      while (cells[i] != i);
#pragma omp atomic
      turn++;
    }
  CHECK (turn == N);
}

/* OpenMP does not promise this, but GCC's stacks allow it.  */
CASE (private_variable_of_another_thread)
{
  int sum = 0;
#pragma omp target map(sum)
  {
    int *places[4];
#pragma omp parallel num_threads(4) reduction(+ : sum)
    {
      int self = omp_get_thread_num (), own = self * on_device ();
      places[self] = &own;
#pragma omp barrier
      sum += *places[3];
#pragma omp barrier
    }
  }
  CHECK (sum == 4 * 3);
}

CASE (dynamic_loop_without_one_thread)
{
  int done = 0;
#pragma omp target parallel num_threads(2) map(done)
  {
    if (omp_get_thread_num () == 0)
      while (__atomic_load_n (&done, __ATOMIC_SEQ_CST) < N)
        ;
#pragma omp for schedule(dynamic)
    for (int i = 0; i < N; i++)
      __atomic_add_fetch (&done, on_device (), __ATOMIC_SEQ_CST);
  }
  CHECK (done == N);
}
