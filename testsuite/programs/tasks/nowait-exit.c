/* Deferred work has ended when its thread or program does, however that ends.
 */

#include "../support/cases.h"
#include "../support/openmp.h"
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

static int count;

static void
increment_slowly (void)
{
#pragma omp target map(count) nowait depend(inout : count)
  linger (0.02), count += on_device ();
}

static void
increment_thrice (void)
{
  for (int k = 0; k < 3; k++)
    increment_slowly ();
}

static void
report_at_exit (void)
{
  printf ("at exit: %d\n", count);
}

/* The handler is younger than all of the runtime's.  */
static void
start_device_and_ask_for_report (void)
{
  increment_slowly ();
#pragma omp taskwait
  count = 0;
  CHECK (atexit (report_at_exit) == 0);
}

static void
run_on_a_thread (void *(*function) (void *))
{
  pthread_t thread;
  CHECK (pthread_create (&thread, NULL, function, NULL) == 0);
  CHECK (pthread_join (thread, NULL) == 0);
}

CASE (end_of_program)
{
  /* { dg-output "at exit: 3\n" } */
  start_device_and_ask_for_report ();
  increment_thrice ();
}

CASE (end_of_main_thread)
{
  /* { dg-output "at exit: 3\n" } */
  start_device_and_ask_for_report ();
  increment_thrice ();
  pthread_exit (NULL);
}

static void *
outlive_main_thread (void *main_thread)
{
  CHECK (pthread_join ((pthread_t)main_thread, NULL) == 0);
  CHECK (prctl (PR_SET_NAME, "cuda0") == 0);
  increment_slowly ();
  usleep (400000);
  increment_slowly ();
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

static void *
call_exit (void *unused)
{
  exit (unused != NULL);
}

CASE (exit_on_another_thread)
{
  /* { dg-output "at exit: 3\n" } */
  start_device_and_ask_for_report ();
  increment_thrice ();
  run_on_a_thread (call_exit);
  abort ();
}

CASE (exit_in_a_team)
{
  /* { dg-output "at exit: 3\n" } */
  /* { dg-runtimes full } */
  start_device_and_ask_for_report ();
#pragma omp parallel num_threads(1)
  {
    increment_thrice ();
    exit (0);
  }
}

CASE (exit_leaves_the_programs_tasks)
{
  /* { dg-output "at exit: 13\n" } */
  start_device_and_ask_for_report ();
#pragma omp parallel num_threads(1)
  {
#pragma omp taskloop nogroup
    for (int k = 0; k < 2; k++)
      pause ();
#pragma omp task depend(out : count)
    count = 10;
    increment_thrice ();
    exit (0);
  }
}

CASE (first_deferral_in_an_exit_handler)
{
  /* { dg-output "at exit: 3\n" } */
  CHECK (atexit (report_at_exit) == 0 && increment (0) == 1);
  CHECK (atexit (increment_thrice) == 0);
}

static void
destroy_value (void *unused)
{
  (void)unused;
  increment_thrice ();
}

static void *
set_a_key (void *unused)
{
  pthread_key_t key;
  CHECK (pthread_key_create (&key, destroy_value) == 0);
  CHECK (pthread_setspecific (key, &count) == 0);
  return unused;
}

CASE (first_deferral_in_the_destructor_of_a_key)
{
  run_on_a_thread (set_a_key);
  CHECK (count == 3);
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
