/* Deferred constructs in a program whose tasks have "detach" clauses.  */
/* { dg-runtimes full } */
/* { dg-set-target-env-var GOMP_EMULATOR_DELAY_US 1000 } */

#include "../support/cases.h"
#include "../support/frames.h"
#include <unistd.h>

static void
return_before_the_dependence_is_met (void)
{
#pragma omp task depend(out : cell_value)
  usleep (50000), cell_value = 5;
  fill_grid ();
  wait_in_another_frame ();
}

CASE (earlier_event_changes_nothing)
{
#pragma omp parallel num_threads(2)
#pragma omp masked
  {
    omp_event_handle_t event;
#pragma omp task detach(event)
    omp_fulfill_event (event);
#pragma omp taskwait
    return_before_the_dependence_is_met ();
  }
  CHECK (grid[7][7] == 5);
}

CASE (unrelated_event_changes_nothing)
{
  static int unrelated;
#pragma omp parallel num_threads(2)
#pragma omp masked
  {
    omp_event_handle_t event;
#pragma omp task detach(event) depend(out : unrelated)
    unrelated = 1;
#pragma omp task depend(out : cell_value)
    usleep (50000), cell_value = 5;
    fill_grid ();
    omp_fulfill_event (event);
    wait_in_another_frame ();
  }
  CHECK (grid[7][7] == 5 && unrelated == 1);
}

/* A region that reads a local variable would otherwise wait for its turn.  */
CASE (region_far_behind_an_event)
{
  static int first, second, third;
#pragma omp parallel num_threads(2)
#pragma omp masked
  {
    int table[2] = { 0, 10 };
    omp_event_handle_t event;
#pragma omp task detach(event) depend(out : first)
    first = 1;
#pragma omp task depend(in : first) depend(out : second)
    second = first + 1;
#pragma omp target nowait depend(in : second) depend(out : third) map(third)   \
    map(to : second)
    third = second + on_device ();
#pragma omp target nowait depend(inout : third) map(third) map(to : table)
    third += table[1];
    omp_fulfill_event (event);
#pragma omp taskwait
  }
  CHECK (third == 13);
}

/* With so many tasks, libgomp would make this thread wait for the event.  */
CASE (event_after_many_regions)
{
  static int results[2][100], posted[2];
  for (int threads = 1; threads <= 2; threads++)
    {
#pragma omp parallel num_threads(threads)
      {
        const int own = omp_get_thread_num ();
        for (int k = 0; k < 100; k++)
#pragma omp target nowait map(from : results[own][k : 1])
          results[own][k] = k * threads * on_device ();
        omp_event_handle_t event;
#pragma omp task detach(event)
        posted[own] = threads;
        omp_fulfill_event (event);
      }
      CHECK (posted[threads - 1] == threads);
      CHECK (results[threads - 1][99] == 99 * threads);
    }
}

static int cell, message, seen;

static void
increment_slowly (void)
{
#pragma omp target nowait map(cell) depend(inout : cell)
  linger (0.05), cell += on_device ();
}

/* Any wait for dependences would run the detached task, and ignore its event.
 */
CASE (queued_task_keeps_its_event)
{
#pragma omp parallel num_threads(1)
  {
    int table[2] = { 0, 10 };
    omp_event_handle_t event;
#pragma omp task detach(event) depend(out : message)
    message = 1;
#pragma omp task depend(in : message)
    seen = message;
    increment_slowly ();
#pragma omp target nowait map(cell) map(to : table) depend(inout : cell)
    cell += table[1];
#pragma omp target data map(to : grid)
    increment_slowly ();
    CHECK (message == 0);
    omp_fulfill_event (event);
#pragma omp taskwait
  }
  CHECK (seen == 1 && cell == 12);
}

CASE (event_after_many_readers)
{
  static int results[100];
#pragma omp parallel num_threads(1)
  {
#pragma omp task depend(out : cell)
    cell = 1;
#pragma omp taskwait depend(in : cell)
    for (int k = 0; k < 100; k++)
#pragma omp target nowait depend(in : cell) map(from : results[k : 1])
      results[k] = k * on_device ();
    omp_event_handle_t event;
#pragma omp task detach(event)
    message = 1;
    omp_fulfill_event (event);
  }
  CHECK (message == 1 && results[99] == 99);
}

