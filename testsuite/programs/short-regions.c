/* A short loop starts only the blocks that have work, and the host learns of
   its end from a word that the stream writes.  */
/* { dg-require-effective-target offload_target_nvptx } */
/* { dg-runtimes full } */

#define _GNU_SOURCE
#include "support/capture.h"
#include "support/cases.h"
#include "support/openmp.h"
#include "support/spy.h"

enum
{
  MOST = 900
};
static int cells[MOST];

/* Each of these adds one to the first N cells.  N is a multiple of three.  */
#define KERNEL(name) static __attribute__ ((noipa)) void name (int n)

KERNEL (plain)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    cells[i] += on_device ();
}

KERNEL (with_simd)
{
#pragma omp target teams distribute parallel for simd
  for (size_t i = 0; i < (size_t)n; i++)
    cells[i] += on_device ();
}

KERNEL (in_steps)
{
#pragma omp target teams distribute parallel for
  for (long i = -1000; i < 5L * n - 1000; i += 5)
    cells[(i + 1000) / 5] += on_device ();
}

KERNEL (collapsed)
{
  const int rows = n / 3;
#pragma omp target teams loop collapse(2)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < 3; j++)
      cells[3 * i + j] += on_device ();
}

/* Whether every launch had fewer idle lanes than fill a block.  */
static int
launches_fit (void)
{
  void (*const kernels[]) (int) = { plain, with_simd, in_steps, collapsed };
  int fit = 1;
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
    for (int n = 0; n <= MOST; n = n ? 3 * n + 12 : 3)
      {
        memset (cells, 0, sizeof cells);
#pragma omp target data map(cells)
        kernels[k](n);
        fprintf (stderr, "kernel %zu, %d iterations: %u blocks of %u\n", k, n,
                 spy_blocks, spy_lanes);
        fit &= (spy_blocks - 1) * spy_lanes <= (unsigned)n;
        for (int i = 0; i < MOST; i++)
          CHECK (cells[i] == (i < n));
      }
  return fit;
}

CASE (grid_fits_the_loop) { CHECK (launches_fit ()); }

CASE (grid_without_the_pass)
{
  /* { dg-set-target-env-var GOMP_NVPTX_SKIP trip-count } */
  CHECK (!launches_fit ());
}

/* The host's copy of the bound says nothing of the device's.  */
CASE (bound_is_the_devices)
{
  int n = MOST;
#pragma omp target data map(cells) map(to : n)
  {
    n = 1;
#pragma omp target map(alloc : n)
#pragma omp teams distribute parallel for
    for (int i = 0; i < n; i++)
      cells[i] += on_device ();
    CHECK (spy_blocks * spy_lanes >= MOST / 2);
  }
  for (int i = 0; i < MOST; i++)
    CHECK (cells[i] == 1);
}

static size_t
signals_of_ten (void (*kernel) (int))
{
  size_t before;
#pragma omp target data map(cells)
  {
    kernel (MOST);
    before = spy_signals;
    for (int round = 0; round < 10; round++)
      kernel (MOST);
  }
  CHECK (cells[0] == 11 && cells[MOST - 1] == 11);
  return spy_signals - before;
}

CASE (end_is_signalled) { CHECK (signals_of_ten (plain) == 10); }

CASE (end_without_the_pass)
{
  /* { dg-set-target-env-var GOMP_NVPTX_SKIP signal } */
  CHECK (signals_of_ten (plain) == 0);
}

#pragma omp declare target
static volatile int is_held;
#pragma omp end declare target

KERNEL (polling)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    {
      while (is_held)
        ;
      cells[i] += on_device ();
    }
}

/* The write could hold up the work that this kernel waits for.  */
CASE (polling_is_not_signalled) { CHECK (signals_of_ten (polling) == 0); }

KERNEL (faulting)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    if (cells[i]++ == 5)
      __builtin_trap ();
}

static void
fault_in_sixth_region (void)
{
#pragma omp target enter data map(to : cells)
  for (int round = 1; round <= 6; round++)
    {
      faulting (MOST);
      fprintf (stderr, "region %d has ended, with %zu signals\n", round,
               spy_signals);
    }
}

CASE (fault_sends_no_signal)
{
  const struct outcome run = capture (fault_in_sixth_region);
  CHECK (run.status == 1);
  CHECK (matches (run.output, "region 5 has ended, with [45] signals") == 1);
  CHECK (matches (run.output, "region 6") == 0);
  CHECK (matches (run.output, "faulting") > 0);
}
