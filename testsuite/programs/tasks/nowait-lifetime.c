/* Deferred work has ended when its construct, thread or program does, and it
   leaves the frames of functions that have returned alone.  */

#include "../support/cases.h"
#include "../support/openmp.h"
#include <malloc.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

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

static void
report_at_exit (void)
{
  printf ("at exit: %d\n", slow[0]);
}

/* The handler is younger than all of the runtime's.  */
CASE (end_of_program)
{
  /* { dg-output "at exit: 3\n" } */
  CHECK (increment (0) == 1);
  increment_slowly (0);
  CHECK (atexit (report_at_exit) == 0);
  increment_slowly (0);
  increment_slowly (0);
}

CASE (end_of_main_thread)
{
  /* { dg-output "at exit: 2\n" } */
  CHECK (increment (0) == 1 && atexit (report_at_exit) == 0);
  increment_slowly (0);
  increment_slowly (0);
  pthread_exit (NULL);
}

static void *
outlive_main_thread (void *main_thread)
{
  CHECK (pthread_join ((pthread_t)main_thread, NULL) == 0);
  CHECK (prctl (PR_SET_NAME, "cuda0") == 0);
  increment_slowly (0);
  usleep (400000);
  increment_slowly (0);
  return NULL;
}

CASE (end_of_last_thread)
{
  /* { dg-output "at exit: 2\n" } */
  pthread_t thread;
  CHECK (atexit (report_at_exit) == 0);
  CHECK (pthread_create (&thread, NULL, outlive_main_thread,
                         (void *)pthread_self ())
         == 0);
  pthread_exit (NULL);
}

CASE (local_variables_at_end_of_program)
{
  /* { dg-output "x is 42\n" } */
  int x = 40, results[256];
#pragma omp target map(x) nowait depend(out : x)
  linger (0.02), x += 2 * on_device ();
#pragma omp target map(to : x) map(from : results) nowait depend(in : x)
  {
    linger (0.02);
    __builtin_memset (results, -1, sizeof results);
    printf ("x is %d\n", x);
  }
}

static int grid[8][8];

/* GCC maps the indices and the table both ways.  */
static __attribute__ ((noipa)) void
fill_grid (void)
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

static __attribute__ ((noipa)) void
wait_in_another_frame (void)
{
  volatile int words[1 << 15];
  for (int i = (1 << 15) - 1; i >= 0; i--)
    words[i] = -7;
#pragma omp taskwait
  for (int i = 0; i < 1 << 15; i++)
    CHECK (words[i] == -7);
}

static void
return_early (void)
{
  fill_grid ();
  wait_in_another_frame ();
  read_local_array ();
  wait_in_another_frame ();
  CHECK (grid[7][7] == 4 && slow[0] == 16000);
}

CASE (functions_that_return_early)
{
  /* { dg-set-target-env-var GOMP_EMULATOR_DELAY_US "20000" } */
  return_early ();
#pragma omp parallel num_threads(1)
  return_early ();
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
#pragma omp task depend(out : sink)
    {
#pragma omp cancel taskgroup
    }
#pragma omp target nowait depend(inout : sink) map(slow) firstprivate(table)
    slow[0] += table[0];
    if (!after_detach)
#pragma omp target nowait map(slow) firstprivate(table)
      slow[1] += table[0];
  }
}

/* A thread that has made a task with "detach" cannot wait for dependences.  */
static void
check_cancelled_are_freed (int after_detach)
{
  CHECK (increment (0) == 1);
  long before = 0;
#pragma omp parallel num_threads(1)
  {
    omp_event_handle_t event;
    if (after_detach)
      {
#pragma omp task detach(event)
        omp_fulfill_event (event);
#pragma omp taskwait
      }
    for (int k = 0; k < 200; k++)
      {
        cancel_one (after_detach);
        if (k == 0)
          before = mallinfo2 ().uordblks;
      }
  }
  CHECK (slow[0] == 0 && (long)mallinfo2 ().uordblks - before < 16 << 10);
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
    omp_fulfill_event (event);
  }
#pragma omp target map(from : copied) is_device_ptr(on_gpu)
  copied = on_gpu[0];
  CHECK (slow[0] == 7 && copied == 7);
}
