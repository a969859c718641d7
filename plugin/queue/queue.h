/* The one queue type: OpenACC queues, the standard stream, OpenMP launches and
   the copies of reverse offload all use it.  */

#ifndef GOMP_PLUGIN_QUEUE_QUEUE_H
#define GOMP_PLUGIN_QUEUE_QUEUE_H

#include "plugin/backend.h"
#include "plugin/queue/recent-launches.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace gomp::plugin
{

class overlapped_downloads;
class queue_set;
class traced_work;

/* Which of a stream's work a poll or a wait covers.  */
enum class scope
{
  /* Also what the program has put on the stream itself.  */
  all,
  /* Only what we submitted.  This uses our own events and not a stream of the
     program's, which may have been destroyed.  */
  ours
};

/* Whether the calling thread is inside a completion action.  */
bool in_completion_action ();

} // namespace gomp::plugin

/* A vendor's stream, with a ticket for each submission and actions that wait
   for tickets.

   Work goes to the stream at once.  Actions run once, in order and unlocked,
   on a thread that waits for the queue or on the queue_set's own; never on a
   driver's.  They have run before test or synchronize reports completion.  The
   first failure to complete sticks, and every later wait reports it.

   Any thread may use a queue, but only its holder submits to a leased one.
   M_LOCK is never held during a wait or an action.  */
struct goacc_asyncqueue
{
  using status = gomp::status;
  template <typename T> using result = gomp::result<T>;
  using ticket = gomp::plugin::ticket;
  using scope = gomp::plugin::scope;
  using action = std::function<void ()>;

  goacc_asyncqueue (gomp::plugin::queue_set &owner,
                    gomp::plugin::stream_kind kind,
                    std::unique_ptr<gomp::plugin::stream> native);

  gomp::plugin::queue_set &owner;
  const gomp::plugin::stream_kind kind;
  const std::unique_ptr<gomp::plugin::stream> native;

  /* The program can reach the stream.  From now on it may hold work that we
     did not submit, so only the driver can say that it is idle.  */
  void
  expose ()
  {
    m_exposed = true;
  }

  status launch (const gomp::plugin::launch_request &);

  /* SOURCE_READY promises that no unfinished work writes an upload's source,
     which may therefore be read at once.  */
  status copy (const gomp::plugin::copy_request &, bool source_ready = false);

  /* Starts a download on a leased queue, but only if a staging chunk is free
     for it.  A download that is not staged could block until the earlier work
     ends.  */
  result<bool> stage_download (const gomp::plugin::copy_request &);

  /* Makes later work wait for the present contents of FIRST.  */
  status follow (goacc_asyncqueue &first);
  status follow (gomp::plugin::stream &first);

  /* Runs WHAT once the present contents have completed.  */
  void then (action what);

  /* Records an event after the present contents, and gives a ticket for it.  */
  result<ticket> mark ();

  /* The newest ticket.  Unlike mark, this records no event, so the ticket
     passes only when some thread waits for the whole queue.  */
  ticket
  last_ticket () const
  {
    return m_submitted;
  }

  /* These test or await the work, and run no action.  */
  result<bool> poll (scope = scope::all);
  status wait (scope = scope::all);
  status wait (ticket);

  /* These do the same, and then run the actions that are due.  */
  result<bool> test ();
  status synchronize (scope = scope::all);

  /* Like wait, just after a launch of SIZE.  The driver is slow to tell of the
     end of a short kernel.  So this watches the result that the launch has
     CARRIED, or else a word that the stream writes.  */
  status await_kernel (const gomp::plugin::geometry &size,
                       std::span<gomp::plugin::carried_word> carried = {});

  /* Like wait, but answers the running kernel's calls to the host.  */
  status serve_until_idle ();

  /* Runs the actions whose events have passed, and tells if any are left.  */
  bool run_due_actions ();

  /* Keeps OUTCOME if it is the queue's first failure, and returns it.  */
  status fail (const status &outcome);

  /* Whether all that we submitted is known to be complete.  */
  bool
  passed_all () const
  {
    return m_passed >= m_submitted;
  }

  /* When the work that may be unfinished was submitted.  */
  std::optional<gomp::plugin::period> unfinished () const;

  /* The latest of the launches that may be unfinished.  */
  std::vector<gomp::plugin::launch_record> running_kernels ();

private:
  friend class gomp::plugin::overlapped_downloads;
  friend class gomp::plugin::traced_work;

  struct pending_action
  {
    ticket when;
    action what;
  };

  bool
  programs_stream () const
  {
    return m_exposed && kind == gomp::plugin::stream_kind::user;
  }
  status copy_through (void *chunk, const gomp::plugin::copy_request &);
  status submitted (status outcome,
                    const gomp::plugin::launch_request * = nullptr);
  status mark_locked ();
  ticket newest_covered () const;
  void passed (ticket);
  status poll_marks ();
  status watch (std::span<gomp::plugin::carried_word>, ticket);

  status retire ();

  std::atomic<bool> m_exposed = false;

  /* Copies to the host whose data is still in, or bound for, staging.  */
  std::atomic<unsigned> m_staged_downloads = 0;

  /* The rest is written under M_LOCK.  All work up to M_PASSED is complete, and
     no unfinished work is older than M_OLDEST.  */
  std::mutex m_lock;
  std::atomic<ticket> m_submitted = 0, m_passed = 0, m_oldest = 0, m_marked = 0;
  std::deque<pending_action> m_actions;
  status m_failure;
  gomp::plugin::recent_launches m_launches;

  /* The one thread that is running actions.  */
  std::thread::id m_retirer;
  std::condition_variable m_retired;
};

#endif
