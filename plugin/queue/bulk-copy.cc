#include "plugin/queue/bulk-copy.h"

#include "base/backoff.h"
#include "plugin/device/traced-work.h"
#include "plugin/queue/overlapped-downloads.h"
#include "plugin/queue/streaming-copy.h"

#include <algorithm>
#include <cstring>
#include <sched.h>

namespace gomp::plugin
{

/* Each part costs the engine a few microseconds.  */
static constexpr size_t slot_size = 1 << 20;
static constexpr size_t page = 4 << 10;
/* Fewer than the most fill the bus in one direction.  */
static constexpr size_t most_threads = 16, enough_for_one_copy = 12;

static copy_request
part_of (const copy_request &whole, size_t offset, size_t most)
{
  return { whole.way, static_cast<char *> (whole.dst) + offset,
           static_cast<const char *> (whole.src) + offset,
           std::min (most, whole.size - offset) };
}

/* The engine is idle until the first part of an upload has been filled, and
   while the last of a download is emptied.  So the parts shrink towards that
   end, by a step for each of the THREADS.  */
static std::vector<copy_request>
parts_of (const copy_request &whole, size_t threads)
{
  const bool upload = whole.way == direction::to_device;
  std::vector<copy_request> parts;
  for (size_t done = 0; done < whole.size; done += parts.back ().size)
    {
      const size_t step = std::min (parts.size () + 1, threads);
      const size_t size = std::min (slot_size * step / threads / page * page,
                                    whole.size - done);
      parts.push_back (
          part_of (whole, upload ? done : whole.size - done - size, size));
    }
  if (!upload)
    std::ranges::reverse (parts);
  return parts;
}

/* In a pipeline the engine has other work, and the THREADS should end together.
 */
static std::vector<copy_request>
equal_parts_of (const copy_request &whole, size_t threads)
{
  const size_t count = ((whole.size - 1) / (threads * slot_size) + 1) * threads;
  const size_t size = align_up ((whole.size - 1) / count + 1, page);
  std::vector<copy_request> parts;
  for (size_t done = 0; done < whole.size; done += size)
    parts.push_back (part_of (whole, done, size));
  return parts;
}

/* The stream that the threads share.  Only the holder of M_LOCK calls the
   driver, so that threads which are waiting do not get in the way of one that
   has work for it.  */
class bulk_copier::shared_stream
{
public:
  shared_stream (std::unique_ptr<stream> native, bool spin)
      : m_stream (std::move (native)), m_spin (spin)
  {
  }

  result<ticket>
  send (const copy_request &request)
  {
    m_senders++;
    std::unique_lock guard (m_lock, std::defer_lock);
    for (backoff pace (m_spin); !guard.try_lock ();)
      pace.pause ();
    m_senders--;
    GOMP_CHECK (m_stream->copy (request));
    GOMP_CHECK (m_stream->mark (++m_sent));
    return m_sent;
  }

  /* No thread may be sending during these two.  */
  status
  await_all ()
  {
    return await (m_sent);
  }
  status
  precede (goacc_asyncqueue &queue)
  {
    return queue.follow (*m_stream);
  }

  status
  await (ticket point)
  {
    return poll_until (m_spin, [&] () -> result<bool> {
      if (m_landed < point && m_senders == 0)
        if (std::unique_lock guard (m_lock, std::try_to_lock); guard)
          m_landed = GOMP_TRY (m_stream->progress ());
      return m_landed >= point;
    });
  }

private:
  const std::unique_ptr<stream> m_stream;
  const bool m_spin;
  std::mutex m_lock;
  ticket m_sent = 0;
  std::atomic<ticket> m_landed = 0;
  std::atomic<unsigned> m_senders = 0;
};

/* One copy.  A helper may come to it after it is over, and then finds nothing
   left to take.  */
class bulk_copier::job
{
public:
  /* In a pipeline the memory's bandwidth is what is short, so the slots are
     filled PAST_CACHES.  */
  job (std::vector<copy_request> parts, shared_stream &on,
       std::span<slot_pair> slots, bool past_caches)
      : m_parts (std::move (parts)), m_shared_stream (on), m_slots (slots),
        m_past_caches (past_caches)
  {
  }

  /* Copies parts through the pair of slots PLACE, if this copy uses so many. */
  bool
  work (size_t place)
  {
    if (place >= m_slots.size ())
      return false;
    slot_pair &pair = m_slots[place];
    std::optional<part> behind;
    for (;;)
      {
        const size_t index = m_taken++;
        std::optional<part> ahead;
        if (index < m_parts.size ())
          {
            const size_t which = pair.uses++ % 2;
            ahead.emplace (m_parts[index], pair.bytes + which * slot_size,
                           &pair.last_use[which]);
            attempt ([&] { return start (*ahead); });
          }
        if (behind)
          {
            attempt ([&] { return finish (*behind); });
            m_done++;
          }
        if (!ahead)
          return true;
        behind = ahead;
      }
  }

  status
  outcome (bool spin)
  {
    GOMP_CHECK (poll_until (
        spin, [this] { return result<bool> (m_done == m_parts.size ()); }));
    return m_failure;
  }

private:
  struct part
  {
    copy_request request;
    char *slot;
    ticket *last_use;
  };

