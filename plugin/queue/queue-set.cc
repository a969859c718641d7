#include "plugin/queue/queue-set.h"

#include <algorithm>

namespace gomp::plugin
{

queue_set::queue_set (int ord, native_device &device, const settings &config)
    : ord (ord), native (device), spin (config.spin),
      staging (device, config.staging)
{
}

status
queue_set::start ()
{
  standard = GOMP_TRY (make (stream_kind::standard, stream_kind::standard));
  if (native.shares_standard_stream ())
    {
      standard->expose ();
      m_alias = GOMP_TRY (make (stream_kind::leased, stream_kind::standard));
      m_alias_free = true;
    }
  return {};
}

result<goacc_asyncqueue *>
queue_set::make (stream_kind kind, stream_kind of_stream)
{
  auto queue = std::make_shared<goacc_asyncqueue> (
      *this, kind, GOMP_TRY (native.make_stream (of_stream)));
  std::lock_guard guard (m_lock);
  m_queues.push_back (queue);
  return queue.get ();
}

queue_set::queue_list
queue_set::all ()
{
  std::lock_guard guard (m_lock);
  return m_queues;
}

result<goacc_asyncqueue *>
queue_set::make_user_queue ()
{
  return make (stream_kind::user, stream_kind::user);
}

status
queue_set::destroy_user_queue (goacc_asyncqueue &queue)
{
  GOMP_CHECK (queue.synchronize (scope::ours));

  /* Destroyed once the lock is free again.  */
  std::shared_ptr<goacc_asyncqueue> last_owner;
  std::lock_guard guard (m_lock);
  auto place
      = std::ranges::find (m_queues, &queue, &queue_list::value_type::get);
  last_owner = std::move (*place);
  m_queues.erase (place);
  return {};
}

result<queue_set::lease>
queue_set::lend ()
{
  {
    std::lock_guard guard (m_lock);
    if (!m_to_lend.empty ())
      {
        lease queue (m_to_lend.back ());
        m_to_lend.pop_back ();
        return queue;
      }
  }
  return lease (GOMP_TRY (make (stream_kind::leased, stream_kind::leased)));
}

result<queue_set::lease>
queue_set::lend_alias ()
{
  if (m_alias_free.exchange (false))
    return lease (m_alias);
  return lend ();
}

void
queue_set::give_back::operator() (goacc_asyncqueue *queue) const
{
  /* A queue that a failure has left busy is not lent again.  */
  if (!queue->passed_all ())
    return;
  queue_set &set = queue->owner;
  if (queue == set.m_alias)
    {
      set.m_alias_free = true;
      return;
    }
  std::lock_guard guard (set.m_lock);
  set.m_to_lend.push_back (queue);
}

status
queue_set::check_standard ()
{
  const uint64_t noted = m_standard_work;
  if (GOMP_TRY (standard->poll ()))
    m_standard_ended = noted;
  else
    note_standard_work ();
  return {};
}

result<bool>
queue_set::standard_is_idle ()
{
  if (on_own_thread () && native.shares_standard_stream ())
    if (const ticket now = tick (); m_standard_ended == m_standard_work)
      {
        m_none_of_ours_before = now;
        return true;
      }
  return standard->poll ();
}

status
queue_set::order_after_standard (goacc_asyncqueue &queue)
{
  if (is_on_standard_stream (queue) || GOMP_TRY (standard_is_idle ()))
    return {};
  return queue.follow (*standard);
}

std::vector<period>
queue_set::unfinished (scope covered)
{
  std::vector<period> periods;
  std::lock_guard guard (m_lock);
  periods.reserve (m_queues.size () + 1);
  periods.push_back ({ tick (), never });
  for (const auto &queue : m_queues)
    if (std::optional<period> busy = queue->unfinished ())
      {
        if (queue.get () == standard && covered == scope::ours)
          busy->from = std::max (busy->from, m_none_of_ours_before.load ());
        periods.push_back (*busy);
      }
  return periods;
}

/* A leased queue is left out, as its holder is already watching it.  */
result<bool>
queue_set::poll ()
{
  bool quiet = GOMP_TRY (standard_is_idle ());
  for (const auto &queue : all ())
    {
      if (queue->kind == stream_kind::user)
        GOMP_CHECK (queue->poll (scope::ours));
      quiet = quiet && queue->passed_all ();
    }
  return quiet;
}

bool
queue_set::passed_all ()
{
  return std::ranges::all_of (all (), &goacc_asyncqueue::passed_all);
}

status
queue_set::wait ()
{
  for (const auto &queue : all ())
    GOMP_CHECK (queue->wait (scope::ours));
  return {};
}

status
queue_set::synchronize ()
{
  for (const auto &queue : all ())
    if (queue->kind != stream_kind::leased)
      GOMP_CHECK (queue->synchronize (scope::ours));
  return {};
}

std::vector<launch_record>
queue_set::running_kernels ()
{
  std::vector<launch_record> launches;
  for (const auto &queue : all ())
    std::ranges::copy (queue->running_kernels (), back_inserter (launches));
  return launches;
}

bool
queue_set::run_due_actions ()
{
  /* If this fails so will the queues, which keep the failure.  */
  if (!std::exchange (m_retirer_bound, true))
    (void)native.bind ();

  bool more = false;
  for (const auto &queue : all ())
    if (queue->kind != stream_kind::leased && !native.was_reset ())
      more |= queue->run_due_actions ();
  return more;
}

} // namespace gomp::plugin
