/* The runtime and its threads leave the program its signals, stacks, locks and
   floating-point state, and a kernel's call to the host may use other threads.
 */
/* { dg-additional-options -lm } */
/* { dg-library callshost support/calls-host.c } */

#define _GNU_SOURCE
#pragma omp requires reverse_offload

#include "support/capture.h"
#include "support/cases.h"
#include "support/openmp.h"
#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>

static void (*host_function) (void);
#pragma omp declare target enter(host_function)
static int ran;

/* Has a deferred region call FUNCTION.  */
static void
call_from_kernel (void (*function) (void))
{
  host_function = function;
#pragma omp target map(from : ran) nowait
  {
#pragma omp target device(ancestor : 1)
    host_function ();
    ran = on_device ();
  }
#pragma omp taskwait
  CHECK (ran);
}

static void
nothing (void)
{
}

/* All threads start before the signal is blocked, the driver's too.  */
CASE (signals)
{
  static char large[8 << 20];
  sigset_t term;
  sigemptyset (&term);
  sigaddset (&term, SIGTERM);
  CHECK (increment (0) == 1);
  call_from_kernel (nothing);
#pragma omp target enter data map(to : large)
  sigprocmask (SIG_BLOCK, &term, NULL);
  kill (getpid (), SIGTERM);
  usleep (100000);
  int taken;
  CHECK (sigwait (&term, &taken) == 0 && taken == SIGTERM);
}

static void
check_signal_mask (void)
{
  sigset_t mask;
  CHECK (pthread_sigmask (SIG_SETMASK, NULL, &mask) == 0);
  CHECK (sigismember (&mask, SIGUSR1) && !sigismember (&mask, SIGTERM));
}

CASE (call_has_the_programs_signal_mask)
{
  sigset_t blocked;
  sigemptyset (&blocked);
  sigaddset (&blocked, SIGUSR1);
  call_from_kernel (nothing);
  sigprocmask (SIG_BLOCK, &blocked, NULL);
  call_from_kernel (check_signal_mask);
}

static void
check_fp_state (void)
{
  CHECK (fegetexcept () == (FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW));
  CHECK (fegetround () == FE_UPWARD);
}

CASE (floating_point_state)
{
  feenableexcept (FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
  fesetround (FE_UPWARD);
  CHECK (increment (0) == 1);
  call_from_kernel (check_fp_state);
  check_fp_state ();
}

static void
use_12_mib_of_stack (void)
{
  volatile char frame[12 << 20];
  for (int i = sizeof frame - 1; i >= 0; i -= 1024)
    frame[i] = 1;
}

CASE (large_stack)
{
  /* { dg-set-target-env-var OMP_STACKSIZE "16M" } */
  call_from_kernel (nothing);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num () == 1)
    call_from_kernel (use_12_mib_of_stack);
}

CASE (small_stack)
{
  /* { dg-set-target-env-var OMP_STACKSIZE "16K" } */
  enum
  {
    PROGRAMS_OWN_FRAMES = 2048
  };
  int x = increment (0);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num () == 1)
    {
      volatile char *margin = __builtin_alloca (PROGRAMS_OWN_FRAMES);
      margin[0] = 0;
#pragma omp target map(x)
      x += on_device ();
#pragma omp target map(x) nowait depend(inout : x)
      x += on_device ();
    }
  CHECK (x == 3);
}

static int table[64] = { 5 };

static void *
fetch_table (void *unused)
{
  table[0] = 0;
#pragma omp target update from(table)
  return unused;
}

static void
fetch_on_another_thread (void)
{
  pthread_t thread;
  CHECK (pthread_create (&thread, NULL, fetch_table, NULL) == 0);
  CHECK (pthread_join (thread, NULL) == 0 && table[0] == 5);
}

static void
call_with_table_mapped (void (*function) (void))
{
  host_function = function;
#pragma omp target map(to : table)
  if (table[0] && on_device ())
    {
#pragma omp target device(ancestor : 1)
      host_function ();
    }
}

CASE (call_joins_a_thread) { call_with_table_mapped (fetch_on_another_thread); }

static void *library;

static void
open_library_and_fetch (void)
{
  library = dlopen ("libcallshost.so", RTLD_NOW);
  fetch_on_another_thread ();
}

/* NVIDIA's driver loads code only when no kernel is running.  */
CASE (call_opens_a_library)
{
  /* { dg-runtimes full } */
  call_with_table_mapped (open_library_and_fetch);
  CHECK (library);
  int (*library_calls) (int) = dlsym (library, "library_calls");
  CHECK (library_calls && library_calls (3) == 3);
}

static int arrivals;

static void
meet_the_other (void)
{
  __atomic_fetch_add (&arrivals, 1, __ATOMIC_RELAXED);
  while (__atomic_load_n (&arrivals, __ATOMIC_RELAXED) < 2)
    usleep (1000);
}

/* The call blocks the progress thread, and needs other deferred work to end. */
CASE (call_waits_for_deferred_work)
{
  /* { dg-runtimes full } */
  static int x;
  host_function = meet_the_other;
#pragma omp target nowait
  {
#pragma omp target device(ancestor : 1)
    host_function ();
  }
  while (!__atomic_load_n (&arrivals, __ATOMIC_RELAXED))
    usleep (1000);
#pragma omp target map(from : x) nowait depend(out : x)
  x = on_device ();
#pragma omp taskwait depend(in : x)
  CHECK (x == 1);
  meet_the_other ();
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void
take_lock (void)
{
  pthread_mutex_lock (&lock);
}

static void
finish_slowly (void)
{
  usleep (1500000);
  puts ("saved");
}

static void
fail_under_lock (void)
{
  CHECK (increment (0) == 1);
  CHECK (atexit (take_lock) == 0 && atexit (finish_slowly) == 0);
  take_lock ();
#pragma omp target enter data map(to : table[ : 8])
#pragma omp target enter data map(to : table[ : 64])
}

/* A handler that is stuck is abandoned, but one that is only slow is not.  */
CASE (error_under_a_lock)
{
  /* { dg-runtimes full } */
  struct outcome run = capture_within (60, fail_under_lock);
  CHECK (run.status == 1 && matches (run.output, "Trying to map") == 1);
  CHECK (matches (run.output, "^saved$") == 1);
}
