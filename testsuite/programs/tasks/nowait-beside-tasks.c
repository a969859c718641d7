/* Deferred constructs in a team whose thread has tasks of its own, which end
   only when that thread lets them.  Stock runs these constructs at once.  */
/* { dg-runtimes full } */

#include "../support/cases.h"
#include "../support/frames.h"
#include "../support/unseen-events.h"
#include <malloc.h>
#include <unistd.h>

static int is_released, first, second, token, message;

static void
await_release (void)
{
  while (!__atomic_load_n (&is_released, __ATOMIC_ACQUIRE))
    usleep (1000);
}

/* Runs BODY beside a task that blocks, and then beside one that has an event.
   The team has one thread, so any wait in libgomp could run them.  */
static void
beside_tasks (void (*body) (void))
{
  CHECK (increment (0) == 1);
#pragma omp parallel num_threads(1)
  {
    first = second = 0;
#pragma omp task depend(out : is_released)
    await_release ();
    body ();
    __atomic_store_n (&is_released, 1, __ATOMIC_RELEASE);
#pragma omp taskwait

    omp_event_handle_t event;
    first = second = 0;
#pragma omp task detach(event) depend(out : message)
    message = 1;
#pragma omp task depend(inout : message)
    CHECK (is_released == 2);
    body ();
    is_released = 2;
    fulfil (event);
#pragma omp taskwait
    CHECK (message == 1);
  }
}

/* The last construct does not name the dependence of the first.  */
static void
defer_chain (void)
{
#pragma omp target nowait map(first) depend(out : first)
  linger (0.02), first += on_device ();
#pragma omp target nowait map(first, second) depend(in : first)                \
    depend(out : second)
  linger (0.02), second += first;
#pragma omp target update from(second) nowait depend(inout : second)
}

static void
end_data_region (void)
{
#pragma omp target data map(to : first, second)
  defer_chain ();
  CHECK (second == 1);
}

CASE (end_of_target_data) { beside_tasks (end_data_region); }

static void
enter_data_region (void)
{
#pragma omp target nowait map(first) depend(out : first)
  linger (0.02), first = on_device ();
#pragma omp target data map(second)
#pragma omp target nowait map(first, second) depend(in : first)
  second = first + 1;
  CHECK (second == 2);
}

CASE (chain_enters_target_data) { beside_tasks (enter_data_region); }

static void
write_to_own_frame (void)
{
#pragma omp target nowait map(first) depend(out : first)
  linger (0.02), first = 4;
#pragma omp target nowait map(first, cell_value) depend(in : first)            \
    depend(out : cell_value)
  cell_value = first + is_released;
  grid[7][7] = 0;
  fill_grid ();
  CHECK (grid[7][7] == 4 + is_released);
}

CASE (region_that_must_run_at_once) { beside_tasks (write_to_own_frame); }

static void
read_local_in_a_directive (void)
{
  int local[64] = { 0 };
#pragma omp target enter data map(to : local)
#pragma omp target nowait map(local) depend(out : token)
  linger (0.02), local[63] = on_device ();
#pragma omp target exit data map(from : local) nowait depend(in : token)
  CHECK (local[63] == 1);
}

CASE (directive_that_must_run_at_once)
{
  beside_tasks (read_local_in_a_directive);
}

static void
run_chunks_with_halos (void)
{
  static int in[4 * 8 + 2], sums[8];
  for (int k = 0; k < 8; k++)
    {
      in[4 * k] = k, sums[k] = -1;
#pragma omp target enter data map(to : in[4 * k : 6])                          \
    nowait depend(out : sums[k])
#pragma omp target map(alloc : in[4 * k : 6]) map(from : sums[k : 1])          \
    nowait depend(inout : sums[k])
      linger (0.005), sums[k] = in[4 * k] * on_device ();
#pragma omp target exit data map(release : in[4 * k : 6])                      \
    nowait depend(in : sums[k])
    }
#pragma omp target map(in, sums)
  in[1] = sums[7];
  CHECK (in[1] == 7);
}

CASE (halos) { beside_tasks (run_chunks_with_halos); }

/* Nothing frees the finished tasks of a team with one thread.  */
static void
defer_very_many (void)
{
#pragma omp target data map(first)
  {
    const long before = mallinfo2 ().uordblks;
    for (int k = 0; k < 30000; k++)
      {
#pragma omp target update to(first) nowait
      }
    CHECK ((long)mallinfo2 ().uordblks - before < 4096 * 2048);
  }
}

CASE (backlog_is_bounded) { beside_tasks (defer_very_many); }

