#include "plugin/queue/overlapped-downloads.h"

#include "base/backoff.h"
#include "plugin/device/traced-work.h"
#include "plugin/queue/streaming-copy.h"

namespace gomp::plugin
{

overlapped_downloads::~overlapped_downloads ()
{
  for (const buffer &each : m_buffers)
    (void)m_queues.native.release_pinned (each.bytes);
}

bool
overlapped_downloads::is_in_pipeline (const goacc_asyncqueue &queue,
                                      direction way)
{
  std::lock_guard guard (m_lock);
  const bool follows_upload
      = std::exchange (m_uploaded_since, way == direction::to_device);
  if (way != direction::to_host)
    return false;
  const goacc_asyncqueue *last = std::exchange (m_last_queue, &queue);
  return follows_upload && last && last != &queue;
}

/* Gives null if no buffer is free, and none is worth adding.  Pinning may wait
   for running kernels, so none must be waiting for the host.  */
overlapped_downloads::buffer *
overlapped_downloads::take (range target)
{
  constexpr unsigned worth_a_buffer = 8;
  constexpr size_t most_pinned = 128 << 20;

  std::lock_guard guard (m_lock);
  auto found = std::ranges::find_if (m_buffers, [&] (const buffer &each) {
    return !each.busy && each.capacity >= target.size ();
  });
  if (found == m_buffers.end ())
    {
      const size_t capacity = align_up (target.size (), 1 << 20);
      if (++m_gone_without <= worth_a_buffer
          || m_pinned + capacity > most_pinned)
        return nullptr;
      m_gone_without = 0;
      const std::unique_lock no_callers = m_callers.exclude ();
      result<void *> bytes
          = no_callers ? m_queues.native.allocate_pinned (capacity) : nullptr;
      if (!bytes.ok () || !*bytes)
        return nullptr;
      m_pinned += capacity;
      found = m_buffers.emplace (found, *this, static_cast<char *> (*bytes),
                                 capacity);
    }
  found->target = target;
  found->busy = true;
  return &*found;
}

/* This is on the driver's thread.    */
void
overlapped_downloads::deliver (void *data)
{
  static constexpr size_t part = 256 << 10;
  buffer &full = *static_cast<buffer *> (data);
  struct counts
  {
    std::atomic<size_t> taken = 0, done = 0;
  };
  const auto bytes = std::make_shared<counts> ();
  auto work = [bytes, target = full.target, source = full.bytes] (size_t) {
    for (size_t offset;
         (offset = bytes->taken.fetch_add (part)) < target.size ();
         bytes->done += part)
      copy_past_caches (as_pointer (target.start + offset), source + offset,
                        std::min (part, target.size () - offset));
    return true;
  };

  full.owner.m_helpers.wake (work, share_of (full.owner.m_threads) - 1);
  work (0);
  for (backoff pace (true); bytes->done < full.target.size ();)
    pace.pause ();
  full.busy = false;
}

/* The program may be capturing a graph on a stream that it can see.  */
result<bool>
overlapped_downloads::start (goacc_asyncqueue &queue,
                             const copy_request &request)
{
  if (m_threads < 2 || queue.programs_stream ()
      || !is_in_pipeline (queue, request.way)
      || !GOMP_TRY (m_queues.native.needs_staging (request, queue.kind)))
    return false;
  buffer *between = take (range::of (as_address (request.dst), request.size));
  if (!between)
    return false;

  copy_request staged = request;
  staged.dst = between->bytes;
  const traced_work traced (queue, request);
  status outcome = queue.native->copy (staged);
  if (outcome.ok ())
    outcome = queue.native->call_on_host (deliver, between);
  /* A buffer that failed may still be written, so it is not used again.  */
  if (!outcome.ok ())
    {
      std::lock_guard guard (m_lock);
      between->target = {};
    }
  GOMP_CHECK (queue.submitted (outcome));
  return true;
}

bool
overlapped_downloads::any ()
{
  std::lock_guard guard (m_lock);
  return std::ranges::any_of (
      m_buffers, [] (const buffer &each) { return each.busy.load (); });
}

/* After a failure the driver never calls us, and the poll says so.  */
status
overlapped_downloads::await (const void *host, size_t size)
{
  if (m_pinned == 0)
    return {};
  const range wanted = range::of (as_address (host), size);
  return poll_until (m_queues.spin, [&] () -> result<bool> {
    std::unique_lock guard (m_lock);
    if (std::ranges::none_of (m_buffers, [&] (const buffer &each) {
          return each.busy && each.target.overlaps (wanted);
        }))
      return true;
    guard.unlock ();
    GOMP_CHECK (m_queues.poll ());
    return false;
  });
}

} // namespace gomp::plugin
