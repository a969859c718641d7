#include "plugin/common/memory.h"

#include "plugin/common/backoff.h"
#include "plugin/common/units.h"

namespace gomp::plugin
{

/* Bounds the host memory that the books take.  */
static constexpr size_t most_cached_blocks = 16384;

size_t
device_memory::default_limit (const native_device &device)
{
  return std::min (device.total_memory () / 8, size_t{ 2 } << 30);
}

device_memory::device_memory (queue_set &queues, host_callers &callers,
                              const settings &config)
    : m_queues (queues), m_device (queues.native ()), m_host_callers (callers),
      m_limit (config.cache_limit.value_or (default_limit (m_device)))
{
}

device_memory::~device_memory ()
{
  for (void *block : m_cache.clear ())
    (void)m_device.release (block);
}

/* Allocating.  */

void *
device_memory::take (size_t size, purpose use)
{
  /* Cached scratch is never busy.  */
  std::vector<period> busy;
  if (use == purpose::data)
    busy = m_queues.unfinished ();
  std::lock_guard guard (m_lock);
  return m_cache.take (size, use, busy, m_queues.tick ());
}

/* A cached block for SIZE, or null.  */
result<void *>
device_memory::reuse (size_t size, purpose use)
{
  {
    std::lock_guard guard (m_lock);
    if (!m_cache.could_serve (size, use))
      return nullptr;
  }
  if (void *block = take (size, use))
    return block;

  GOMP_CHECK (m_queues.settle ());
  void *block = take (size, use);
  if (!block)
    GOMP_CHECK (note_held_back (size));
  return block;
}

/* A device that is never idle shows its progress only through marks.  One on
   the standard stream makes all OpenACC queues wait for each other, so it is
   put there only once the blocks that are held back add up.  */
status
device_memory::note_held_back (size_t size)
{
  constexpr size_t most_held_back = 64;
  {
    std::lock_guard guard (m_lock);
    m_held_back_bytes += size;
    if (++m_held_back < most_held_back && m_held_back_bytes < m_limit / 8)
      return {};
    m_held_back = m_held_back_bytes = 0;
  }
  return m_queues.standard ().mark ();
}

result<void *>
device_memory::allocate_anew (size_t size, size_t capacity, purpose use)
{
  void *block = GOMP_TRY (m_device.allocate (capacity));
  std::lock_guard guard (m_lock);
  m_cache.add (block, size, capacity, use, m_queues.tick ());
  return block;
}

static std::string
describe_shortage (queue_set &queues, size_t wanted, purpose use, size_t cached)
{
  result<size_t> free = queues.native ().free_memory ();
  return format (
      " (%zu bytes wanted for %s)\n  %s device %d has %s, of which %s is free "
      "and %s is cached; %s was wanted%s",
      wanted, use == purpose::data ? "data" : "a kernel's stacks",
      this_backend.name, queues.ord (),
      size_in_words (queues.native ().total_memory ()).c_str (),
      free.ok () ? size_in_words (*free).c_str () : "an unknown part",
      size_in_words (cached).c_str (), size_in_words (wanted).c_str (),
      use == purpose::data
          ? ""
          : "\n  use fewer teams, or a smaller GOMP_OFFLOAD_STACK_SIZE");
}

/* Memory is also tied up in frees that are still queued, and in the scratch
   of the launches that are running now.  */
result<void *>
device_memory::allocate_when_short (size_t size, purpose use)
{
  GOMP_CHECK (m_queues.finish ());

  /* Scratch is never asked for under libgomp's lock while a kernel needs it. */
  auto must_not_wait = [&] {
    return in_host_call () || (use == purpose::data && m_host_callers.any ());
  };

  for (uint64_t running_now = m_leases_begun;;)
    {
      uint64_t ended = m_leases_ended;
      GOMP_CHECK (trim ());
      if (void *block = take (size, use))
        return block;

      result<void *> block = allocate_anew (size, size, use);
      if (!block.is (cause::out_of_memory))
        return block;
      if (ended >= running_now || must_not_wait ())
        {
          std::unique_lock guard (m_lock);
          const size_t cached = m_cache.cached_bytes ();
          guard.unlock ();
          return block.adding (describe_shortage (m_queues, size, use, cached));
        }

      GOMP_CHECK (poll_until (false, [&] {
        return result<bool> (m_leases_ended > ended || must_not_wait ());
      }));
    }
}

result<void *>
device_memory::obtain (size_t size, purpose use)
{
  if (void *block = GOMP_TRY (reuse (size, use)))
    return block;

  GOMP_CHECK (shrink ());
  size_t capacity = block_cache::capacity_for (size);
  result<void *> block
      = allocate_anew (size, capacity <= m_limit ? capacity : size, use);
  return block.is (cause::out_of_memory) ? allocate_when_short (size, use)
                                         : block;
}

result<void *>
device_memory::allocate (size_t size)
{
  return obtain (size, purpose::data);
}

result<std::unique_ptr<device_memory::scratch>>
device_memory::lease_scratch (size_t size)
{
  void *block = size ? GOMP_TRY (obtain (size, purpose::scratch)) : nullptr;
  if (block)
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
  if (!shared || shared->size () < size)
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
  if (!m_address)
    return;
  /* Only its own launch knew of it, so no work can be using it.  */
  std::lock_guard guard (m_owner.m_lock);
  m_owner.m_cache.put (m_address, purpose::scratch, 0);
  m_owner.m_leases_ended++;
}

status
device_memory::free (void *address)
{
  std::unique_lock guard (m_lock);
  bool cached = m_cache.put (address, purpose::data, m_queues.tick ());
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

bool
device_memory::exceeds (size_t max_bytes)
{
  std::lock_guard guard (m_lock);
  return m_cache.cached_bytes () > max_bytes
         || m_cache.cached_blocks () > most_cached_blocks;
}

status
device_memory::evict (size_t max_bytes)
{
  std::vector<period> busy = m_queues.unfinished ();
  std::unique_lock guard (m_lock);
  std::vector<void *> victims
      = m_cache.evict (max_bytes, most_cached_blocks, busy);
  guard.unlock ();

  status outcome;
  for (void *victim : victims)
    if (status released = m_device.release (victim); outcome.ok ())
      outcome = released;
  return outcome;
}

status
device_memory::shrink_to (size_t max_bytes)
{
  if (in_completion_action () || !exceeds (max_bytes))
    return {};
  std::unique_lock leave = m_host_callers.exclude ();
  if (!leave)
    return {};

  GOMP_CHECK (m_queues.settle ());
  GOMP_CHECK (evict (max_bytes));
  if (!exceeds (max_bytes))
    return {};
  GOMP_CHECK (m_queues.drain ());
  return evict (max_bytes);
}

bool
device_memory::is_foreign (const void *address)
{
  std::lock_guard guard (m_lock);
  return m_cache.locate (address).state == block_cache::location::foreign;
}

bool
device_memory::withholds (const void *address, size_t size)
{
  std::lock_guard guard (m_lock);
  auto [state, room] = m_cache.locate (address);
  return state == block_cache::location::cached
         || (state != block_cache::location::foreign && size > room);
}

/* How much memory lies from ADDRESS on, as far as SIZE makes that matter.  A
   library may have mapped several allocations as one array.  */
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
  auto [state, room] = m_cache.locate (address);
  guard.unlock ();

  if (!address || state == block_cache::location::cached)
    return failure ("invalid device address");
  if (state == block_cache::location::foreign)
    room = GOMP_TRY (foreign_room (address, size));
  return size <= room ? status () : failure ("invalid size");
}

} // namespace gomp::plugin
