#include "plugin/queue/bulk-copy.h"

#include "base/backoff.h"
#include "plugin/device/traced-work.h"
#include "plugin/queue/queue-set.h"

#include <algorithm>
#include <cstring>
#include <sched.h>

namespace gomp::plugin
{

/* Each part costs the engine a few microseconds.  */
static constexpr size_t slot_size = 1 << 20;
static constexpr size_t most_threads = 16;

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
  constexpr size_t page = 4 << 10;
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
  job (std::vector<copy_request> parts, shared_stream &on,
       std::vector<char *> slots)
      : m_parts (std::move (parts)), m_shared_stream (on),
        m_slots (std::move (slots))
  {
  }

  /* Copies parts through the pair of slots PLACE, if this copy uses so many. */
  bool
  work (size_t place)
  {
    if (place >= m_slots.size ())
      return false;
    char *const slots = m_slots[place];
    std::optional<part> behind;
    for (size_t turn = 0;; turn++)
      {
        const size_t index = m_taken++;
        std::optional<part> ahead;
        if (index < m_parts.size ())
          {
            ahead = { m_parts[index], slots + turn % 2 * slot_size };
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
    ticket sent = 0;
  };

  void
  attempt (const auto &step)
  {
    if (!m_failed)
      if (status done = step (); !done.ok () && !m_failed.exchange (true))
        m_failure = done;
  }

  status
  start (part &next)
  {
    copy_request staged = next.request;
    if (staged.way == direction::to_host)
      staged.dst = next.slot;
    else
      staged.src = memcpy (next.slot, staged.src, staged.size);
    next.sent = GOMP_TRY (m_shared_stream.send (staged));
    return {};
  }

  status
  finish (const part &last)
  {
    GOMP_CHECK (m_shared_stream.await (last.sent));
    if (last.request.way == direction::to_host)
      memcpy (last.request.dst, last.slot, last.request.size);
    return {};
  }

  const std::vector<copy_request> m_parts;
  shared_stream &m_shared_stream;
  const std::vector<char *> m_slots;
  std::atomic<size_t> m_taken = 0, m_done = 0;
  std::atomic<bool> m_failed = false;
  status m_failure;
};

bulk_copier::bulk_copier (native_device &device, host_callers &callers,
                          const settings &config)
    : m_device (device), m_callers (callers),
      m_most_threads (config.staging
                          ? std::min<size_t> (config.copy_threads, most_threads)
                          : 0),
      m_spin (config.spin)
{
}

bulk_copier::~bulk_copier ()
{
  for (char *pair : m_slots)
    (void)m_device.release_pinned (pair);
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
    m_slots.push_back (static_cast<char *> (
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
  size_t threads
      = turn ? std::min (threads_allowed (), 2 * request.size / slot_size) : 0;
  if (shares)
    threads = std::min (threads, std::max<size_t> (threads_allowed () / 2, 2));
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

  /* The first bytes go through QUEUE, which orders the copy after its work.  */
  constexpr size_t head_size = 4 << 10;
  GOMP_CHECK (queue.native->copy (part_of (request, 0, head_size)));
  GOMP_CHECK (queue.native->drain ());

  const trace::timed_scope traced (
      [&] { return make_event (queue.owner.ord, request); });
  auto rest = std::make_shared<job> (
      parts_of (part_of (request, head_size, request.size), threads),
      *m_shared_stream,
      std::vector (m_slots.begin (), m_slots.begin () + threads));

  m_helpers.wake (
      [this, rest] (size_t place) {
        return m_device.bind ().ok () && rest->work (place);
      },
      threads - 1);
  rest->work (0);
  GOMP_CHECK (rest->outcome (m_spin));
  return true;
}

} // namespace gomp::plugin