  void
  attempt (const auto &step)
  {
    if (!m_failed)
      if (status done = step (); !done.ok () && !m_failed.exchange (true))
        m_failure = done;
  }

  status
  start (const part &next)
  {
    copy_request staged = next.request;
    if (staged.way == direction::to_host)
      staged.dst = next.slot;
    else
      {
        GOMP_CHECK (m_shared_stream.await (*next.last_use));
        if (m_past_caches)
          copy_past_caches (next.slot, staged.src, staged.size);
        else
          memcpy (next.slot, staged.src, staged.size);
        staged.src = next.slot;
      }
    *next.last_use = GOMP_TRY (m_shared_stream.send (staged));
    return {};
  }

  status
  finish (const part &last)
  {
    if (last.request.way == direction::to_device)
      return {};
    GOMP_CHECK (m_shared_stream.await (*last.last_use));
    memcpy (last.request.dst, last.slot, last.request.size);
    return {};
  }

  const std::vector<copy_request> m_parts;
  shared_stream &m_shared_stream;
  const std::span<slot_pair> m_slots;
  const bool m_past_caches;
  std::atomic<size_t> m_taken = 0, m_done = 0;
  std::atomic<bool> m_failed = false;
  status m_failure;
};

bulk_copier::bulk_copier (native_device &device, host_callers &callers,
                          const settings &config)
    : m_device (device), m_callers (callers),
      m_most_threads (
          config.staging
              ? std::min<size_t> (config.copy_threads.value_or (most_threads),
                                  most_threads)
              : 0),
      m_most_alone (config.copy_threads.value_or (enough_for_one_copy)),
      m_spin (config.spin)
{
}

bulk_copier::~bulk_copier ()
{
  for (const slot_pair &pair : m_slots)
    (void)m_device.release_pinned (pair.bytes);
}

/* A rank of an MPI job may be bound to one core.  */
size_t
bulk_copier::threads_allowed () const
{
  cpu_set_t cpus;
  if (sched_getaffinity (0, sizeof cpus, &cpus) != 0)
    return m_most_threads;
  return std::min<size_t> (CPU_COUNT (&cpus), m_most_threads);
}

/* The driver may wait for running kernels here, so none must be waiting for the
   host.  */
status
bulk_copier::prepare (size_t threads)
{
  std::unique_lock no_callers = m_callers.exclude ();
  if (no_callers && !m_shared_stream)
    m_shared_stream = std::make_unique<shared_stream> (
        GOMP_TRY (m_device.make_stream (stream_kind::leased)), m_spin);
  while (no_callers && m_slots.size () < threads)
    m_slots.emplace_back (static_cast<char *> (
        GOMP_TRY (m_device.allocate_pinned (2 * slot_size))));
  return {};
}

result<bool>
bulk_copier::copy (goacc_asyncqueue &queue, const copy_request &request,
                   bool shares)
{
  if (request.size < smallest || request.way == direction::across
      || m_callers.any ())
    return false;
  std::unique_lock turn (m_turn, std::try_to_lock);
  size_t threads = turn ? threads_allowed () : 0;
  if (shares && threads > 2)
    threads -= overlapped_downloads::share_of (threads);
  threads = std::min ({ threads, m_most_alone, 2 * request.size / slot_size });
  if (threads < 2 || !GOMP_TRY (m_device.needs_staging (request, queue.kind)))
    return false;

  /* If pinned memory is short, fewer threads do the copy.  */
  if (m_slots.size () < threads && !m_exhausted)
    if (status prepared = prepare (threads); !prepared.ok ())
      {
        m_exhausted = true;
        GOMP_PLUGIN_debug (0, "Copying with %zu threads: %s\n", m_slots.size (),
                           prepared.message ());
      }
  threads = std::min (threads, m_slots.size ());
  if (threads < 2)
    return false;

  /* An earlier staged download reaches the host only when its action runs.  */
  if (queue.kind == stream_kind::leased)
    GOMP_CHECK (queue.synchronize ());

  const bool in_pipeline = shares && queue.kind == stream_kind::user
                           && request.way == direction::to_device;
  /* The first bytes go through QUEUE, which orders the copy after its work.  In
     a pipeline they would be behind the last upload, so an empty entry does. */
  const size_t head_size = in_pipeline ? 0 : 4 << 10;
  GOMP_CHECK (in_pipeline
                  ? queue.native->follow (*queue.native)
                  : queue.native->copy (part_of (request, 0, head_size)));
  GOMP_CHECK (queue.native->drain ());

  const trace::timed_scope traced (
      [&] { return make_event (queue.owner.ord, request); });
  const copy_request body = part_of (request, head_size, request.size);
  auto rest = std::make_shared<job> (
      in_pipeline ? equal_parts_of (body, threads) : parts_of (body, threads),
      *m_shared_stream, std::span (m_slots).first (threads), in_pipeline);
  m_helpers.wake (
      [this, rest] (size_t place) {
        return m_device.bind ().ok () && rest->work (place);
      },
      threads - 1);
  rest->work (0);
  GOMP_CHECK (rest->outcome (m_spin));
  GOMP_CHECK (in_pipeline && !trace::on () ? m_shared_stream->precede (queue)
                                           : m_shared_stream->await_all ());
  return true;
}

} // namespace gomp::plugin
