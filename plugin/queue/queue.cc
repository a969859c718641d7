#include "plugin/queue/queue.h"

#include "base/backoff.h"
#include "plugin/device/traced-work.h"
#include "plugin/queue/queue-set.h"

#include <algorithm>
#include <cstring>

using namespace gomp;
using namespace gomp::plugin;
using namespace std::chrono_literals;

static thread_local unsigned action_depth;

bool
gomp::plugin::in_completion_action ()
{
  return action_depth > 0;
}

goacc_asyncqueue::goacc_asyncqueue (queue_set &owner, stream_kind kind,
                                    std::unique_ptr<stream> native)
    : owner (owner), kind (kind), native (std::move (native))
{
}

/* Submitting.  */

/* Gives a ticket to the work that the stream has just taken, if OUTCOME says
   that it did.  Drawing it afterwards means that any wait which starts once a
   ticket is visible covers that work.  */
status
goacc_asyncqueue::submitted (status outcome, const launch_request *launch)
{
  if (!outcome.ok ())
    return outcome;

  std::lock_guard guard (m_lock);
  ticket now = owner.tick ();
  if (passed_all ())
    m_oldest = now;
  m_submitted = now;
  if (launch)
    m_launches.add (*launch, now);

  /* A wait with scope::ours needs an event.  */
  if (programs_stream ())
    return mark_locked ();
  return {};
}

/* Whoever answers a kernel's calls to the host traces that kernel.  */
status
goacc_asyncqueue::launch (const launch_request &request)
{
  std::optional<traced_work> traced;
  if (!request.service)
    traced.emplace (*this, request);
  return submitted (native->launch (request), &request);
}

/* Only leased queues stage their copies.  On any other the program may wait
   through the driver, and would then miss a copy that ends in an action.  */
status
goacc_asyncqueue::copy (const copy_request &request, bool source_ready)
{
  const traced_work traced (*this, request);
  void *chunk = nullptr;
  if (kind == stream_kind::leased && request.way != direction::across)
    {
      bool download = request.way == direction::to_host;
      if (download
          || (m_staged_downloads == 0 && (source_ready || passed_all ())))
        chunk = owner.staging.take (request.size);

      /* Host memory is touched in queue order.  */
      if (!chunk && m_staged_downloads > 0)
        GOMP_CHECK (synchronize ());
    }
  return chunk ? copy_through (chunk, request)
               : submitted (native->copy (request));
}

result<bool>
goacc_asyncqueue::stage_download (const copy_request &request)
{
  void *chunk = owner.staging.take (request.size);
  if (!chunk)
    return false;
  const traced_work traced (*this, request);
  GOMP_CHECK (copy_through (chunk, request));
  return true;
}

status
goacc_asyncqueue::copy_through (void *chunk, const copy_request &request)
{
  bool download = request.way == direction::to_host;
  copy_request staged = request;
  staged.is_staged = true;
  if (download)
    staged.dst = chunk;
  else
    staged.src = memcpy (chunk, request.src, request.size);

  if (status outcome = submitted (native->copy (staged)); !outcome.ok ())
    {
      owner.staging.give_back (chunk);
      return outcome;
    }

  if (download)
    {
      m_staged_downloads++;
      then ([this, chunk, dst = request.dst, size = request.size] {
        memcpy (dst, chunk, size);
        owner.staging.give_back (chunk);
        m_staged_downloads--;
      });
    }
  else
    then ([this, chunk] { owner.staging.give_back (chunk); });
  return {};
}

status
goacc_asyncqueue::follow (goacc_asyncqueue &first)
{
  return &first == this ? status () : follow (*first.native);
}

status
goacc_asyncqueue::follow (stream &first)
{
  return submitted (native->follow (first));
}

status
goacc_asyncqueue::mark_locked ()
{
  if (m_marked < m_submitted && !passed_all ())
    {
      GOMP_CHECK (native->mark (m_submitted));
      m_marked = m_submitted.load ();
    }
  return {};
}

result<ticket>
goacc_asyncqueue::mark ()
{
  std::lock_guard guard (m_lock);
  if (m_exposed || m_submitted == 0)
    m_submitted = owner.tick ();
  GOMP_CHECK (mark_locked ());
  return m_submitted.load ();
}

void
goacc_asyncqueue::then (action what)
{
  /* The holder of a leased queue will wait for it.  The actions of any other
     queue need the retiring thread, since the program may never wait.  */
  bool unprompted = kind != stream_kind::leased;
  status outcome;
  {
    std::lock_guard guard (m_lock);
    if (m_exposed)
      m_submitted = owner.tick ();
    if (unprompted)
      outcome = mark_locked ();
    m_actions.push_back ({ m_submitted, std::move (what) });
  }
  if (unprompted && outcome.ok ())
    outcome = owner.retirer.start ();
  (void)fail (outcome);
}

/* Learning of progress.  */

/* The ticket that has passed if the stream is found idle after this call.  */
ticket
goacc_asyncqueue::newest_covered () const
{
  return m_exposed ? owner.tick () : m_submitted.load ();
}

void
goacc_asyncqueue::passed (ticket point)
{
  std::lock_guard guard (m_lock);
  if (point > m_passed)
    m_passed = point;
  if (point > m_oldest)
    m_oldest = point;
}

status
goacc_asyncqueue::fail (const status &outcome)
{
  if (!outcome.ok ())
    {
      std::lock_guard guard (m_lock);
      if (m_failure.ok ())
        m_failure = outcome;
    }
  return outcome;
}