static void
wait_for_dependences (void)
{
#pragma omp target enter data map(to : first, second)
  defer_chain ();
#pragma omp taskwait depend(inout : second)
  CHECK (second == 1);
  defer_chain ();
#pragma omp task if (0) depend(in : second)
  CHECK (second == 3);
  defer_chain ();
#pragma omp target exit data map(from : first, second) depend(in : second)
  CHECK (first == 3 && second == 6);
}

/* On AMD, stock runs the other tasks during these waits.  */
CASE (programs_own_waits)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  beside_tasks (wait_for_dependences);
}

static void
follow_a_task (void)
{
#pragma omp task depend(out : first)
  usleep (20000), first = 10;
#pragma omp target data map(second)
  {
#pragma omp target nowait map(always, to : first) depend(in : first)           \
    depend(out : token)
    linger (0.02), first += on_device ();
#pragma omp target nowait map(first, second) depend(inout : token)
    second = first + on_device ();
#pragma omp target update from(second) nowait depend(inout : token, first)
  }
  CHECK (second == 11);
}

CASE (constructs_behind_a_task) { beside_tasks (follow_a_task); }

static void
report_at_exit (void)
{
  printf ("at exit: %d\n", second);
}

static void
exit_behind_a_task (void)
{
  if (!is_released)
    return;
  CHECK (atexit (report_at_exit) == 0);
#pragma omp task depend(out : first)
  first = 10;
#pragma omp target enter data map(to : second)
  defer_chain ();
  exit (0);
}

CASE (exit_beside_an_event)
{
  /* { dg-output "at exit: 11\n" } */
  beside_tasks (exit_behind_a_task);
}

/* Stock leaves this directive pending too.  */
CASE (directive_behind_a_blocked_task)
{
  CHECK (increment (0) == 1);
#pragma omp target enter data map(to : first)
#pragma omp parallel num_threads(1)
  {
#pragma omp task depend(out : first)
    await_release (), first = 5;
#pragma omp target data map(second)
    {
#pragma omp target update to(first) nowait depend(in : first)
    }
    __atomic_store_n (&is_released, 1, __ATOMIC_RELEASE);
  }
#pragma omp target map(from : second)
  second = first * on_device ();
  CHECK (second == 5);
}

CASE (chain_advances_while_the_team_is_busy)
{
#pragma omp parallel num_threads(1)
  {
    for (int k = 0; k < 3; k++)
#pragma omp target nowait map(first) depend(inout : first)
      linger (0.01), first += on_device ();
    while (__atomic_load_n (&first, __ATOMIC_ACQUIRE) < 3)
      usleep (1000);
  }
  CHECK (first == 3);
}

/* The wait in the region on the host is not one for the team's tasks.  */
CASE (region_on_the_host_hides_no_task)
{
#pragma omp parallel num_threads(1)
  {
#pragma omp task depend(out : first)
    first = 7;
#pragma omp target if (0)
    {
#pragma omp taskwait
    }
#pragma omp target nowait map(to : first) map(from : second) depend(in : first)
    second = first * on_device ();
  }
  CHECK (second == 7);
}

/* The inner task's region ends first, and must not release the last.  */
CASE (same_address_in_another_task)
{
#pragma omp parallel num_threads(1)
  {
#pragma omp target nowait map(first) depend(out : token)
    linger (0.1), first = on_device ();
#pragma omp task if (0)
    {
#pragma omp target nowait map(grid) depend(out : token)
      grid[0][0] = 1;
#pragma omp taskwait
    }
#pragma omp target nowait map(first, second) depend(in : token)
    second = first + 1;
  }
  CHECK (second == 2);
}

CASE (task_follows_a_region_from_before_the_team)
{
  /* { dg-require-effective-target offload_target_nvptx } */
#pragma omp target nowait map(first) depend(out : first)
  linger (0.1), first = on_device ();
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num () == 1)
#pragma omp task depend(in : first)
    second = first;
  CHECK (second == 1);
}

static void
increment_slowly (void)
{
#pragma omp target nowait map(first) depend(inout : first)
  linger (0.02), first += on_device ();
}

/* No other thread is there to see the region before a group end.  */
static void
depend_on_regions_before_groups (void)
{
  increment_slowly ();
#pragma omp taskgroup
#pragma omp task depend(in : first)
  second = first;
  increment_slowly ();
#pragma omp task depend(in : first) depend(out : second)
  second += first;
#pragma omp target nowait map(second) depend(inout : second)
  linger (0.02), second *= 2;
#pragma omp taskgroup
#pragma omp taskgroup
#pragma omp target nowait map(second) depend(inout : second)
  second += on_device ();
  CHECK (second == 7);
}

