#include "target/tasks/job.h"
#include "base/backoff.h"
#include "target/device/runtime.h"
#include "target/errors.h"
#include "target/tasks/team.h"

namespace gomp::target
{
namespace
{

/* With more unfinished jobs than this, a device's next ones take no memory
   until the progress thread gets to them.  */
constexpr size_t most_started_early = 64;

/* The jobs that exist, and the bytes of the program's values that they keep. */
constinit std::atomic<size_t> live_jobs, kept_bytes;

/* The jobs that have been launched, until their successors have been too.  */
constinit std::atomic<size_t> jobs_under_way;
constinit std::atomic<bool> end_has_begun;

} // namespace

job::job (device &where, size_t data_bytes)
    : m_device (where), m_data_bytes (data_bytes)
{
  live_jobs++;
  m_device.env.jobs++;
  kept_bytes += data_bytes;
}

job::~job ()
{
  live_jobs--;
  m_device.env.jobs--;
  kept_bytes -= m_data_bytes;
}

bool
job::would_start_late () const
{
  return !m_urgent && m_device.unfinished_jobs >= most_started_early;
}

void
job::adopt (void *token, callback done)
{
  m_token = token;
  m_done = done;
  m_device.unfinished_jobs++;
  jobs_under_way++;
}

void
job::in_callers_context (const std::function<void ()> &body) const
{
  const program_call call ("deferred work", m_caller);
  without_exceptions (body);
}

/* Gives false if the job is complete, and gone.  */
bool
job::begin ()
{
  bool more = false;
  if (!exiting ())
    in_callers_context ([&] { more = start (); });
  if (!more)
    complete ();
  return more;
}

void
job::post (void (*function) (void *))
{
  device &dev = m_device;
  if (!dev.env.calls.post (dev.env.ord, function, this))
    dev.fail (reported_failure ());
}

void
job::launch (void *token, callback done)
{
  if (would_start_late ())
    return launch_later (token, done);
  adopt (token, done);
  if (begin ())
    post ([] (void *data) {
      job &self = *static_cast<job *> (data);
      self.in_callers_context ([&] { self.resume (); });
    });
}

void
job::launch_later (void *token, callback done)
{
  adopt (token, done);
  post (run_posted);
}

void
job::run_posted (void *data)
{
  job &self = *static_cast<job *> (data);
  bool later = false;
  if (!exiting ())
    self.in_callers_context ([&] {
      later = self.is_put_off (std::exchange (self.m_has_asked, true),
                               [&self] { self.post (run_posted); });
    });
  if (!later && self.begin ())
    self.in_callers_context ([&] { self.resume (); });
}

void
job::complete ()
{
  void *token = m_token;
  const callback done = m_done;
  m_device.unfinished_jobs--;
  /* At exit the job may have been cut short, and other transfers may still
     refer to its own.  */
  if (!exiting ())
    delete this;
  done (token);
  jobs_under_way--;
}

/* Once the exit handlers have begun, only a thread that is still running has
   jobs, and their variables may have been destroyed.  */
range
job::dead_memory () const
{
  if (exiting ())
    return { 0, UINTPTR_MAX };
  return m_frames_gone && *m_frames_gone ? m_frames : range{};
}

size_t
count_jobs ()
{
  return live_jobs;
}

bool
backlog_is_full ()
{
  constexpr size_t most_kept_bytes = 16 << 20;
  return live_jobs > most_pending_jobs || kept_bytes > most_kept_bytes;
}

/* The end of the program.  */

bool
takes_no_more_jobs ()
{
  return end_has_begun;
}

bool
jobs_can_end ()
{
  return !in_forked_child () && !dying ();
}

/* Gives false if they may never end.  A plugin keeps its own record of a fatal
   error.  */
static bool
await_jobs_under_way ()
{
  auto is_dying = [] (const device *each) { return each->env.calls.dying (); };
  for (backoff pace (false); jobs_under_way > 0; pace.pause ())
    if (!jobs_can_end () || std::ranges::any_of (devices (), is_dying))
      return false;
  return jobs_can_end ();
}

/* A thread that exits from within the runtime, as from an ancestor region or a
   signal handler, may be holding up the jobs.  In a team, only a wait in
   libgomp starts those that follow the program's tasks.  */
void
end_jobs ()
{
  end_has_begun = true;
  if (!exiting () && !program_call::caller () && reverse_calls_in_progress == 0
      && await_jobs_under_way ())
    team::await_all (true);
}

void
end_jobs_before_exit ()
{
  watch_for_exit ();
  std::atexit (end_jobs);
}

} // namespace gomp::target
