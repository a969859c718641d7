/* Deferred regions that run until the host lets them go.  They must hold up
   nothing that is unrelated, and cost little while they are pending.  */
/* { dg-runtimes full } */

#include "../support/cases.h"
#include "../support/openmp.h"
#include "../support/threads.h"
#include <malloc.h>
#include <unistd.h>

#pragma omp declare target
static int released;
#pragma omp end declare target

static void
start_held_region (void)
{
#pragma omp target nowait depend(out : released)
  while (!*(volatile int *)&released)
    ;
}

static void
release (void)
{
  released = 1;
#pragma omp target update to(released)
#pragma omp taskwait
}

CASE (groups_wait_only_for_their_own)
{
  int x = 0;
  start_held_region ();
#pragma omp taskgroup
#pragma omp target map(x) nowait
  x = on_device ();
  CHECK (x == 1);
#pragma omp target data map(x)
#pragma omp target map(x) nowait
  x++;
  CHECK (x == 2);
  release ();
}

CASE (teams_beside_a_held_region)
{
  int teams = 0;
  start_held_region ();
  usleep (100000);
#pragma omp target teams num_teams(2) map(teams)
  teams = omp_get_num_teams () * on_device ();
  CHECK (teams == 2);
  release ();
#pragma omp target map(teams)
  teams = omp_get_num_teams ();
  CHECK (teams == 1);
}

#pragma omp declare target
static int arrived;
#pragma omp end declare target

/* Tasks keep these kernels on the device's libgomp.  The first team of each
   waits for the other's, and so reads its counts once both have set theirs.  */
CASE (teams_of_two_shapes_overlap)
{
  static int seen[2][4];
  for (int k = 0; k < 2; k++)
#pragma omp target teams num_teams(2 + k) thread_limit(4 - 2 * k) nowait map(  \
        tofrom : seen[k][ : 4])
    {
      if (omp_get_team_num () == 0)
        __atomic_fetch_add (&arrived, 1, __ATOMIC_RELAXED);
      while (__atomic_load_n (&arrived, __ATOMIC_RELAXED) < 2)
        ;
#pragma omp parallel
#pragma omp task
#pragma omp atomic
      seen[k][omp_get_team_num ()] += omp_get_num_teams () * on_device ();
    }
#pragma omp taskwait
  for (int team = 0; team < 4; team++)
    CHECK (seen[0][team] == (team < 2) * 2 * 4
           && seen[1][team] == (team < 3) * 3 * 2);
}

/* The region ends only once the last call's has begun.  */
__attribute__ ((noipa)) static void
meet (int *cell, int value, int calls)
{
#pragma omp target nowait map(to : value) map(from : cell[ : 1])
  {
#pragma omp atomic
    arrived++;
    while (*(volatile int *)&arrived < calls)
      ;
    *cell = value * on_device ();
  }
}

CASE (regions_with_their_own_locals_overlap)
{
  static int cells[3];
  for (int i = 0; i < 3; i++)
    meet (&cells[i], i + 1, 3);
#pragma omp taskwait
  CHECK (cells[0] == 1 && cells[1] == 2 && cells[2] == 3);
}

enum
{
  MANY = 1000
};
static int results[MANY];

static void
defer_many (void)
{
  start_held_region ();
  const long before = mallinfo2 ().uordblks;
  for (int k = 0; k < MANY; k++)
    {
#pragma omp target map(from : results[k : 1]) nowait depend(in : released)
      results[k] = k + released * on_device ();
    }
  CHECK ((long)mallinfo2 ().uordblks - before < MANY * 2048);
  release ();
  for (int k = 0; k < MANY; k++)
    CHECK (results[k] == k + 1);
}

/* A slow machine can make a step look stuck, which costs one more thread.  */
CASE (many_pending_outside_parallel)
{
  CHECK (increment (0) == 1);
  defer_many ();
  CHECK (count_our_threads () <= 6);
}

CASE (many_pending_in_parallel)
{
  CHECK (increment (0) == 1);
#pragma omp parallel num_threads(1)
  {
#pragma omp target nowait
    ;
#pragma omp taskwait
    defer_many ();
  }
}

/* No chunk is in the way of another, so none waits for the held region.  */
CASE (many_pending_chunks)
{
  static int table[MANY];
  CHECK (increment (0) == 1);
  start_held_region ();
  const long before = mallinfo2 ().uordblks;
  for (int k = 0; k < MANY; k++)
    {
#pragma omp target enter data map(to : table) map(alloc : results[k : 1])      \
    nowait depend(in : released) depend(out : results[k])
#pragma omp target map(alloc : table, results[k : 1])                          \
    nowait depend(inout : results[k])
      results[k] = k + table[k] + on_device ();
#pragma omp target exit data map(release : table) map(from : results[k : 1])   \
    nowait depend(inout : results[k])
    }
  CHECK ((long)mallinfo2 ().uordblks - before < 3 * MANY * 2048);
  release ();
  for (int k = 0; k < MANY; k++)
    CHECK (results[k] == k + 1);
}

static void
defer_with_large_values (void)
{
  static int total, values[1 << 18];
  total = 0;
  const struct mallinfo2 before = mallinfo2 ();
  for (int k = 0; k < 100; k++)
    {
      values[0] = k;
#pragma omp target map(total) firstprivate(values) nowait depend(inout : total)
      linger (0.005), total += values[0] * on_device ();
      const struct mallinfo2 now = mallinfo2 ();
      CHECK (now.uordblks + now.hblkhd
             < before.uordblks + before.hblkhd + (48 << 20));
    }
#pragma omp taskwait
  CHECK (total == 4950);
}

CASE (backlog_is_bounded)
{
  CHECK (increment (0) == 1);
  defer_with_large_values ();
#pragma omp parallel num_threads(1)
  defer_with_large_values ();
}
