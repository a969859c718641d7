#include "plugin/gcn/hardware-queues.h"

#include "base/backoff.h"
#include "base/inheritance.h"
#include "plugin/gcn/fault.h"

#include <algorithm>
#include <bit>

namespace gomp::plugin::gcn
{

/* A packet keeps its place until all before it have ended, so the ring is long
   enough for many short kernels to pass a slow one.  */
status
hardware_queue::open (const gpu &where)
{
  constexpr uint32_t packets = 1024, unknown = UINT32_MAX;
  const starting_driver_threads meanwhile;
  m_queue = GOMP_TRY (HSA_GET (hsa_queue_t *, hsa_queue_create, where.agent,
                               std::max (where.smallest_queue, packets),
                               HSA_QUEUE_TYPE_MULTI, on_queue_error, nullptr,
                               unknown, unknown));
  return {};
}

hardware_queue::~hardware_queue ()
{
  if (m_queue)
    runtime.hsa_queue_destroy (m_queue);
}

/* The packet processor may start as soon as it sees a valid header, so the
   first word is stored last.  */
bool
hardware_queue::submit (std::span<const aql_packet> packets)
{
  std::lock_guard guard (m_lock);
  auto fits
      = [&] { return m_written + packets.size () - m_read <= m_queue->size; };
  if (!fits ())
    m_read = runtime.hsa_queue_load_read_index_scacquire (m_queue);
  if (!fits ())
    return false;

  m_written
      = runtime.hsa_queue_add_write_index_relaxed (m_queue, packets.size ());
  for (const aql_packet &packet : packets)
    {
      aql_packet &place = static_cast<aql_packet *> (
          m_queue->base_address)[m_written++ % m_queue->size];
      std::copy (packet.begin () + 1, packet.end (), place.begin () + 1);
      std::atomic_ref (place[0]).store (packet[0], std::memory_order_release);
    }
  runtime.hsa_signal_store_screlease (m_queue->doorbell_signal, m_written - 1);
  return true;
}

size_t
queue_pool::most () const
{
  return std::chrono::steady_clock::now () < m_next_request ? m_slots.size ()
                                                            : 4;
}

/* Gives null if all the queues that there can be are in use.  */
result<queue_pool::slot *>
queue_pool::find_idle ()
{
  if (auto idle = std::ranges::find (m_slots, 0U, &slot::users);
      idle != m_slots.end ())
    return &*idle;
  if (m_slots.size () >= most ())
    return nullptr;

  const status opened = m_slots.emplace_back ().queue.open (m_gpu);
  if (opened.ok ())
    return &m_slots.back ();
  m_slots.pop_back ();
  if (m_slots.empty ())
    return opened;
  trace ("making do with %zu hardware queues: %s", m_slots.size (),
         opened.message ());
  m_next_request = std::chrono::steady_clock::now () + std::chrono::seconds (1);
  return nullptr;
}

queue_pool::lease
queue_pool::lend (slot &chosen, bool exclusive)
{
  if (chosen.users++ == 0)
    chosen.exclusive = exclusive;
  return { &chosen, [this] (slot *returned) {
            std::lock_guard guard (m_lock);
            if (--returned->users == 0)
              returned->exclusive = false;
          } };
}

result<queue_pool::lease>
queue_pool::take (use wanted)
{
  std::lock_guard guard (m_lock);
  const size_t lent = std::ranges::count (m_slots, true, &slot::exclusive);
  if (lent + 1 < most () || (wanted == use::host_calls && lent == 0))
    if (slot *idle = GOMP_TRY (find_idle ()))
      return lend (*idle, true);
  if (wanted != use::any)
    return lease ();

  slot *shared = GOMP_TRY (find_idle ());
  for (slot &each : m_slots)
    if (!each.exclusive && (!shared || each.users < shared->users))
      shared = &each;
  return shared ? lend (*shared, false) : lease ();
}

bool
queue_pool::in_use ()
{
  std::lock_guard guard (m_lock);
  return std::ranges::any_of (m_slots, &slot::users);
}

status
queue_pool::prepare_fences ()
{
  std::lock_guard guard (m_fence_lock);
  if (m_fences)
    return {};
  auto made = std::make_unique<fence_queue> ();
  GOMP_CHECK (made->done.open ());
  GOMP_CHECK (made->queue.open (m_gpu));
  m_fences = std::move (made);
  return {};
}

/* Each fence is awaited, so the queue always has room.  */
status
queue_pool::fence ()
{
  std::lock_guard guard (m_fence_lock);
  GOMP_CHECK (check_for_fault ());
  hsa_barrier_and_packet_t barrier = {};
  barrier.header = fenced_header (HSA_PACKET_TYPE_BARRIER_AND);
  barrier.completion_signal = m_fences->done.arm ();
  const aql_packet packets[] = { std::bit_cast<aql_packet> (barrier) };
  m_fences->queue.submit (packets);
  return poll_until (m_spin, [this] { return m_fences->done.poll (); });
}

status
queue_pool::fence_running_kernels ()
{
  if (m_no_fences || !in_use ())
    return {};
  if (const status prepared = prepare_fences (); !prepared.ok ())
    {
      trace ("running kernels may miss copies: %s", prepared.message ());
      m_no_fences = true;
      return {};
    }
  return fence ();
}

} // namespace gomp::plugin::gcn
