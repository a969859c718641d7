/* libgomp-trace: takes the events of the plugins and of libgomp-target to the
   trace on standard error, the summary and the timeline.  */

#include "libgomp-trace.h"

#include "base/launchers.h"
#include "base/settings.h"
#include "trace/debug-info.h"
#include "trace/ranges.h"
#include "trace/source.h"
#include "trace/summary.h"
#include "trace/termination.h"
#include "trace/timeline.h"
#include "trace/words.h"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <pthread.h>
#include <unistd.h>

namespace gomp::trace
{
namespace
{

/* LOCK guards all that changes after start.  It is taken under any lock of the
   runtime's, and only that of source.cc is taken under it.  */
struct session
{
  status start ();
  unsigned queue_number (const event &);
  void print_line (const event &);

  bool prints_lines = false, has_summed_up = false;
  std::string prefix = "gomp", process = program_invocation_short_name;
  const instant started = now ();
  const ranges markers;

  std::mutex lock;
  std::optional<summary> totals;
  std::optional<timeline> file;
  /* For each device.  */
  std::map<std::pair<int, int>, std::map<const void *, unsigned>> queues;
};

status
session::start ()
{
  const settings config = GOMP_TRY (read_settings (""));
  std::string path = profile_file ();
  if (std::optional<unsigned> rank = job_rank ())
    {
      prefix += format ("[%u]", *rank);
      process += format (", rank %u", *rank);
      path = path.empty () ? path : numbered_path (path, *rank);
    }
  prints_lines = config.trace;
  if (config.profile)
    totals.emplace ();
  return path.empty () ? status () : file.emplace ().open (path, process);
}

/* The queue for synchronous work is 0, and others count up as they are seen. */
unsigned
session::queue_number (const event &what)
{
  if (!what.queue)
    return 0;
  auto &numbers = queues[{ what.type, what.ord }];
  return numbers.try_emplace (what.queue, numbers.size () + 1).first->second;
}

void
session::print_line (const event &what)
{
  const instant micros = (now () - started) / 1000;
  std::string line = format ("%s: %ld.%06ld %s %s", prefix.c_str (),
                             micros / 1000000, micros % 1000000,
                             device_of (what).c_str (), name_of (what.what));
  if (*what.text)
    line += " " + subject_of (what);
  for (const auto &[name, value] : details_of (what))
    line += format (" %s=%s", name, value.c_str ());
  if (is_queued (what.what))
    line += format (" queue=%u", queue_number (what));
  if (what.caller)
    line += " at " + source_of_call (what.caller);
  fputs ((line + "\n").c_str (), stderr);
}

/* Never freed.  Null in a forked child, which leaves its parent's file alone.
 */
constinit std::atomic<session *> the_session;

struct thread_state
{
  call current;
  /* Since when it has been in that call without a break.  */
  instant since = 0;
  bool counted = false;
};
constinit thread_local thread_state this_thread;

/* Calls BODY with the session, locked.  A trace must not change what the
   program does, so it keeps errno, and drops an event for which there is no
   memory.  */
void
with_session (auto body)
{
  session *present = the_session;
  if (!present)
    return;
  const int error = errno;
  delays_farewell = true;
  try
    {
      std::lock_guard guard (present->lock);
      body (*present);
    }
  catch (const std::bad_alloc &)
    {
      errno = ENOMEM;
    }
  delays_farewell = false;
  errno = error;
}

/* The summary is printed once, and without the lock of stderr, which a thread
   that a signal has stopped may hold.  */
void
write_results ()
{
  with_session ([] (session &all) {
    if (all.file)
      all.file->flush ();
    if (all.totals && !std::exchange (all.has_summed_up, true))
      dprintf (STDERR_FILENO, "%s", all.totals->text (all.process).c_str ());
  });
}

const char *
start_session ()
{
  load_libdw ();
  static const status *const outcome = [] {
    auto *made = new session;
    auto *started = new status (made->start ());
    pthread_atfork (nullptr, nullptr, [] { the_session = nullptr; });
    if (started->ok () && made->totals)
      before_termination (write_results);
    if (started->ok ())
      the_session = made;
    else
      delete made;
    return started;
  }();
  return outcome->ok () ? nullptr : outcome->message ();
}

bool
session_wants_times ()
{
  const session *present = the_session;
  return present && (present->totals || present->file);
}

/* Ends the thread's present stretch of work, and starts one for NEXT.  Writing
   between the two keeps the file's cost out of the profile.  */
void
switch_call (call next, bool is_new)
{
  thread_state &self = this_thread;
  if (self.current.name && session_wants_times ())
    with_session ([&, when = interval{ self.since, now () }] (session &all) {
      if (all.totals)
        all.totals->add_call (when, !self.counted);
      if (all.file)
        {
          all.file->add (self.current, when);
          all.file->flush ();
        }
    });
  if (const session *present = the_session; present && present->markers)
    {
      if (self.current.name)
        present->markers.pop ();
      if (next.name)
        present->markers.push (
            format ("%s %s", next.name, source_of_call (next.caller).c_str ()));
    }
  self.current = next;
  self.counted = !is_new;
  self.since = now ();
}

/* What enter gives for a call that it has ignored.  */
constexpr char ignored_call[] = "ignored";

call
enter_call (call next)
{
  const call before = this_thread.current;
  if (next.name && !next.caller)
    {
      if (before.name)
        return { ignored_call };
      next.caller = find_caller ();
    }
  switch_call (next, true);
  return before;
}

void
leave_call (call before)
{
  if (before.name != ignored_call)
    switch_call (before, false);
}

void
announce_event (event &what)
{
  const call &current = this_thread.current;
  what.caller = current.name ? current.caller : find_caller ();
  with_session ([&] (session &all) {
    if (what.what != kind::error && all.prints_lines)
      all.print_line (what);
    if (what.what == kind::error && all.file)
      {
        const instant moment = now ();
        all.file->add (what, 0, { moment, moment });
        all.file->flush ();
      }
  });
}

void
complete_event (const event &what, interval when)
{
  with_session ([&] (session &all) {
    if (all.totals)
      all.totals->add (what, when);
    if (all.file)
      {
        all.file->add (what, all.queue_number (what), when);
        if (!this_thread.current.name)
          all.file->flush ();
      }
  });
}

void
locate_code (const void *code, char *text, size_t size)
try
  {
    load_libdw ();
    snprintf (text, size, "%s", source_of (code).c_str ());
  }
catch (const std::bad_alloc &)
  {
    snprintf (text, size, "%p", code);
  }

void
identify_memory (const void *address, size_t size, identity &found)
try
  {
    load_libdw ();
    found = identity_of (range::of (as_address (address), size));
  }
catch (const std::bad_alloc &)
  {
    found = {};
  }

/* This runs after the exit handlers, which finish the devices' work.  */
[[gnu::destructor]] void
finish_session ()
{
  switch_call ({}, false);
  /* Otherwise the program's last words would follow the summary.  */
  for (FILE *stream : { stdout, stderr })
    if (session_wants_times () && ftrylockfile (stream) == 0)
      {
        fflush (stream);
        funlockfile (stream);
      }
  write_results ();
}

} // namespace

extern "C" constinit const recorder GOMP_TRACE_recorder_1
    = { .start = start_session,
        .wants_times = session_wants_times,
        .enter = enter_call,
        .leave = leave_call,
        .announce = announce_event,
        .complete = complete_event,
        .locate = locate_code,
        .identify = identify_memory };

} // namespace gomp::trace