status
goacc_asyncqueue::poll_marks ()
{
  if (m_passed >= m_marked)
    return {};
  result<ticket> reached = native->progress ();
  GOMP_CHECK (fail (reached));
  passed (*reached);
  return {};
}

result<bool>
goacc_asyncqueue::poll (scope covered)
{
  if (covered == scope::ours && programs_stream ())
    {
      GOMP_CHECK (poll_marks ());
      return passed_all ();
    }
  if (!m_exposed && passed_all ())
    return true;

  ticket point = newest_covered ();
  result<bool> idle = native->idle ();
  GOMP_CHECK (fail (idle));
  if (*idle)
    passed (point);
  else
    GOMP_CHECK (poll_marks ());
  return idle;
}

status
goacc_asyncqueue::wait (scope covered)
{
  if (const ticket last = m_submitted;
      covered == scope::ours && programs_stream ()
      && (m_passed >= last || m_marked >= last))
    return wait (last);
  if (!m_exposed && passed_all ())
    return {};

  ticket point = newest_covered ();
  GOMP_CHECK (fail (native->drain ()));
  passed (point);
  return {};
}

/* The program's own work may be on the standard stream, or ordered with it.  So
   that stream counts as busy from its last known idle point onwards.  */
std::optional<period>
goacc_asyncqueue::unfinished () const
{
  if (m_exposed && !programs_stream ())
    return period{ m_passed, never };
  ticket oldest = m_oldest, newest = m_submitted;
  if (m_passed >= newest)
    return std::nullopt;
  return period{ oldest, newest };
}

std::vector<launch_record>
goacc_asyncqueue::running_kernels ()
{
  std::lock_guard guard (m_lock);
  return m_launches.after (m_passed);
}

/* Waiting.  */

/* Runs the actions whose tickets have passed, after any that another thread
   has begun.  Gives the queue's failure, if it has one.  */
status
goacc_asyncqueue::retire ()
{
  std::unique_lock guard (m_lock);
  std::thread::id self = std::this_thread::get_id ();
  if (m_retirer == self)
    return m_failure;
  m_retired.wait (guard, [this] { return m_retirer == std::thread::id (); });

  m_retirer = self;
  while (m_failure.ok () && !m_actions.empty ()
         && m_actions.front ().when <= m_passed)
    {
      action what = std::move (m_actions.front ().what);
      m_actions.pop_front ();
      guard.unlock ();
      action_depth++;
      what ();
      what = nullptr;
      action_depth--;
      guard.lock ();
    }
  m_retirer = {};
  m_retired.notify_all ();
  return m_failure;
}

bool
goacc_asyncqueue::run_due_actions ()
{
  if (!poll_marks ().ok () || !retire ().ok ())
    return false;
  std::lock_guard guard (m_lock);
  return !m_actions.empty ();
}

result<bool>
goacc_asyncqueue::test ()
{
  bool idle = GOMP_TRY (poll ());
  GOMP_CHECK (retire ());
  return idle;
}

status
goacc_asyncqueue::wait (ticket point)
{
  return poll_until (owner.spin, [&] () -> result<bool> {
    if (m_passed < point)
      GOMP_CHECK (poll_marks ());
    return m_passed >= point;
  });
}

/* Waits for WORDS, whose arrival shows that POINT has passed.  After a moment
   the driver is asked instead, since a kernel that has failed sends none.  */
status
goacc_asyncqueue::watch (std::span<carried_word> words, ticket point)
{
  const backoff since_launch (true);
  auto arrives = [&] (carried_word &each) {
    while (!std::atomic_ref (each.has_arrived).load (std::memory_order_acquire))
      if (since_launch.quiet () > 200us)
        return false;
    return true;
  };
  if (std::ranges::all_of (words, arrives))
    native->note_arrival (point);
  else
    GOMP_CHECK (fail (native->drain ()));
  passed (point);
  return {};
}

/* Other threads may have put later work on a queue that is not leased.  So a
   result does not tell how far such a queue has come.  */
status
goacc_asyncqueue::await_kernel (const geometry &size,
                                std::span<carried_word> carried)
{
  const ticket point = newest_covered ();
  if (owner.spin && !carried.empty () && kind == stream_kind::leased)
    return watch (carried, point);

  if (!owner.spin || !size.may_signal)
    return wait ();
  if (kind == stream_kind::standard)
    owner.staging.prepare ();
  void *chunk = owner.staging.take (sizeof (carried_word));
  if (!chunk)
    return wait ();
  carried_word &end = *new (chunk) carried_word{};
  GOMP_CHECK (native->signal (end) ? watch ({ &end, 1 }, point) : wait ());
  owner.staging.give_back (chunk);
  return {};
}

/* Asking the driver takes as long as a whole call to the host, so while calls
   keep coming we ask it only now and then.  */
status
goacc_asyncqueue::serve_until_idle ()
{
  constexpr auto next_call_likely = 10us, longest_between_questions = 200us;

  backoff pace (owner.spin), since_question (true);
  for (bool called = false;;)
    {
      bool served = GOMP_TRY (native->serve ());
      if (served)
        {
          called = true;
          pace.restart ();
        }
      if (!called || pace.quiet () > next_call_likely
          || since_question.quiet () > longest_between_questions)
        {
          if (GOMP_TRY (poll ()))
            return {};
          since_question.restart ();
        }
      if (!served)
        pace.pause ();
    }
}

status
goacc_asyncqueue::synchronize (scope covered)
{
  if (covered == scope::all || !passed_all ())
    GOMP_CHECK (wait (covered));
  return retire ();
}
