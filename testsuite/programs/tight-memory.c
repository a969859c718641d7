/* What fits when each construct runs at once, and each free reaches the driver,
   must fit here too.  */
/* { dg-exclusive "it takes all of the device's memory" } */
/* { dg-runtimes full } */

#include "support/cases.h"
#include "support/openmp.h"
#include <openacc.h>

enum
{
  MIB = 1 << 20
};

/* Starts the device, and takes all of its memory but that many MEBIBYTES.  */
static void
leave (size_t mebibytes)
{
  CHECK (increment (0) == 1);
  size_t available
      = acc_get_property (0, acc_device_not_host, acc_property_free_memory);
  CHECK (omp_target_alloc (available - mebibytes * MIB, 0));
}

CASE (many_small_regions)
{
  enum
  {
    COUNT = 600
  };
  static int cells[COUNT];
  leave (24);
#pragma omp parallel num_threads(1)
  for (int i = 0; i < COUNT; i++)
    {
#pragma omp target nowait map(cells[i : 1])
      cells[i] = i + on_device ();
    }
  for (int i = 0; i < COUNT; i++)
    CHECK (cells[i] == i + 1);
}

/* Each update waits for a region, which must not then wait for memory.  */
CASE (regions_on_present_data)
{
  enum
  {
    PARTS = 40,
    PART = 64
  };
  static int cells[PARTS * PART];
  int *p = cells;
#pragma omp target enter data map(to : cells)
  leave (24);
  for (int k = 0; k < PARTS; k++)
    {
#pragma omp target nowait depend(inout : cells[k])                             \
    map(always, to : p[k * PART : PART])
      {
        linger (0.002);
        p[k * PART] = k + on_device ();
      }
#pragma omp target update from(p[k * PART : PART])                             \
    nowait depend(inout : cells[k])
    }
#pragma omp taskwait
  for (int k = 0; k < PARTS; k++)
    CHECK (cells[k * PART] == k + 1);
}

/* Only two of the regions fit at a time.  */
static void
defer_large_regions (void)
{
  enum
  {
    COUNT = 8,
    SIZE = 24 * MIB
  };
  char *data = calloc (COUNT, SIZE);
  int done[COUNT];
  for (int i = 0; i < COUNT; i++)
    {
      char *part = data + i * SIZE;
#pragma omp target nowait map(alloc : part[ : SIZE]) map(from : done[i : 1])
      {
        part[SIZE - 1] = on_device ();
        linger (0.02);
        done[i] = part[SIZE - 1];
      }
    }
#pragma omp taskwait
  for (int i = 0; i < COUNT; i++)
    CHECK (done[i] == 1);
}

CASE (large_regions_in_a_team)
{
  leave (64);
#pragma omp parallel num_threads(1)
  defer_large_regions ();
}

CASE (large_regions_alone)
{
  leave (64);
  defer_large_regions ();
}

/* Only one of these fits at a time.  */
enum
{
  LARGE = 60 * MIB
};
static int turn;

static void
take_a_slow_turn (void)
{
#pragma omp target nowait depend(out : turn) map(turn)
  linger (0.1), turn = on_device ();
}

static void
allocate_after_pending_region (void)
{
  char *first = calloc (2, LARGE), *second = first + LARGE;
  take_a_slow_turn ();
#pragma omp target nowait depend(in : turn) map(first[ : LARGE])
  first[0] = on_device ();
#pragma omp target data map(alloc : second[ : LARGE])
  {
#pragma omp taskwait
  }
  CHECK (first[0] == 1);
  free (first);
}

static void
allocate_after_pending_release (void)
{
  char *first = malloc (LARGE);
#pragma omp target enter data map(alloc : first[ : LARGE])
  take_a_slow_turn ();
#pragma omp target exit data nowait depend(in : turn)                          \
    map(release : first[ : LARGE])
  void *second = omp_target_alloc (LARGE, 0);
  CHECK (second && turn == 1);
  omp_target_free (second, 0);
  free (first);
}

static void
run_pipeline (void)
{
  char *all = calloc (3, LARGE);
  for (int k = 0; k < 3; k++)
    {
      char *chunk = all + k * LARGE;
#pragma omp target enter data nowait depend(out : chunk[0])                    \
    map(alloc : chunk[ : LARGE])
#pragma omp target nowait depend(inout : chunk[0]) map(alloc : chunk[ : LARGE])
      linger (0.02), chunk[0] = on_device ();
#pragma omp target exit data nowait depend(inout : chunk[0])                   \
    map(from : chunk[ : LARGE])
    }
#pragma omp taskwait
  CHECK (all[0] + all[LARGE] + all[2 * LARGE] == 3);
  free (all);
}

static void
allocate_behind_pending_work (void)
{
  allocate_after_pending_region ();
  allocate_after_pending_release ();
  run_pipeline ();
}

CASE (work_that_has_yet_to_start)
{
  /* { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "256" } */
  leave (100);
  allocate_behind_pending_work ();
#pragma omp parallel num_threads(1)
  allocate_behind_pending_work ();
}

/* One chunk fits, and a host task behind its region frees it.  */
CASE (host_task_frees_each_chunk)
{
  /* { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "256" } */
  static int marks[8];
  leave (100);
  char *all = calloc (8, LARGE);
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int k = 0; k < 8; k++)
    {
      char *chunk = all + k * LARGE, *block = NULL;
      if (k % 2)
        CHECK ((block = omp_target_alloc (LARGE, 0)));
#pragma omp target enter data map(alloc : chunk[ : LARGE]) if (!block)
#pragma omp target nowait depend(out : marks[k]) map(alloc : chunk[ : 0])
      linger (0.02);
#pragma omp task depend(in : marks[k])
      {
        omp_target_free (block, 0);
#pragma omp target exit data map(delete : chunk[ : LARGE])
        marks[k] = 1;
      }
    }
  CHECK (marks[0] && marks[7]);
}

/* A request that fits waits for no host task.  */
CASE (no_wait_for_tasks_while_there_is_room)
{
  /* { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "256" } */
  static int has_run;
  leave (100);
#pragma omp parallel num_threads(1)
  {
#pragma omp target nowait depend(out : has_run)
    linger (0.02);
#pragma omp task depend(inout : has_run)
    has_run = 1;
    CHECK (omp_target_alloc (90 * MIB, 0) && !has_run);
  }
  CHECK (has_run);

  /* Nor does one that fails, for a task that follows no region.  */
  static int has_run_too;
#pragma omp parallel num_threads(1)
  {
#pragma omp task depend(out : has_run_too)
    has_run_too = 1;
    CHECK (!omp_target_alloc (90 * MIB, 0) && !has_run_too);
  }
}
