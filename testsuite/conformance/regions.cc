/* OpenMP launches: their stacks, which of them may overlap, and nowait.  */

#include "testsuite/conformance/session.h"

#include <cstdlib>

using namespace test;

/* Whether a launch of SECOND runs while one of FIRST is held.  */
static bool
runs_beside (session &gpu, void *first, launch_arguments first_size,
             void *second, launch_arguments second_size, bool expected)
{
  work a, b;
  a.fills (nullptr, 0, 1).held ();
  b.fills (nullptr, 0, 2);
  bool overlapped;
  {
    background one ([&] { gpu.run (first, a.record, first_size); });
    CHECK (a.starts ());
    background two ([&] { gpu.run (second, b.record, second_size); });
    overlapped = expected ? two.finishes () : !b.is_kept_waiting ();
    a.release ();
  }
  CHECK (b.finished ());
  CHECK (!a.record->stack_damaged);
  return overlapped;
}

CONFORMANCE_CASE ("equal launches of one image overlap, on stacks of their own")
{
  session gpu;
  void *kernel = gpu.openmp.kernel;
  CHECK (runs_beside (gpu, kernel, launch_arguments (2, 2), kernel,
                      launch_arguments (2, 2), true));
}

CONFORMANCE_CASE ("unequal launches overlap only with counts of their own")
{
  session gpu;
  void *kernel = gpu.openmp.kernel;
  const bool own = fixture::has_own_counts;
  for (launch_arguments other :
       { launch_arguments (1, 2), launch_arguments (2, 1) })
    CHECK (
        runs_beside (gpu, kernel, launch_arguments (2, 2), kernel, other, own)
        == own);

  /* Only the device knows these team counts.  */
  CHECK (runs_beside (gpu, kernel, launch_arguments (-1, 1), kernel,
                      launch_arguments (-1, 1), own)
         == own);
}

CONFORMANCE_CASE ("unequal launches of different images overlap")
{
  session gpu;
  CHECK (runs_beside (gpu, gpu.openmp.kernel, launch_arguments (2, 2),
                      gpu.load_openmp ().kernel, launch_arguments (1, 1),
                      true));
}

CONFORMANCE_CASE ("with overlap off, no two launches overlap")
{
  setenv ("GOMP_OFFLOAD_OVERLAP", "off", 1);
  session gpu;
  CHECK (!runs_beside (gpu, gpu.openmp.kernel, launch_arguments (1, 1),
                       gpu.load_openmp ().kernel, launch_arguments (1, 1),
                       false));
}

CONFORMANCE_CASE ("a running region does not hold up another thread's data")
{
  session gpu;
  work kernel;
  kernel.held ();
  background region ([&] { gpu.run (kernel); });
  CHECK (kernel.starts ());
  char *block = gpu.filled (kib, 4);
  CHECK (gpu.holds (block, kib, 4));
  gpu.free (block);
  kernel.release ();
}

CONFORMANCE_CASE ("a steady loop of regions allocates nothing")
{
  session gpu;
  work kernel;
  auto region = [&] (int value) {
    char *in = gpu.filled (kib, value), *out = gpu.alloc (kib);
    gpu.run (kernel.copies (out, in, kib), launch_arguments (2, 2));
    CHECK (gpu.holds (out, kib, value));
    gpu.free (in);
    gpu.free (out);
  };
  region (0);
  size_t before = fixture::driver_allocations ();
  for (int i = 1; i <= 30; i++)
    region (i);
  CHECK (fixture::driver_allocations () == before);
}

CONFORMANCE_CASE ("a nowait region returns at once and completes its task once")
{
  session gpu;
  work kernels[3];
  task tasks[3];
  launch_arguments size;
  for (int i = 0; i < 3; i++)
    start_nowait (gpu.openmp.kernel, kernels[i].held ().record, size.words,
                  &tasks[i]);

  /* They are independent, so they can end in any order.  */
  for (int i : { 2, 0, 1 })
    {
      CHECK (kernels[i].starts ());
      CHECK (tasks[i].completions == 0);
      kernels[i].release ();
      CHECK (eventually ([&] { return tasks[i].completions > 0; }));
      CHECK (kernels[i].finished ());
    }
  CHECK (gpu.shut_down ());
  for (task &each : tasks)
    CHECK (each.completions == 1);
}

CONFORMANCE_CASE ("a flood of unequal nowait regions all complete")
{
  session gpu;
  constexpr int count = 60;
  char *marks = gpu.filled (count, 0);
  work kernels[count];
  task all;
  launch_arguments sizes[]
      = { launch_arguments (1, 1), launch_arguments (2, 1) };
  for (int i = 0; i < count; i++)
    start_nowait (gpu.openmp.kernel, kernels[i].fills (marks + i, 1, 6).record,
                  sizes[i % 3 == 0].words, &all);
  CHECK (eventually ([&] { return all.completions == count; }));
  CHECK (gpu.holds (marks, count, 6));
}