/* Every wait for dependences would now be one for the event.  */
CASE (all_memory_behind_an_event)
{
#pragma omp parallel num_threads(1)
  {
    omp_event_handle_t event;
#pragma omp target data map(to : grid)
    {
#pragma omp task depend(out : cell)
      cell = 1;
      increment_slowly ();
#pragma omp taskwait
#pragma omp task detach(event) depend(out : message)
      message = 5;
#pragma omp target update to(message) nowait depend(in : message)
#pragma omp task depend(inout : omp_all_memory)
      seen = message;
    }
    omp_fulfill_event (event);
  }
  CHECK (cell == 2 && seen == 5);
}

/* The region does not wait for the task, and so must not the directive.  */
CASE (event_in_a_set)
{
#pragma omp parallel num_threads(1)
  {
    int local = 0;
    omp_event_handle_t event;
#pragma omp target enter data map(to : local)
#pragma omp task detach(event) depend(inoutset : cell)
    message = 1;
#pragma omp target depend(inoutset : cell) map(local)
    local = on_device ();
#pragma omp target update from(local) nowait depend(in : cell)
    omp_fulfill_event (event);
#pragma omp taskwait
    CHECK (local == 1 && message == 1);
  }
}

/* On AMD, stock has as many tasks.  */
CASE (event_after_a_burst)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  static int results[100];
#pragma omp parallel num_threads(1)
  {
#pragma omp task depend(out : cell)
    cell = 1;
    for (int k = 0; k < 100; k++)
#pragma omp target nowait depend(in : cell) map(from : results[k : 1])
      results[k] = k * on_device ();
#pragma omp taskwait depend(in : cell)
    omp_event_handle_t event;
#pragma omp task detach(event)
    message = 1;
    omp_fulfill_event (event);
  }
  CHECK (message == 1 && results[99] == 99);
}

/* The program's own tasks leave libgomp just enough room.  The last depends on
   the event, and so must be deferred too.  */
CASE (events_in_a_full_team)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  static int results[2][30], tasks;
#pragma omp parallel num_threads(1)
  {
    omp_event_handle_t event;
    for (int part = 0; part < 2; part++)
      {
        for (int k = 0; k < 30; k++)
#pragma omp target nowait map(from : results[part][k : 1])
          results[part][k] = k * on_device ();
        for (int k = 0; k < (part ? 0 : 63); k++)
#pragma omp task
          tasks++;
        if (part == 0)
#pragma omp task detach(event) depend(out : message)
          message = 1;
      }
#pragma omp task depend(inout : message)
    message++;
    omp_fulfill_event (event);
  }
  CHECK (message == 2 && tasks == 63 && results[0][29] + results[1][29] == 58);
}

CASE (event_beside_another_tasks_regions)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  static int results[30], tasks;
#pragma omp parallel num_threads(1)
  {
#pragma omp task if (0)
    for (int k = 0; k < 30; k++)
#pragma omp target nowait map(from : results[k : 1])
      results[k] = k * on_device ();
    for (int k = 0; k < 40; k++)
#pragma omp task
      tasks++;
    omp_event_handle_t event;
#pragma omp task detach(event)
    message = 1;
    omp_fulfill_event (event);
  }
  CHECK (message == 1 && tasks == 40 && results[29] == 29);
}

/* No wait could free a task that came after the first.  */
CASE (second_event_in_a_full_team)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  static int results[30], tasks;
#pragma omp parallel num_threads(1)
  {
    omp_event_handle_t first, second;
#pragma omp task detach(first) depend(inout : omp_all_memory)
    cell = 1;
    for (int k = 0; k < 30; k++)
#pragma omp target nowait map(from : results[k : 1])
      results[k] = k * on_device ();
    for (int k = 0; k < 62; k++)
#pragma omp task
      tasks++;
#pragma omp task detach(second)
    message = 1;
    omp_fulfill_event (second);
    omp_fulfill_event (first);
  }
  CHECK (cell == 1 && message == 1 && tasks == 62 && results[29] == 29);
}

/* The second thread runs the detached task, fulfils its event, and stays busy.
 */
CASE (group_behind_an_event)
{
  static omp_event_handle_t shared_event;
  static _Atomic int stage;
#pragma omp parallel num_threads(2)
#pragma omp masked
  {
    omp_event_handle_t event;
    struct
    {
      _Alignas (128) int value;
    } aligned = { 4 };
#pragma omp task detach(event) depend(out : cell) firstprivate(aligned)
    cell = aligned.value + (long)&aligned % 128, shared_event = event,
    stage = 1;
    while (stage < 1)
      usleep (1000);
#pragma omp task
    {
      stage = 2;
      usleep (100000);
      omp_fulfill_event (shared_event);
      while (stage < 3)
        usleep (1000);
    }
    while (stage < 2)
      usleep (1000);
    increment_slowly ();
#pragma omp taskgroup
#pragma omp task depend(in : cell)
    seen = cell;
    stage = 3;
  }
  CHECK (seen == 5);
}

