#include "plugin/memory/memory.h"

namespace gomp::plugin
{

using namespace std::chrono_literals;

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
  const unfinished_work work
      = { busy, m_host_callers.any () && exceeds (limit ())
                    ? never
                    : m_fence.passed () };
  std::lock_guard guard (m_lock);
  return m_cache.take (size, most, use, work, m_queues.tick ());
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

  /* If only the fence is in the way, to ask or wait for it is quicker than to
     allocate.  But one answer frees all blocks, so after answers that have cost
     as much as an allocation, another block is worth having.  */
  constexpr unsigned waits_worth_a_block = 64;
  const bool idle = GOMP_TRY (m_queues.poll ());
  if (idle && m_device.release_waits ()
      && ++m_fence_waits % waits_worth_a_block == 0
      && cached_bytes () + size <= limit () / 4)
    return nullptr;

  const bool fence_passed = GOMP_TRY (m_fence.poll ());
  if (void *block = take (size, most, use))
    return block;
  if (idle && fence_passed)
    GOMP_CHECK (mark_fence ());
  if (idle && GOMP_TRY (m_fence.await (moment)))
    return take (size, most, use);
  GOMP_CHECK (note_held_back (size));
  return nullptr;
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
  GOMP_CHECK (shrink_to (limit ()));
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
  const unfinished_work work = { { &always, queue ? 0u : 1u } };
  std::unique_lock guard (m_lock);
  void *block = m_cache.take (size, largest_fit (size, purpose::data),
                              purpose::data, work, m_queues.tick (), queue);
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
      owner.put (address, purpose::scratch, {});
    }
  owner.m_leases_ended++;
}

/* The caller holds M_LOCK.  Without a sweeper the cache is still bounded.  */
bool
device_memory::put (void *address, purpose use, block_cache::last_use last,
                    const goacc_asyncqueue *queue)
{
  if (!m_cache.put (address, use, last, queue))
    return false;
  m_returns++;
  if (m_cache.cached_bytes () > m_chosen_limit.value_or (negligible))
    (void)m_sweeper.start ();
  return true;
}

/* A kernel's call to the host may have started more of the program's work since
   a job's free was expected.  */
status
device_memory::free (void *address)
{
  const bool by_job = progress_engine::in_step () && !in_completion_action ();
  std::unique_lock guard (m_lock);
  const ticket now = m_queues.tick (),
               given_up
               = by_job && !m_host_callers.possible ? m_frees_expected : now;
  const size_t before = m_cache.cached_bytes ();
  const bool cached = put (address, purpose::data, { now, given_up });
  if (!m_fence.covers (given_up))
    (by_job ? m_stranded_bytes : m_uncovered_bytes)
        += m_cache.cached_bytes () - before;
  bool foreign
      = !cached
        && m_cache.locate (address).state == block_cache::location::foreign;
  guard.unlock ();

  if (cached)
    return shrink_for_free ();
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
      = put (address, purpose::data, { queue ? m_queues.tick () : 0 }, queue);
  const bool has_room
      = m_cache.cached_bytes () <= m_chosen_limit.value_or (negligible);
  guard.unlock ();
  if (cached && (queue || has_room))
    return {};
  GOMP_CHECK (m_device.bind ());
  return cached ? shrink_for_free () : m_device.bad_free ();
}

/* Looking addresses up.  */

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
