/* GCC leaves no code after a region that has no end, so the caller must wait
   for it in spite of "nowait".  Each case ends a child process from the device.
 */
/* { dg-exclusive "NVIDIA's driver can lose one of two faults" } */

#include "../support/cases.h"
#include "../support/child.h"
#include "../support/openmp.h"
#include "../support/unseen-events.h"
#include <pthread.h>

/* Not a constant, so that the compiler keeps both branches below.  */
int code = 1;

static int
exit_status_of (void (*program) (void))
{
  const int status = status_of (program);
  CHECK (increment (0) == 1);
  return status;
}

static void
exit_at_end_of_function (void)
{
#pragma omp target nowait
  linger (0.1), exit (code + on_device ());
}

CASE (call_that_ends_a_function)
{
  CHECK (exit_status_of (exit_at_end_of_function) == 2);
}

/* The other branch's code follows the call.  */
static __attribute__ ((noipa, optimize ("Os"))) void
exit_in_one_branch (void)
{
  if (__builtin_expect (code, 1))
    {
#pragma omp target nowait
      linger (2.5), exit (code + on_device ());
    }
  else
    puts ("the other branch");
  _exit (98);
}

CASE (call_within_a_function)
{
  CHECK (exit_status_of (exit_in_one_branch) == 2);
}

static void
exit_in_a_team (void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
  exit_in_one_branch ();
}

CASE (call_in_a_team) { CHECK (exit_status_of (exit_in_a_team) == 2); }

static int result;

static void *
fulfil_late (void *event)
{
  usleep (100000);
  result = 6;
  fulfil (*(omp_event_handle_t *)event);
  return NULL;
}

static __attribute__ ((noipa)) void
exit_with_result (void)
{
#pragma omp target map(to : result) nowait depend(in : result)
  exit (code + result + on_device ());
}

static void
exit_after_detached_task (void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    static omp_event_handle_t pending;
    omp_event_handle_t event;
#pragma omp task detach(event) depend(out : result)
    {
      pthread_t thread;
      pending = event;
      CHECK (pthread_create (&thread, NULL, fulfil_late, &pending) == 0);
    }
    exit_with_result ();
  }
}

CASE (dependence_is_kept)
{
  /* { dg-runtimes full } */
  CHECK (exit_status_of (exit_after_detached_task) == 8);
}

#pragma omp declare target
static volatile int request;

static void
serve (void)
{
  while (!request)
    ;
  if (request > 0)
    exit (request + on_device ());
}
#pragma omp end declare target

static void
ask_server_to_exit (void)
{
#pragma omp target nowait
  serve ();
  request = code;
#pragma omp target update to(request)
#pragma omp taskwait
}

CASE (region_that_can_return_is_deferred)
{
  /* { dg-runtimes full } */
  CHECK (exit_status_of (ask_server_to_exit) == 2);
}
