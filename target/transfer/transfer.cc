#include "target/transfer/transfer.h"
#include "target/map/blocks.h"
#include "target/transfer/async-queue.h"

namespace gomp::target
{

static constexpr size_t large_upload = 2 << 20;

status
upload_directly (data_environment &env, const gomp_offload_copy &c)
{
  return env.calls.host2dev (env.ord, c.dst, c.src, c.size)
             ? status ()
             : copy_failure (c, "host", "dev");
}

status
upload_ahead (data_environment &env, const gomp_offload_copy &c)
{
  return env.calls.upload_ahead (env.ord, c) ? status ()
                                             : copy_failure (c, "host", "dev");
}

status
download_directly (data_environment &env, const gomp_offload_copy &c)
{
  return env.calls.dev2host (env.ord, c.dst, c.src, c.size)
             ? status ()
             : copy_failure (c, "dev", "host");
}

transfer::transfer (data_environment &env, route way,
                    std::pmr::memory_resource *arena)
    : uploads (arena), downloads (arena), m_env (env), m_route (way),
      m_earlier (arena), m_earlier_queues (arena), m_blocks (arena),
      m_unused (arena), m_loans (arena)
{
}

transfer::transfer (data_environment &env, async_queue *queue,
                    std::pmr::memory_resource *arena)
    : transfer (env, queue ? route::async : route::direct, arena)
{
  m_async = queue;
}

transfer::~transfer ()
{
  if (!m_closed && (m_published || !m_blocks.empty ()))
    {
      std::lock_guard guard (m_env.lock);
      close ();
    }
  for (block *storage : m_unused)
    if (m_async && storage->exposed)
      m_async->free_later (storage);
    else
      free_block (m_env, storage);
}

argument_cache &
transfer::kept_arguments () const
{
  return m_async ? m_async->arguments : m_env.arguments;
}

/* Waiters may still read M_QUEUE, and wait for their ticket on it.  */
void
transfer::return_queue ()
{
  if (m_queue)
    m_env.calls.return_queue (m_queue);
}

void
transfer::open ()
{
  m_step = ++m_env.last_step;
  if (m_env.last_return == 0)
    return;
  follow (m_env.last_return);
  if (m_env.returned_on && m_env.returned_on != m_async
      && m_env.queues[m_async] < m_env.last_return)
    {
      follow_queue (m_env.returned_on);
      m_follows_return = m_env.last_return;
    }
}

void
transfer::close ()
{
  m_closed = true;
  if (m_published)
    {
      m_env.in_flight.erase (std::ranges::lower_bound (m_env.in_flight, m_step,
                                                       {}, &transfer::m_step));
      std::erase_if (m_env.copies_back,
                     [&] (const auto &entry) { return entry.step == m_step; });
      m_env.progress.notify_all ();
    }
  for (block *storage : m_blocks)
    if (--storage->users == 0)
      m_unused.push_back (storage);
}

transfer *
transfer::find_in_flight (serial step) const
{
  auto found
      = std::ranges::lower_bound (m_env.in_flight, step, {}, &transfer::m_step);
  return found != m_env.in_flight.end () && (*found)->m_step == step ? *found
                                                                     : nullptr;
}

void
transfer::follow (serial step)
{
  if (step == m_step || (!m_earlier.empty () && m_earlier.back () == step))
    return;
  if (const transfer *other = find_in_flight (step))
    {
      m_earlier.push_back (step);
      follow_queue (other->m_async);
    }
}

void
transfer::follow_queue (async_queue *other)
{
  if (other && other != m_async
      && std::ranges::count (m_earlier_queues, other) == 0)
    m_earlier_queues.push_back (other);
}

void
transfer::publish ()
{
  if (!std::exchange (m_published, true))
    m_env.in_flight.push_back (this);
}

void
transfer::keep (block *storage)
{
  m_blocks.push_back (storage);
}

void
transfer::hold (block *storage)
{
  if (storage && (m_blocks.empty () || m_blocks.back () != storage))
    {
      storage->users++;
      keep (storage);
    }
}

void
transfer::read (const mapping &found)
{
  follow (found.written);
  block *const storage = found.storage;
  if (!storage || storage->queue == m_async)
    return;

  /* The block is private no more: the next region to take it would not be
     ordered behind this step's queue.  */
  storage->exposed = true;
  /* Other threads' constructs can keep a mapping after the asynchronous region
     that made it has returned, with its upload still queued.  */
  follow_queue (storage->queue);
}

void
transfer::write (mapping &found)
{
  read (found);
  found.written = m_step;
  found.sent_unasked = false;
  hold (found.storage);
  publish ();
}

void
transfer::read_pointers (const mapping &holder)
{
  if (m_async)
    m_env.table.pointer_readers[holder.host.start].insert (m_async);
}

void
transfer::follow_readers (const mapping &holder)
{
  if (auto readers = m_env.table.pointer_readers.extract (holder.host.start))
    for (async_queue *each : readers.mapped ())
      follow_queue (each);
}

void
transfer::write_pointer (uintptr_t host)
{
  if (m_async)
    m_env.table.pointer_writers[host] = { m_async };
  else
    m_env.table.pointer_writers.erase (host);
}

void
transfer::follow_writer (uintptr_t host)
{
  const auto found = m_env.table.pointer_writers.find (host);
  if (found == m_env.table.pointer_writers.end ()
      || std::ranges::count (found->second, m_async)
      || !m_env.table.has_noted_pointer (host))
    return;
  follow_queue (found->second.front ());
  found->second.push_back (m_async);
}

uintptr_t
transfer::reveal (const mapping &found, uintptr_t host)
{
  read (found);
  if (found.storage)
    found.storage->exposed = true;

  /* A download ends after the earlier uploads.  If it fails, the plugin has
     said so, and the next call will fail too.  */
  m_env.may_know_addresses = true;
  if (char unused; m_env.has_unlanded_update && !found.host.empty ())
    m_env.has_unlanded_update = !m_env.calls.dev2host (
        m_env.ord, &unused, as_pointer (found.device), 1);
  return found.to_device (host);
}

void
transfer::await_copy_back (range host)
{
  for (const data_environment::copy_back &entry : m_env.copies_back)
    if (entry.step != m_step && entry.host.overlaps (host))
      {
        follow (entry.step);
        m_host_pending = true;
      }
}

void
transfer::note_copy_back (range host)
{
  m_env.copies_back.push_back ({ host, m_step });
  publish ();
}

/* A copy must not be reordered with the setting of a pointer in the same data,
   so it counts as a write.  Deferred copies are the exception.  The program
   orders them itself, and copies of different parts of one array should
   overlap.  Only a loan must follow them.  */
void
transfer::copy_with (mapping &found)
{
  if (m_route != route::queued && m_route != route::async)
    return write (found);
  read (found);
  hold (found.storage);
  if (found.may_be_lent || m_env.has_writable_duplicates)
    publish ();
}

void
transfer::upload (mapping &found, range host)
{
  copy_with (found);
  m_env.table.for_each_unattached (host, [&] (range part) {
    m_env.table.forget_pointers (part);
    uploads.add (range::of (found.to_device (part.start), part.size ()),
                 part.start);
  });
}

void
transfer::download (mapping &found, range host, bool whole)
{
  copy_with (found);
  const void *allocation = found.storage;
  auto add = [&] (range part) {
    downloads.add (range::of (found.to_device (part.start), part.size ()),
                   part.start, allocation ? allocation : &found);
  };
  if (whole)
    add (host);
  else
    m_env.table.for_each_unattached (host, add);
}

void
transfer::lend (mapping &found, range host, uintptr_t copy)
{
  read (found);
  hold (found.storage);
  m_loans.push_back ({ host, found.to_device (host.start), copy });
  m_env.on_loan.push_back (host);
  found.may_be_lent = true;
  if (m_loans.size () > 1)
    return;
  for (const transfer *each : m_env.in_flight)
    follow (each->m_step);
  for (const auto &[each, followed] : m_env.queues)
    follow_queue (each);
}

void
transfer::take_back (const transfer &entering)
{
  m_taking_back = true;
  for (const loan &each : entering.m_loans)
    m_env.on_loan.erase (std::ranges::find (m_env.on_loan, each.host));
  for (const loan &each : entering.m_loans)
    if (mapping *found = m_env.table.find (each.host);
        found && found->host.contains (each.host)
        && found->to_device (each.host.start) == each.home)
      {
        write (*found);
        m_loans.push_back (each);
      }
  if (m_loans.empty ())
    return;
  for (block *storage : entering.m_blocks)
    hold (storage);
  m_env.last_return = m_step;
  m_env.returned_on = m_async;
}

status
transfer::move_loans ()
{
  for (const loan &each : m_loans)
    {
      const gomp_offload_copy move
          = { as_pointer (m_taking_back ? each.home : each.copy),
              as_pointer (m_taking_back ? each.copy : each.home),
              each.host.size () };
      if (!m_env.calls.copy_across (m_env.ord, m_env.ord, move,
                                    m_async ? m_async->handle : m_queue))
        return copy_failure (move, "dev", "dev");
    }
  return {};
}

void
transfer::offer ()
{
  m_deferred = true;
  if (!m_host_pending)
    {
      uploads.prepare_uploads (m_env.settings.target_merge, true);
      m_prepared = true;
    }
  if (m_published)
    {
      std::lock_guard guard (m_env.lock);
      m_offered = true;
      m_state = state::offered;
      m_env.progress.notify_all ();
    }
}

status
transfer::await (serial step)
{
  std::unique_lock guard (m_env.lock);
  while (transfer *other = find_in_flight (step))
    switch (other->m_state)
      {
      case state::busy:
        m_env.progress.wait (guard);
        break;
      case state::offered:
        other->m_state = state::busy;
        guard.unlock ();
        GOMP_CHECK (other->copy_and_notify ());
        guard.lock ();
        break;
      case state::sent:
        {
          goacc_asyncqueue *queue = other->m_queue;
          const uint64_t ticket = other->m_ticket;
          guard.unlock ();
          return !ticket || m_env.calls.wait (queue, ticket)
                     ? status{}
                     : reported_failure ();
        }
      }
  return {};
}

status
transfer::await_earlier ()
{
  for (serial step : m_earlier)
    GOMP_CHECK (await (step));
  for (async_queue *other : m_earlier_queues)
    if (!(m_async ? m_env.calls.openacc_async_serialize (other->handle,
                                                         m_async->handle)
                  : other->wait ()))
      return reported_failure ();
  if (m_follows_return)
    {
      std::lock_guard guard (m_env.lock);
      m_env.queues[m_async] = m_follows_return;
    }
  return {};
}

status
copy_failure (const gomp_offload_copy &copy, const char *from, const char *to)
{
  return failure ("Copying of %s object [%p..%p) to %s object [%p..%p) failed",
                  from, copy.src,
                  as_pointer (as_address (copy.src) + copy.size), to, copy.dst,
                  as_pointer (as_address (copy.dst) + copy.size));
}

status
transfer::copy ()
{
  GOMP_CHECK (await_earlier ());
  if (m_taking_back)
    GOMP_CHECK (move_loans ());
  if (is_observed)
    return copy_observed ();
  if (m_async)
    {
      GOMP_CHECK (m_async->send (uploads, downloads));
      return m_taking_back ? status () : move_loans ();
    }

  const bool lending = !m_taking_back && !m_loans.empty ();
  if (uploads.empty () && downloads.empty () && !lending)
    return {};
  if (!m_prepared)
    uploads.prepare_uploads (m_env.settings.target_merge, false);
  downloads.prepare_downloads (m_env.settings.target_merge, false);

  const plugin_calls &calls = m_env.calls;
  const int ord = m_env.ord;
  if (m_route != route::direct)
    {
      m_queue = calls.lease_queue (ord);
      if (!m_queue)
        return reported_failure ();
    }

  /* A caller that is going to wait anyway gains nothing by queueing a large
     upload, and the plugin can move it faster by itself.  */
  const bool queued
      = m_route == route::queued || (m_queue && m_env.settings.target_defer);
  for (const gomp_offload_copy &c : uploads.copies ())
    if (!queued || (!m_deferred && c.size > large_upload))
      GOMP_CHECK (m_precedes_launch || &c != &uploads.copies ().back ()
                      ? upload_ahead (m_env, c)
                      : upload_directly (m_env, c));
    else if (!calls.upload (m_queue, c))
      return copy_failure (c, "host", "dev");
  if (lending)
    GOMP_CHECK (move_loans ());
  for (const gomp_offload_copy &c : downloads.copies ())
    if (!queued)
      GOMP_CHECK (download_directly (m_env, c));
    else if (!calls.download (m_queue, c))
      return copy_failure (c, "dev", "host");

  if (m_route == route::queued)
    {
      if (!calls.openacc_async_synchronize (m_queue))
        return reported_failure ();
      return_queue ();
    }
  else if (queued && m_published)
    {
      m_ticket = calls.mark (m_queue);
      if (!m_ticket)
        return reported_failure ();
    }
  downloads.deliver ();
  return {};
}

status
transfer::copy_and_notify ()
{
  GOMP_CHECK (copy ());
  if (m_published)
    {
      std::lock_guard guard (m_env.lock);
      m_state = state::sent;
      m_env.progress.notify_all ();
    }
  return {};
}

status
transfer::send ()
{
  if (m_offered)
    {
      std::unique_lock guard (m_env.lock);
      m_env.progress.wait (guard, [&] { return m_state != state::busy; });
      if (m_state == state::sent)
        return {};
      m_state = state::busy;
    }
  return copy_and_notify ();
}

} // namespace gomp::target
