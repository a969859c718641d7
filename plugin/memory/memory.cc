#include "plugin/memory/memory.h"

#include "base/backoff.h"
#include "base/process.h"

namespace gomp::plugin
{

using namespace std::chrono_literals;

/* Bounds the host memory that the bookkeeping takes.  */
static constexpr size_t most_cached_blocks = 16384;

/* A cache of this size is not worth giving back to the driver unasked.  */
static constexpr size_t negligible = 2 << 20;

size_t
device_memory::default_limit (const native_device &device)
{
  return std::min (device.total_memory () / 8, size_t{ 2 } << 30);
}

device_memory::device_memory (queue_set &queues, host_callers &callers,
                              progress_engine &engine, const settings &config)
    : m_queues (queues), m_device (queues.native), m_host_callers (callers),
      m_engine (engine), m_chosen_limit (config.cache_limit),
      m_gauge (m_device), m_fence (queues),
      m_sweeper ("gomp-cache", 500ms, [this] { return sweep (); })
{
}

device_memory::~device_memory ()
{
  m_sweeper.stop ();
  for (void *block : m_cache.clear ())
    (void)m_device.release (block);
}

size_t
device_memory::cached_bytes ()
{
  std::lock_guard guard (m_lock);
  return m_cache.cached_bytes ();
}

size_t
device_memory::limit ()
{
  std::unique_lock guard (m_lock);
  const size_t cached = m_cache.cached_bytes (),
               exempt = m_cache.queues_bytes ();
  guard.unlock ();
  size_t allowed = m_chosen_limit.value_or (negligible);
  if (!m_chosen_limit && cached > negligible)
    allowed = std::clamp ((m_gauge.free_bytes () + cached) / 8, negligible,
                          std::max (negligible, default_limit (m_device)));
  return std::min (allowed, SIZE_MAX - exempt) + exempt;
}

/* Allocating.  */

/* CAPACITY, or less if a block that large would waste too much on SIZE.  The
   caller holds M_LOCK, as for the next function.  */
size_t
device_memory::within_waste_limit (size_t size, size_t capacity,
                                   purpose use) const
{
  const size_t allowance = m_device.total_memory () / 2048;
  const size_t left = allowance - std::min (allowance, m_cache.wasted_bytes ());
  return use == purpose::scratch || capacity - size < block_cache::granule
             ? capacity
             : size + std::min (capacity - size, left);
}

size_t
device_memory::largest_fit (size_t size, purpose use) const
{
  return within_waste_limit (size, block_cache::largest_fit (size, use), use);
}

void *
device_memory::take (size_t size, size_t most, purpose use)
{
  /* Cached scratch is never busy.  */
  std::vector<period> busy;
  if (use == purpose::data)
    busy = m_queues.unfinished ();

  /* While a kernel that calls the host is running, the fence may never pass,
     and the cache would grow without bound.  It is safe to ignore the fence
     then: the driver's free would not return either, so no program relies on
     its wait.  */
  if (use == purpose::data && !(m_host_callers.any () && exceeds (limit ())))
    busy.push_back (m_fence.unfinished ());
  std::lock_guard guard (m_lock);
  return m_cache.take (size, most, use, busy, m_queues.tick ());
}

/* A cached block for SIZE, or null.  */
result<void *>
device_memory::reuse (size_t size, purpose use)
{
  std::unique_lock guard (m_lock);
  const size_t most = largest_fit (size, use);
  if (!m_cache.could_serve (size, most, use))
    return nullptr;
  guard.unlock ();
  if (void *block = take (size, most, use))
    return block;

  const bool idle = GOMP_TRY (m_queues.poll ());
  const bool fence_passed = GOMP_TRY (m_fence.poll ());
  if (void *block = take (size, most, use))
    return block;
  if (!idle || !fence_passed)
    {
      GOMP_CHECK (note_held_back (size));
      return nullptr;
    }

  /* Only the fence is in the way.  To wait for it is quicker than to allocate.
     But one wait frees all blocks, so after waits that have cost as much as an
     allocation, another block is worth having.  */
  constexpr unsigned waits_worth_a_block = 64;
  if (++m_fence_waits % waits_worth_a_block == 0
      && cached_bytes () + size <= limit () / 4)
    return nullptr;
  GOMP_CHECK (mark_fence ());
  for (const backoff pace (true);
       !GOMP_TRY (m_fence.poll ()) && pace.quiet () < 50us;)
    pace.pause ();
  return take (size, most, use);
}

/* A mark spoils any CUDA graph that the program is capturing, as the driver's
   free does.  So our own threads make none.  */
status
device_memory::mark_fence ()
{
  if (on_own_thread ())
    return {};
  const std::unique_lock no_callers = m_host_callers.exclude ();
  return no_callers ? m_fence.mark () : status ();
}

/* A device that is never idle shows its progress only through marks.  One on
   the standard stream makes all OpenACC queues wait for each other, so it is
   put there only once the blocks that are held back add up.  */
status
device_memory::note_held_back (size_t size)
{
  constexpr size_t most_held_back = 64;
  const size_t most_bytes
      = m_chosen_limit.value_or (default_limit (m_device)) / 8;
  {
    std::lock_guard guard (m_lock);
    m_held_back_bytes += size;
    if (++m_held_back < most_held_back && m_held_back_bytes < most_bytes)
      return {};
    m_held_back = m_held_back_bytes = 0;
  }
  GOMP_CHECK (m_queues.standard->mark ());
  return mark_fence ();
}

result<void *>
device_memory::allocate_anew (size_t size, size_t capacity, purpose use)
{
  void *block = GOMP_TRY (m_device.allocate (capacity));
  m_gauge.note_change (capacity);
  std::lock_guard guard (m_lock);
  m_cache.add (block, size, capacity, use, m_queues.tick ());
  return block;
}

result<void *>
device_memory::allocate (size_t size, purpose use)
{
  if (void *block = GOMP_TRY (reuse (size, use)))
    return block;

  if (use == purpose::data)
    GOMP_CHECK (hold_back (size));
  GOMP_CHECK (shrink ());
  size_t capacity = block_cache::capacity_for (size);
  if (std::lock_guard guard (m_lock);
      capacity > m_chosen_limit.value_or (default_limit (m_device))
      || capacity > within_waste_limit (size, capacity, use))
    capacity = size;
  result<void *> block = allocate_anew (size, capacity, use);
  if (!block.is (cause::out_of_memory))
    return block;
  if (size > m_device.total_memory ())
    return explain_shortage (block, size, use);
  return allocate_when_short (size, use);
}

/* The first choice is a private block that is known to be free, without a look
   at any queue.  */
result<void *>
device_memory::allocate_private (size_t size, const goacc_asyncqueue *queue)
{
  static constexpr period always = { 0, never };
  const block_cache::busy_periods busy (&always, queue ? 0 : 1);
  std::unique_lock guard (m_lock);
  void *block = m_cache.take (size, largest_fit (size, purpose::data),
                              purpose::data, busy, m_queues.tick (), queue);
  guard.unlock ();
  if (block)
    return block;
  GOMP_CHECK (m_device.bind ());
  return allocate (size);
}

result<std::unique_ptr<device_memory::scratch>>
device_memory::lease_scratch (size_t size)
{
  void *block = size ? GOMP_TRY (allocate (size, purpose::scratch)) : nullptr;
  m_leases_begun++;
  return std::make_unique<scratch> (*this, block, size);
}

result<std::shared_ptr<device_memory::scratch>>
device_memory::share_scratch (size_t size, const goacc_asyncqueue &queue)
{
  std::shared_ptr<scratch> shared;
  {
    std::lock_guard guard (m_lock);
    shared = m_shared_scratch[&queue].lock ();
  }
  if (!shared || shared->size < size)
    {
      shared = nullptr;
      shared = GOMP_TRY (lease_scratch (size));
      std::lock_guard guard (m_lock);
      m_shared_scratch[&queue] = shared;
    }
  return shared;
}

/* Freeing.  */

device_memory::scratch::~scratch ()
{
  if (address)
    {
      /* Only its own launch knew of it, so no work can be using it.  */
      std::lock_guard guard (owner.m_lock);
      owner.put (address, purpose::scratch, 0);
    }
  owner.m_leases_ended++;
}

/* The caller holds M_LOCK.  Without a sweeper the cache is still bounded.  */
bool
device_memory::put (void *address, purpose use, ticket now,
                    const goacc_asyncqueue *queue)
{
  if (!m_cache.put (address, use, now, queue))
    return false;
  m_returns++;
  if (!m_chosen_limit && m_cache.cached_bytes () > negligible)
    (void)m_sweeper.start ();
  return true;
}

status
device_memory::free (void *address)
{
  std::unique_lock guard (m_lock);
  bool cached = put (address, purpose::data, m_queues.tick ());
  bool foreign
      = !cached
        && m_cache.locate (address).state == block_cache::location::foreign;
  guard.unlock ();

  if (cached)
    return shrink ();
  if (!foreign)
    return m_device.bad_free ();

  /* The program may free through us what it got from the driver.  */
  result<addr_pair> range = m_device.foreign_range (address);
  if (!range.ok () && !range.is (cause::other))
    return range;
  if (!range.ok () || range->start != reinterpret_cast<uintptr_t> (address))
    return m_device.bad_free ();

  auto outcome = std::make_shared<status> ();
  if (m_host_callers.when_none (
          [this, address, outcome] { *outcome = m_device.release (address); }))
    return *outcome;
  return {};
}

/* To shrink may mean to wait, which an async construct must not do.  */
status
device_memory::free_private (void *address, const goacc_asyncqueue *queue)
{
  std::unique_lock guard (m_lock);
  const bool cached
      = put (address, purpose::data, queue ? m_queues.tick () : 0, queue);
  const bool has_room
      = m_cache.cached_bytes () <= m_chosen_limit.value_or (negligible);
  guard.unlock ();
  if (cached && (queue || has_room))
    return {};
  GOMP_CHECK (m_device.bind ());
  return cached ? shrink () : m_device.bad_free ();
}

bool
device_memory::exceeds (size_t max_bytes)
{
  std::lock_guard guard (m_lock);
  return m_cache.cached_bytes () > max_bytes
         || m_cache.cached_blocks () > most_cached_blocks;
}

/* Gives the driver the blocks that CHOOSE takes out of the cache.  */
status
device_memory::evict (const auto &choose)
{
  const std::vector<period> busy = m_queues.unfinished ();
  std::unique_lock guard (m_lock);
  const size_t before = m_cache.cached_bytes ();
  const std::vector<void *> victims = choose (busy);
  const size_t bytes = before - m_cache.cached_bytes ();
  m_leaving += victims.size ();
  guard.unlock ();

  status outcome;
  for (void *victim : victims)
    if (status released = m_device.release (victim); outcome.ok ())
      outcome = released;
  m_gauge.note_change (bytes);
  m_returns += victims.size ();
  m_leaving -= victims.size ();
  return outcome;
}

status
device_memory::shrink_to (size_t max_bytes)
{
  if (in_completion_action () || !exceeds (max_bytes))
    return {};
  const std::unique_lock no_callers = m_host_callers.exclude ();
  if (!no_callers && m_device.release_waits ())
    return {};

  auto oldest = [&] (block_cache::busy_periods busy) {
    return m_cache.evict (max_bytes, most_cached_blocks, busy);
  };
  GOMP_CHECK (m_queues.poll ());
  GOMP_CHECK (evict (oldest));
  if (!no_callers || !exceeds (max_bytes))
    return {};
  GOMP_CHECK (m_queues.wait ());
  return evict (oldest);
}

/* Releases the blocks that have been unused since the last sweep, and the
   reserves that should go.  Tells whether another sweep is needed.  A failure
   is left for the program's next call to meet.  */
bool
device_memory::sweep ()
{
  if (exiting () || dying () || !m_device.bind ().ok ())
    return false;

  /* If the driver's free waits for the device, it would hold up other threads
     behind our kernels, so the queues must be idle.  But such a free is safe
     whatever the program's own streams still do with the block.  */
  const bool waits = m_device.release_waits ();
  result<bool> idle = m_queues.poll ();
  if (!idle.ok ())
    return false;
  m_sweep_is_due = !*idle && (waits || !m_device.reserves.empty ());
  if (waits && !*idle)
    return true;
  const std::unique_lock no_callers = m_host_callers.exclude ();
  auto stale = [this, waits] (block_cache::busy_periods busy) {
    return m_cache.evict_stale (waits ? block_cache::busy_periods () : busy);
  };
  if (!no_callers)
    return true;
  if ((!m_chosen_limit && !evict (stale).ok ())
      || !release_idle_reserves (false).ok ())
    return false;
  return (!m_chosen_limit && cached_bytes () > negligible)
         || !m_device.reserves.empty ();
}

addr_pair
device_memory::block_holding (const void *address)
{
  std::lock_guard guard (m_lock);
  const block_cache::location found = m_cache.locate (address);
  if (found.room == 0)
    return {};
  return { reinterpret_cast<uintptr_t> (found.start),
           reinterpret_cast<uintptr_t> (address) + found.room };
}

bool
device_memory::is_foreign (const void *address)
{
  std::lock_guard guard (m_lock);
  return m_cache.locate (address).state == block_cache::location::foreign;
}

bool
device_memory::is_unallocated (const void *address, size_t size)
{
  std::lock_guard guard (m_lock);
  auto [state, room, start] = m_cache.locate (address);
  return state == block_cache::location::cached
         || (state != block_cache::location::foreign && size > room);
}

/* How many bytes of others' memory lie from ADDRESS on, counting no further
   than SIZE needs.  A library may have mapped several allocations as one array.
 */
result<size_t>
device_memory::foreign_room (const void *address, size_t size)
{
  const auto start = reinterpret_cast<uintptr_t> (address);
  uintptr_t end = GOMP_TRY (m_device.foreign_range (address)).end;
  while (end - start < size && is_foreign (reinterpret_cast<void *> (end)))
    {
      result<addr_pair> next
          = m_device.foreign_range (reinterpret_cast<void *> (end));
      if (next.is (cause::other))
        break;
      end = GOMP_TRY (next).end;
    }
  return end - start;
}

status
device_memory::check (const void *address, size_t size)
{
  std::unique_lock guard (m_lock);
  auto [state, room, start] = m_cache.locate (address);
  guard.unlock ();

  if (!address || state == block_cache::location::cached)
    return failure ("invalid device address");
  if (state == block_cache::location::foreign)
    room = GOMP_TRY (foreign_room (address, size));
  return size <= room ? status () : failure ("invalid size");
}

} // namespace gomp::plugin
