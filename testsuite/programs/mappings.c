/* How kernels are laid on the lanes of an NVIDIA GPU; see
   docs/internals/ptx.md.  */
/* { dg-require-effective-target offload_target_nvptx } */
/* { dg-runtimes plugins } */
/* { dg-additional-options "-foffload-options=-lm -foffload-options=-latomic" } */
/* { dg-additional-options -Wno-unused-parameter } */

#include "support/capture.h"
#include "support/cases.h"
#include "support/openmp.h"
#include <math.h>

enum
{
  ROWS = 7,
  COLUMNS = 43,
  N = ROWS * COLUMNS
};

static int cells[N];

/* Hides the bounds from the compiler.  */
static volatile int bounds[] = { ROWS, COLUMNS };

/* Checks that each cell has its index, and spoils that for the next kernel.  */
static void
check_cells (void)
{
  for (int i = 0; i < N; i++)
    {
      CHECK (cells[i] == i);
      cells[i] = 0;
    }
}

#define KERNEL(name)                                                           \
  static __attribute__ ((noipa)) void name (int rows, int columns, int n)

KERNEL (plain_loop)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    cells[i] += floor (i + 0.5) * on_device ();
}

KERNEL (simd_loop)
{
#pragma omp target teams distribute parallel for simd
  for (int i = 0; i < n; i++)
    cells[i] += i;
}

KERNEL (collapsed_loop)
{
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      cells[i * columns + j] += i * columns + j;
}

KERNEL (collapsed_simd_loop)
{
#pragma omp target teams distribute parallel for simd collapse(2)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      cells[i * columns + j] += i * columns + j;
}

KERNEL (reductions)
{
  double sum = 0;
  int most = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)            \
    reduction(max : most)
  for (int i = 0; i < n; i++)
    {
      sum += cells[i] += i;
      most = i > most ? i : most;
    }
  CHECK (sum == N * (N - 1) / 2 && most == N - 1);
}

KERNEL (inner_parallel)
{
#pragma omp target teams distribute
  for (int i = 0; i < rows; i++)
#pragma omp parallel for
    for (int j = 0; j < columns; j++)
      cells[i * columns + j] += i * columns + j;
}

KERNEL (inner_simd)
{
#pragma omp target teams distribute parallel for
  for (int i = 0; i < rows; i++)
#pragma omp simd
    for (int j = 0; j < columns; j++)
      cells[i * columns + j] += i * columns + j;
}

KERNEL (short_simd)
{
#pragma omp target teams distribute parallel for
  for (int j = 0; j < columns; j++)
    {
      double own[ROWS], sum = 0;
      int last = 0;
#pragma omp simd
      for (int i = 0; i < ROWS; i++)
        own[i] = i * columns + j;
#pragma omp simd reduction(+ : sum) lastprivate(last)
      for (int i = 0; i < ROWS; i++)
        sum += last = cells[i * columns + j] += own[i];
      cells[j] += sum - ROWS * (own[0] + last) / 2;
    }
}

KERNEL (dynamic_schedule)
{
#pragma omp target parallel for schedule(dynamic, 3)
  for (int i = 0; i < n; i++)
    cells[i] += i;
}

KERNEL (counted_teams)
{
#pragma omp target teams distribute parallel for num_teams(3)
  for (int i = 0; i < n; i++)
    cells[i] += i;
}

KERNEL (with_task)
{
#pragma omp target
#pragma omp task
  for (int i = 0; i < n; i++)
    cells[i] += i;
}

static const struct
{
  void (*run) (int, int, int);
  const char *name, *mapping;
} kernels[] = {
#define ROW(name, mapping) { name, #name, #mapping }
  ROW (plain_loop, flat),     ROW (simd_loop, flat),
  ROW (collapsed_loop, flat), ROW (collapsed_simd_loop, flat),
  ROW (reductions, flat),     ROW (inner_parallel, block),
  ROW (inner_simd, warp),     ROW (dynamic_schedule, block),
  ROW (counted_teams, block), ROW (with_task, general),
  ROW (short_simd, flat)
};

enum
{
  KERNELS = sizeof kernels / sizeof *kernels
};

static void
run_all (void)
{
  for (int i = 0; i < KERNELS; i++)
    {
      kernels[i].run (bounds[0], bounds[1], bounds[0] * bounds[1]);
      check_cells ();
    }
}

/* The profile of all the kernels, which must be right with this setting.  */
static const char *
profile_with (const char *setting, const char *value)
{
  printf ("%s=%s\n", setting, value);
  setenv (setting, value, 1);
  setenv ("GOMP_NVPTX_REWRITE", "strict", 1);
  setenv ("GOMP_OFFLOAD_PROFILE", "on", 1);
  struct outcome run = capture (run_all);
  CHECK (run.status == 0);
  return run.output;
}

