#include "plugin/common/process.h"

#include "libgomp-plugin.h"
#include "plugin/common/traced-work.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <pthread.h>
#include <unistd.h>

/* Weak, since it is not among what libgomp promises a plugin.  */
extern "C" [[gnu::weak]] int omp_get_level ();

namespace gomp::plugin
{

/* Nothing here has a destructor, since exit handlers still need it all.  */
static constinit std::atomic<bool> forked, exit_begun, fatal_error, device_lost;
static constinit std::atomic<int> exit_status = EXIT_FAILURE;
static constinit std::mutex report_lock;
static void (*exit_hook) ();
static thread_local bool this_thread_is_dying, this_thread_is_exiting;

bool
outside_parallel_regions ()
{
  return omp_get_level && omp_get_level () == 0;
}

void
watch_for_fork ()
{
  pthread_atfork (nullptr, nullptr, [] { forked = true; });
}

bool
in_forked_child ()
{
  return forked.load (std::memory_order_relaxed);
}

/* Gives another thread the time to end the process.  Its exit handlers may be
   waiting for this thread, so that time is limited.  */
static void
await_end_of_process ()
{
  constexpr unsigned patience_in_seconds = 10;
  for (unsigned left = patience_in_seconds; left > 0;)
    left = sleep (left);
}

[[noreturn]] static void
exit_at_once ()
{
  fflush (nullptr);
  _exit (exit_status);
}

static void
handle_exit ()
{
  this_thread_is_exiting = true;
  exit_begun = true;
  if (in_forked_child ())
    return;
  /* A fatal error on another thread must decide the exit status.  */
  if (fatal_error && !this_thread_is_dying)
    exit_at_once ();
  if (!dying ())
    exit_hook ();
}

void
watch_for_exit (void (*at_exit) ())
{
  static constinit std::once_flag once;
  std::call_once (once, [at_exit] {
    exit_hook = at_exit;
    atexit (handle_exit);
  });
}

bool
exiting ()
{
  return exit_begun;
}

bool
dying ()
{
  return fatal_error || device_lost;
}

/* libgomp answers any failure with its own status.  The C library lets a
   handler call exit again, and the last status counts.  */
static void
insist_on_exit_status ()
{
  if (!this_thread_is_dying && !in_forked_child ())
    exit (exit_status);
}

void
report (const status &failure)
{
  /* The driver shuts down at exit, beneath any thread that is still at work.
     That is no error, and must not change the exit status.  */
  if (failure.is (cause::driver_gone) && exiting () && !this_thread_is_exiting)
    await_end_of_process ();

  /* A child must not take the lock, which a thread that it lacks may hold.  */
  std::unique_lock guard (report_lock, std::defer_lock);
  if (!in_forked_child ())
    guard.lock ();

  if (failure.is (cause::device_lost) && device_lost.exchange (true))
    return;
  if (std::optional<int> code = failure.exit_code ())
    {
      exit_status = *code;
      atexit (insist_on_exit_status);
    }
  if (!failure.exit_code () || *failure.message ())
    GOMP_PLUGIN_error ("%s", failure.message ());
  if (trace::on ())
    trace::note (make_event (-1, trace::kind::error, failure.message ()));
}

void
die ()
{
  bool first = !fatal_error.exchange (true);
  if (this_thread_is_dying || (first && exiting ()))
    exit_at_once ();
  if (first || in_forked_child ())
    {
      this_thread_is_dying = true;
      exit (exit_status);
    }

  /* Two threads must not run the exit handlers.  */
  await_end_of_process ();
  exit_at_once ();
}

void
die (const status &failure)
{
  report (failure);
  die ();
}

} // namespace gomp::plugin
