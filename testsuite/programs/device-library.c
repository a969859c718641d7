/* The parts of GCC's device library that lean on what the plugin sets up:
   stacks, heap, the low-latency pool and the console.  */

#include "support/cases.h"
#include "support/openmp.h"
#include <unistd.h>

CASE (nested_parallel)
{
  int count = 0;
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(4)  \
    map(tofrom : count)
  for (int i = 0; i < 16; i++)
    {
#pragma omp parallel for num_threads(2)
      for (int j = 0; j < 3; j++)
        {
#pragma omp parallel for num_threads(2)
          for (int k = 0; k < 2; k++)
            {
#pragma omp atomic
              count += on_device () && omp_get_level () == 3;
            }
        }
    }
  CHECK (count == 16 * 3 * 2);
}

#pragma omp declare target
static int
fibonacci (int n)
{
  if (n < 2)
    return n * on_device ();
  int a, b;
#pragma omp task shared(a)
  a = fibonacci (n - 1);
#pragma omp task shared(b)
  b = fibonacci (n - 2);
#pragma omp taskwait
  return a + b;
}
#pragma omp end declare target

CASE (tasks)
{
  int done[3][8] = {};
#pragma omp target teams distribute num_teams(3) thread_limit(4)               \
    map(tofrom : done)
  for (int k = 0; k < 3; k++)
    {
#pragma omp parallel
#pragma omp single
      for (int i = 0; i < 8; i++)
        {
#pragma omp task
          done[k][i] += i + on_device ();
        }
    }
  for (int k = 0; k < 3; k++)
    for (int i = 0; i < 8; i++)
      CHECK (done[k][i] == i + 1);
}

/* On amdgcn, waiting for a task that another thread runs hangs under the stock
   runtime too, so each team has one thread.  */
CASE (nested_tasks)
{
  /* { dg-set-target-env-var GOMP_NVPTX_NATIVE_GPU_THREAD_STACK_SIZE "16K" } */
  int results[3];
#pragma omp target teams distribute num_teams(3) thread_limit(4)               \
    map(from : results)
  for (int k = 0; k < 3; k++)
    {
#pragma omp parallel num_threads(1)
      results[k] = fibonacci (5 + k);
    }
  CHECK (results[0] == 5 && results[1] == 8 && results[2] == 13);
}

/* The second allocator takes from the team's low-latency pool, until the larger
   requests exhaust it.  */
CASE (allocators)
{
  int good[32];
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(4)  \
    map(from : good)
  for (int k = 0; k < 32; k++)
    {
      int n = k % 8 == 7 ? 20000 : 4 + k;
      volatile int *plain = omp_alloc (n * sizeof (int), omp_default_mem_alloc);
      volatile int *fast = omp_alloc (n * sizeof (int), omp_cgroup_mem_alloc);
      good[k] = plain && fast && on_device ();
      if (good[k])
        {
          plain[0] = plain[n - 1] = k;
          fast[0] = fast[n - 1] = -k;
          linger (0.001);
          good[k] = plain[0] == k && plain[n - 1] == k && fast[0] == -k
                    && fast[n - 1] == -k;
        }
      omp_free ((void *)fast, omp_cgroup_mem_alloc);
      omp_free ((void *)plain, omp_default_mem_alloc);
    }
  for (int k = 0; k < 32; k++)
    CHECK (good[k]);
}

/* All of it is out, in order, when the region ends.  There are more lines than
   the ring of an AMD GPU holds.  */
CASE (console)
{
  enum
  {
    LINES = 1100
  };
  FILE *output = tmpfile ();
  CHECK (output && dup2 (fileno (output), STDOUT_FILENO) == STDOUT_FILENO);
#pragma omp target
  for (int k = 0; k < LINES; k++)
    printf ("%s %d\n", on_device () ? "device" : "host", k);
  fflush (stdout);

  rewind (output);
  char line[32], expected[32];
  for (int k = 0; k < LINES; k++)
    {
      snprintf (expected, sizeof expected, "device %d\n", k);
      CHECK (fgets (line, sizeof line, output) && strcmp (line, expected) == 0);
    }
  CHECK (!fgets (line, sizeof line, output));
}