static int
count_mapped (const char *profile, const char *kernel, const char *mapping)
{
  char pattern[100];
  sprintf (pattern, " %s._omp_fn.*[[]%s[]]$", kernel, mapping);
  return matches (profile, pattern);
}

CASE (chosen)
{
  const char *profile = profile_with ("GOMP_NVPTX_MAPPING", "auto");
  for (int i = 0; i < KERNELS; i++)
    CHECK (count_mapped (profile, kernels[i].name, kernels[i].mapping) == 1);
  CHECK (matches (profile, "has a slow mapping") == 1);
  CHECK (matches (profile, "It calls GOMP_task") == 1);
}

CASE (forced)
{
  const char *mappings[] = { "flat", "block", "warp", "general" };
  for (int i = 0; i < 4; i++)
    CHECK (count_mapped (profile_with ("GOMP_NVPTX_MAPPING", mappings[i]),
                         "plain_loop", mappings[i])
           == 1);
}

CASE (without_each_pass)
{
#define PASS(ENUMERATOR, NAME) profile_with ("GOMP_NVPTX_SKIP", NAME);
#define STEP(ENUMERATOR, NAME)
#include "../../plugin/nvptx/ptx/passes/passes.def"
}

/* The outer loop is empty, as GCC gets it wrong otherwise.  */
static void
nest_loops (void)
{
  int rows = bounds[0];
  for (int round = 0; round < 2; round++)
#pragma omp target teams loop
    for (int i = 0; i < rows - ROWS; i++)
#pragma omp loop
      for (int j = 0; j < rows; j++)
        cells[i * rows + j] = j;
}

CASE (nested_loops)
{
  const struct outcome run = capture (nest_loops);
  CHECK (run.status == 0);
  CHECK (matches (run.output, "warning: .*nest_loops.*GCC compiles wrongly")
         == 1);
}

CASE (many_threads)
{
  for (int asked = 400; asked <= 1024; asked += 624)
    {
      int count = 0, size = 0;
#pragma omp target teams num_teams(1) thread_limit(asked) map(count, size)
#pragma omp parallel num_threads(asked)
      {
#pragma omp atomic
        count += on_device ();
#pragma omp barrier
        if (omp_get_thread_num () == asked - 1)
          size = omp_get_num_threads ();
      }
      CHECK (count == asked && size == asked);
    }
}

/* A serial kernel sends the small ones itself, the next go by a kernel of ours,
   and the rest by the copy engine.  */
CASE (results_of_each_size)
{
  /* { dg-runtimes full } */
  static char bytes[20000];
  static const int sizes[] = { 4, 7, 128, 1024, 1028, 16384, sizeof bytes };
  for (int round = 1; round <= 2; round++)
    for (size_t which = 0; which < sizeof sizes / sizeof *sizes; which++)
      {
        const int size = sizes[which], mark = round * 10 + which;
#pragma omp target map(from : bytes[ : size])
        for (int i = 0; i < size; i++)
          bytes[i] = (mark + i) * on_device ();
        for (int i = 0; i < size; i++)
          CHECK (bytes[i] == (char)(mark + i));
        CHECK (size == sizeof bytes || round > 1 || bytes[size] == 0);
      }
}

CASE (lock_within_a_warp)
{
  int count = 0;
#pragma omp target teams num_teams(1) thread_limit(32) map(count)
#pragma omp parallel num_threads(32)
  for (int i = 0; i < 3; i++)
#pragma omp critical
    count += on_device ();
  CHECK (count == 3 * 32);
}

#pragma omp declare target
/* The frame is larger than the 128 KiB that GCC's plugin gives each thread.  */
static __attribute__ ((noipa)) int
keeps_large_frame (int mark)
{
  enum
  {
    WORDS = 40000,
    STRIDE = 101
  };
  volatile int words[WORDS];
  int is_kept = on_device ();
  for (int i = 0; i < WORDS; i += STRIDE)
    words[i] = mark;
#pragma omp barrier
  for (int i = 0; i < WORDS; i += STRIDE)
    is_kept &= words[i] == mark;
  return is_kept;
}
#pragma omp end declare target

CASE (large_frames)
{
  int kept = 0;
#pragma omp target teams num_teams(2) thread_limit(4) reduction(+ : kept)
#pragma omp parallel reduction(+ : kept)
  kept += keeps_large_frame (omp_get_team_num () * 4 + omp_get_thread_num ());
  CHECK (kept == 2 * 4);
}