/* Only the end of the group runs the task that fulfils the event.  */
CASE (grandchild_fulfils_in_a_group)
{
#pragma omp parallel num_threads(1)
  {
    increment_slowly ();
#pragma omp taskgroup
    {
      omp_event_handle_t event;
#pragma omp task detach(event) depend(out : message)
      {
#pragma omp task
        message = 1, omp_fulfill_event (event);
      }
#pragma omp task depend(in : message, cell)
      seen = message + cell;
#pragma omp task depend(out : grid)
      grid[0][0] = 1;
    }
  }
  CHECK (seen == 2);
}

static void
wait_for_cell (void)
{
#pragma omp target depend(inout : cell) map(message)
  message += on_device ();
}

/* The other task's wait on the same address leaves the event in the way.  */
CASE (wait_of_another_task_ends_nothing)
{
  static int has_run;
#pragma omp target enter data map(to : cell)
  for (int is_nested = 0; is_nested < 2; is_nested++)
#pragma omp parallel num_threads(2)
#pragma omp single
    {
      omp_event_handle_t event;
#pragma omp task detach(event) depend(out : cell)
      __atomic_add_fetch (&has_run, 1, __ATOMIC_RELAXED);
      while (__atomic_load_n (&has_run, __ATOMIC_RELAXED) == is_nested)
        continue;
      if (is_nested)
#pragma omp parallel num_threads(1)
        wait_for_cell ();
      else
#pragma omp task if (0)
        wait_for_cell ();
#pragma omp target update to(cell) nowait depend(in : cell)
      cell += 7;
      omp_fulfill_event (event);
    }
  cell = 0;
#pragma omp target exit data map(from : cell)
  CHECK (cell == 14 && message == 2);
}

/* Stock runs each step's task in its region's wait, so they never pile up.  */
CASE (fulfilled_events_beside_a_lasting_one)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  static int steps[100];
#pragma omp parallel num_threads(1)
  {
    omp_event_handle_t lasting, event;
#pragma omp task detach(lasting)
    message = 1;
    for (int k = 0; k < 100; k++)
      {
#pragma omp task detach(event) depend(out : steps[k])
        steps[k] = k;
        omp_fulfill_event (event);
#pragma omp target nowait depend(inout : steps[k]) map(steps[k : 1])
        steps[k] += on_device ();
      }
    omp_fulfill_event (lasting);
  }
  CHECK (message == 1 && steps[0] == 1 && steps[99] == 100);
}

CASE (wait_for_a_directive_runs_no_other_task)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  static omp_lock_t lock;
  omp_init_lock (&lock);
#pragma omp parallel num_threads(1)
  {
    omp_set_lock (&lock);
#pragma omp task
    omp_set_lock (&lock), omp_unset_lock (&lock);
#pragma omp task depend(out : cell)
    cell = 7;
#pragma omp target enter data map(to : cell) nowait depend(inout : cell)
#pragma omp target nowait depend(in : cell) map(alloc : cell) map(message)
    message = cell * on_device ();
    omp_unset_lock (&lock);
  }
  CHECK (message == 7);
}

/* libgomp skips a wait while it has seen only such a dependence.  */
CASE (region_follows_a_lone_task_on_all_memory)
{
#pragma omp parallel num_threads(1)
  {
#pragma omp task depend(inout : omp_all_memory)
    cell = 7;
#pragma omp target nowait depend(in : cell) map(to : cell) map(message)
    message = cell * on_device ();
  }
  CHECK (message == 7);
}

/* The directives are not ready, and so take none of libgomp's room.  */
CASE (event_after_directives_behind_a_blocked_task)
{
  static omp_lock_t lock;
  omp_init_lock (&lock);
#pragma omp target enter data map(to : cell)
#pragma omp parallel num_threads(1)
  {
    omp_set_lock (&lock);
#pragma omp task depend(out : cell)
    omp_set_lock (&lock), cell = 7, omp_unset_lock (&lock);
    for (int k = 0; k < 40; k++)
      {
#pragma omp target update to(cell) nowait depend(in : cell)
      }
    omp_event_handle_t event;
#pragma omp task detach(event)
    message = 1;
    omp_fulfill_event (event);
    omp_unset_lock (&lock);
  }
#pragma omp target map(alloc : cell) map(message)
  message += cell * on_device ();
  CHECK (message == 8);
}