static void
end_groups (void)
{
#pragma omp parallel num_threads(1)
  {
    depend_on_regions_before_groups ();
    omp_event_handle_t event;
#pragma omp task detach(event)
    message = 1;
    first = 0;
    depend_on_regions_before_groups ();
    fulfil (event);
  }
}

CASE (groups_follow_earlier_regions) { end_groups (); }

CASE (groups_under_cancellation)
{
  /* { dg-set-target-env-var OMP_CANCELLATION "true" } */
  end_groups ();
}

/* libgomp has no table of dependences until it has seen a plain one.  */
static void
depend_on_all_memory (int regions)
{
  static int cells[70];
  first = 0;
#pragma omp parallel num_threads(1)
  {
    for (int k = 0; k < regions; k++)
#pragma omp target nowait map(from : cells[k : 1])
      cells[k] = k;
#pragma omp target nowait map(first) depend(inout : omp_all_memory)
    linger (0.02), first = on_device ();
    if (regions)
      increment_slowly ();
#pragma omp taskwait depend(in : first)
    CHECK (first == (regions ? 2 : 1));

    omp_depend_t object;
#pragma omp depobj(object) depend(in : token)
#pragma omp task depend(out : first)
    first = 5;
#pragma omp target nowait map(first, second) depend(inout : omp_all_memory)    \
    depend(depobj : object)
    second = first;
  }
  CHECK (second == 5);
}

CASE (all_memory) { depend_on_all_memory (0); }

CASE (all_memory_under_cancellation)
{
  /* { dg-set-target-env-var OMP_CANCELLATION "true" } */
  depend_on_all_memory (70);
}

/* The blocked task names the same address as one that is no sibling of it.  */
CASE (group_waits_for_no_other_task)
{
  static _Atomic int has_started;
#pragma omp parallel num_threads(2)
#pragma omp masked
  {
#pragma omp task depend(in : token)
    {
      has_started = 1;
      await_release ();
    }
    while (!has_started)
      usleep (1000);
    increment_slowly ();
#pragma omp taskgroup
#pragma omp task if (0)
#pragma omp task depend(out : token)
    second = 1;
    __atomic_store_n (&is_released, 1, __ATOMIC_RELEASE);
  }
  CHECK (first == 1 && second == 1);
}

/* libgomp's table of dependences grows, and is then almost empty.  */
static void
grow_table (int *cells)
{
  for (int k = 0; k < 200; k++)
#pragma omp target nowait map(cells[k : 1]) depend(out : cells[k])
    cells[k] += on_device ();
#pragma omp taskwait
}

CASE (all_memory_after_many_addresses)
{
  /* { dg-set-target-env-var MALLOC_PERTURB_ "165" } */
  static int cells[200];
#pragma omp parallel num_threads(1)
  for (int round = 1; round <= 3; round++)
    {
      grow_table (cells);
      increment_slowly ();
#pragma omp taskwait depend(inout : omp_all_memory)
      CHECK (first == round && cells[199] == round);
    }
}

/* With that many tasks, libgomp itself waits for the last one's dependences. */
CASE (all_memory_in_a_full_team)
{
  /* { dg-set-target-env-var MALLOC_PERTURB_ "165" } */
  static int cells[300], seen;
#pragma omp parallel num_threads(1)
  for (int round = 1; round <= 3; round++)
    {
      grow_table (cells);
      for (int k = 200; k < 300; k++)
#pragma omp target nowait map(cells[k : 1])
        cells[k] += on_device ();
#pragma omp task depend(inout : omp_all_memory)
      seen = cells[0];
#pragma omp taskwait
      CHECK (seen == round && cells[299] == round);
    }
}

CASE (all_memory_after_a_long_group)
{
  /* { dg-set-target-env-var MALLOC_PERTURB_ "165" } */
  static int regions, links;
#pragma omp parallel num_threads(1)
  for (int round = 1; round <= 3; round++)
    {
#pragma omp target nowait map(regions)
      linger (0.02), regions += on_device ();
#pragma omp taskgroup
      for (int k = 0; k < 50; k++)
#pragma omp task depend(inout : links)
        links++;
#pragma omp task depend(inout : links)
      links++;
#pragma omp taskwait depend(inout : omp_all_memory)
      CHECK (links == 51 * round);
#pragma omp taskwait
      CHECK (regions == round);
    }
}
