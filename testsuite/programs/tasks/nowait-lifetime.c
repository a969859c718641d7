/* Deferred work has ended when its construct does, and it leaves the frames
   of functions that have returned alone.  */

#include "../support/cases.h"
#include "../support/frames.h"
#include "../support/unseen-events.h"
#include <malloc.h>
#include <ucontext.h>

static int slow[4];

static void
increment_slowly (int k)
{
#pragma omp target map(tofrom : slow[k : 1]) nowait depend(inout : slow[k])
  linger (0.02), slow[k] += on_device ();
}

CASE (end_of_host_teams)
{
#pragma omp teams distribute num_teams(4)
  for (int k = 0; k < 4; k++)
    increment_slowly (k);
  CHECK (slow[0] + slow[1] + slow[2] + slow[3] == 4);
}

CASE (end_of_target_data)
{
#pragma omp target data map(slow)
  for (int round = 0; round < 3; round++)
    increment_slowly (0);
  CHECK (slow[0] == 3);
}

CASE (end_of_target_data_in_a_team)
{
  int *cells = slow;
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp target data map(cells[ : 4])
#pragma omp target nowait
  linger (0.02), cells[1] = on_device ();
  CHECK (slow[1] == 1);
}

CASE (dependences_of_an_empty_iterator)
{
#pragma omp parallel num_threads(1)
#pragma omp target data map(slow)
  {
    slow[0] = 4;
#pragma omp target update to(slow)                                             \
    nowait depend(iterator(i = 0 : 0), in : slow[i])
#pragma omp taskwait
    increment_slowly (0);
  }
  CHECK (slow[0] == 5);
}

CASE (end_of_target_data_leaves_the_programs_tasks)
{
  static _Atomic int sent;
#pragma omp parallel num_threads(1)
  {
#pragma omp task
    CHECK (sent);
#pragma omp target data map(slow)
    {
      for (int round = 0; round < 3; round++)
        increment_slowly (0);
#pragma omp target nowait
      linger (0.1), slow[1] = on_device ();
    }
    CHECK (slow[0] == 3 && slow[1] == 1);
    sent = 1;
  }
}

/* GCC maps the indices and the table both ways.  */
static __attribute__ ((noipa)) void
fill_grid_from_table (void)
{
  int i, j, table[2] = { 3, 4 };
#pragma omp target parallel for simd collapse(2) nowait
  for (i = 0; i < 8; i++)
    for (j = 0; j < 8; j++)
      grid[i][j] = table[j % 2] * on_device ();
}

static __attribute__ ((noipa)) void
read_local_array (void)
{
  int large[1 << 14];
  for (int i = 0; i < 1 << 14; i++)
    large[i] = i;
#pragma omp target map(to : large) map(from : slow[0 : 1]) nowait
  slow[0] = large[16000] * on_device ();
}

static void
return_early (void)
{
  fill_grid_from_table ();
  wait_in_another_frame ();
  read_local_array ();
  wait_in_another_frame ();
  CHECK (grid[7][7] == 4 && slow[0] == 16000);
  cell_value = 5;
  fill_grid ();
  wait_in_another_frame ();
  CHECK (grid[7][7] == 5);
}

CASE (functions_that_return_early)
{
  /* { dg-set-target-env-var GOMP_EMULATOR_DELAY_US "20000" } */
  return_early ();
#pragma omp parallel num_threads(1)
  return_early ();
}

CASE (functions_on_the_programs_own_stack)
{
  /* { dg-set-target-env-var GOMP_EMULATOR_DELAY_US "20000" } */
  static ucontext_t caller, fiber;
  static char stack[4 << 20];
  CHECK (getcontext (&fiber) == 0);
  fiber.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
  fiber.uc_link = &caller;
  makecontext (&fiber, return_early, 0);
  CHECK (swapcontext (&caller, &fiber) == 0 && grid[7][7] == 5);
}

/* GCC has the directive attach the parameter, in case that is mapped.  */
static __attribute__ ((noipa)) void
upload (int *cells)
{
#pragma omp target enter data nowait depend(inout : cells[0])                  \
    map(to : cells[ : 4])
}

static __attribute__ ((noipa)) void
map_where_the_parameter_was (void)
{
  long words[256] = { 0 };
#pragma omp target data map(words)
  {
#pragma omp taskwait
#pragma omp target
    for (int i = 0; i < 256; i++)
      words[i] = i + on_device ();
  }
  for (int i = 0; i < 256; i++)
    CHECK (words[i] == i + 1);
}

CASE (parameter_of_a_directive)
{
  increment_slowly (0);
  upload (slow);
  map_where_the_parameter_was ();
}

CASE (output_by_the_wait)
{
  /* { dg-output "from the device\nfrom the host\n" } */
#pragma omp target nowait
  printf ("from the %s\n", on_device () ? "device" : "host");
#pragma omp taskwait
  puts ("from the host");
}

static int *sink;

static __attribute__ ((noipa)) void
cancel_one (int after_detach)
{
  int table[4096] = { 1 };
#pragma omp taskgroup
  {
    omp_event_handle_t event = { 0 };
    if (after_detach)
      {
#pragma omp task detach(event) depend(out : sink)
        slow[2]++;
      }
#pragma omp task depend(out : sink)
    {
#pragma omp cancel taskgroup
    }
#pragma omp target nowait depend(inout : sink) map(slow) firstprivate(table)
    slow[0] += table[0];
    if (after_detach)
      fulfil (event);
    else
#pragma omp target nowait map(slow) firstprivate(table)
      slow[1] += table[0];
  }
}

/* A thread cannot wait for dependences that lead to an event.  */
static void
check_cancelled_are_freed (int after_detach)
{
  CHECK (increment (0) == 1);
  long before = 0;
#pragma omp parallel num_threads(1)
  for (int k = 0; k < 200; k++)
    {
      cancel_one (after_detach);
      if (k == 0)
        before = mallinfo2 ().uordblks;
      /* The last rounds exceed the tasks that may be pending beside events.  */
      if (k < 150)
        {
#pragma omp taskwait
        }
    }
  CHECK (slow[0] == 0
         && (long)mallinfo2 ().uordblks - before < (after_detach ? 16 : 8)
                                                       << 10);
}

CASE (cancelled_regions_are_freed)
{
  /* { dg-runtimes full } */
  /* { dg-set-target-env-var OMP_CANCELLATION "true" } */
  check_cancelled_are_freed (0);
  check_cancelled_are_freed (1);
}

static __attribute__ ((noipa)) void
defer_behind_sink (int *on_gpu)
{
  int table[4096] = { [4095] = 5 };
#pragma omp target nowait depend(inout : sink) map(slow) firstprivate(table)
  slow[0] += table[4095] * on_device ();
  table[4095] = 0;

  static omp_depend_t after;
#pragma omp depobj(after) depend(inout : sink)
  CHECK (omp_target_memcpy_async (on_gpu, slow, sizeof slow, 0, 0, 0,
                                  omp_get_initial_device (), 1, &after)
         == 0);
}

CASE (cancellable_work_follows_a_detached_task)
{
  /* { dg-runtimes full } */
  /* { dg-set-target-env-var OMP_CANCELLATION "true" } */
  int *on_gpu = omp_target_alloc (sizeof slow, 0), copied = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    omp_event_handle_t event;
#pragma omp task detach(event) depend(out : sink)
    slow[1] = 1;
    defer_behind_sink (on_gpu);
    slow[0] = 2;
    fulfil (event);
  }
#pragma omp target map(from : copied) is_device_ptr(on_gpu)
  copied = on_gpu[0];
  CHECK (slow[0] == 7 && copied == 7);
}
