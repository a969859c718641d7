/* The program's own dependences on all memory, once a region has had a task.
   Each must run and await the same tasks as under stock.  */
/* { dg-runtimes full } */
/* { dg-set-target-env-var MALLOC_PERTURB_ "165" } */
/* { dg-set-target-env-var GLIBC_TUNABLES "glibc.malloc.tcache_count=0" } */

#include "../support/cases.h"
#include "../support/openmp.h"
#include "../support/unseen-events.h"
#include <pthread.h>
#include <unistd.h>

static int cell, message, tasks;

/* These make libgomp's table grow, and leave it empty.  */
static void
run_regions (void)
{
  static int cells[31];
  for (int k = 0; k < 31; k++)
#pragma omp target nowait map(cells[k : 1]) depend(out : cells[k])
    cells[k] = on_device ();
#pragma omp taskwait
  CHECK (cells[30] == 1);
}

static void
make_tasks (int count)
{
  for (int k = 0; k < count; k++)
#pragma omp task
    tasks++;
}

static void *
fulfil_later (void *event)
{
  usleep (100000);
  message = 1;
  fulfil ((omp_event_handle_t)event);
  return NULL;
}

static void
have_fulfilled (omp_event_handle_t event)
{
  pthread_t thread;
  CHECK (pthread_create (&thread, NULL, fulfil_later, (void *)event) == 0);
  pthread_detach (thread);
}

CASE (runs_no_unrelated_task)
{
#pragma omp parallel num_threads(1)
  {
    run_regions ();
#pragma omp task depend(inout : cell)
    cell++;
    omp_event_handle_t event;
#pragma omp task detach(event)
    have_fulfilled (event);
    make_tasks (1);
#pragma omp taskwait depend(inout : omp_all_memory)
    CHECK (cell == 1 && tasks == 0);
#pragma omp taskwait
    CHECK (message == 1);
  }
}

CASE (is_woken_behind_an_event)
{
#pragma omp parallel num_threads(1)
  {
    run_regions ();
    omp_event_handle_t first, second;
#pragma omp task depend(out : tasks)
    tasks = 1;
#pragma omp task detach(first) depend(out : cell)
    have_fulfilled (first);
    /* The end of this group runs both.  */
#pragma omp taskgroup
#pragma omp task depend(in : tasks)
    tasks++;
#pragma omp task depend(in : cell) detach(second)
    cell = message, fulfil (second);
#pragma omp taskwait depend(inout : omp_all_memory)
    CHECK (cell == 1);
  }
}

CASE (undeferred_task_with_an_event)
{
#pragma omp parallel num_threads(1)
  {
    run_regions ();
    omp_event_handle_t event;
#pragma omp task detach(event) if (0) depend(inout : omp_all_memory)
    cell = 1, fulfil (event);
    CHECK (cell == 1);
  }
}

CASE (task_in_a_full_team_keeps_an_event)
{
#pragma omp parallel num_threads(1)
  {
    run_regions ();
#pragma omp task depend(out : cell)
    cell = 1;
    omp_event_handle_t event;
#pragma omp task detach(event)
    message = 1;
    make_tasks (100);
#pragma omp task depend(inout : omp_all_memory)
    cell *= 2;
    fulfil (event);
  }
  CHECK (cell == 2 && message == 1 && tasks == 100);
}

CASE (last_task_that_fits)
{
#pragma omp parallel num_threads(1)
  {
    run_regions ();
    make_tasks (64);
    omp_event_handle_t event;
#pragma omp task detach(event) depend(inout : omp_all_memory)
    message = 1;
    fulfil (event);
  }
  CHECK (message == 1 && tasks == 64);
}

CASE (data_region_ends_before_such_a_task)
{
#pragma omp parallel num_threads(1)
  {
#pragma omp target data map(cell)
    {
#pragma omp target nowait map(cell)
      cell = on_device ();
#pragma omp task depend(out : tasks)
      tasks = 1;
#pragma omp task depend(inout : omp_all_memory)
      message = 1;
#pragma omp target enter data nowait map(to : message) depend(in : message)
    }
    CHECK (cell == 1 && message == 0);
  }
  CHECK (message == 1);
}

/* libgomp has no table yet for the second team's tasks.  */
CASE (after_a_lone_task_on_all_memory)
{
#pragma omp parallel num_threads(1)
  run_regions ();
#pragma omp parallel num_threads(1)
  {
#pragma omp task depend(inout : omp_all_memory)
    cell = 1;
#pragma omp taskwait depend(inout : omp_all_memory)
    CHECK (cell == 1);
  }
}

/* There are too many to keep.  */
CASE (after_very_many_addresses)
{
  static int cells[40000];
#pragma omp parallel num_threads(1)
  {
    run_regions ();
    for (int k = 0; k < 40000; k++)
#pragma omp task depend(out : cells[k])
      cells[k] = 1;
#pragma omp taskwait depend(inout : omp_all_memory)
    for (int k = 0; k < 40000; k++)
      CHECK (cells[k] == 1);
  }
}
