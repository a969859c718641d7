#include "plugin/memory/block-cache.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

namespace gomp::plugin
{

/* Small sizes go up in quarters of a power of two.  Large ones waste less than
   the driver's own rounding to pages does.  */
size_t
block_cache::capacity_for (size_t size)
{
  constexpr size_t coarsest_step = 256 << 10;
  size_t step = std::clamp (std::bit_floor (size) / 4, granule, coarsest_step);
  return size > SIZE_MAX - step ? size : (size + step - 1) / step * step;
}

/* Data may stay allocated for long, so its block must fit closely.  */
size_t
block_cache::largest_fit (size_t size, purpose use)
{
  size_t capacity = capacity_for (size);
  if (use == purpose::scratch || capacity > SIZE_MAX / 2)
    return SIZE_MAX;
  return capacity + capacity / 8;
}

bool
block_cache::block::busy (unfinished_work work) const
{
  return shared_until > work.others_ended
         || std::ranges::any_of (
             work.ours, [this] (period each) { return life.overlaps (each); });
}

void
block_cache::add (void *address, size_t size, size_t capacity, purpose use,
                  ticket now)
{
  const block added = { address, size, capacity, use, { now, never } };
  m_blocks.insert_or_assign (address, added);
  m_wasted_bytes += added.waste ();
}

block_cache::block_list::iterator
block_cache::append (block_list &list, block &cached)
{
  if (m_unused_nodes.empty ())
    m_unused_nodes.emplace_back ();
  const auto node = m_unused_nodes.begin ();
  *node = &cached;
  list.splice (list.end (), m_unused_nodes, node);
  return node;
}

void
block_cache::unlist (block &cached)
{
  auto bin = m_bins.find ({ cached.queue, cached.use, cached.capacity });
  m_unused_nodes.splice (m_unused_nodes.begin (), bin->second, cached.in_bin);
  if (bin->second.empty ())
    m_bins.erase (bin);
  m_unused_nodes.splice (m_unused_nodes.begin (), m_by_age, cached.by_age);
  m_cached_bytes -= cached.capacity;
  m_queues_bytes -= cached.queue ? cached.capacity : 0;
}

/* After a long kernel the newest blocks of a bin are the idle ones, and in a
   steady flow of work the oldest are.  Trying only a few at each end keeps the
   time constant.  */
void *
block_cache::take (size_t size, size_t most, purpose use, unfinished_work work,
                   ticket now, const goacc_asyncqueue *queue)
{
  auto find_free = [work] (auto &&blocks) -> block * {
    constexpr int most_to_try = 4;
    for (block *candidate : blocks | std::views::take (most_to_try))
      if (!candidate->busy (work))
        return candidate;
    return nullptr;
  };

  const bin_key last = { queue, use, most };
  for (auto bin = m_bins.lower_bound ({ queue, use, size });
       bin != m_bins.end () && bin->first <= last; ++bin)
    {
      block *found = find_free (bin->second | std::views::reverse);
      if (!found)
        found = find_free (bin->second);
      if (found)
        {
          unlist (*found);
          found->size = size;
          /* The queue's earlier work may still be using the block.  */
          found->life = { queue ? found->life.from : now, never };
          found->stale = false;
          m_wasted_bytes += found->waste ();
          return found->address;
        }
    }
  return nullptr;
}

bool
block_cache::could_serve (size_t size, size_t most, purpose use) const
{
  auto bin = m_bins.lower_bound ({ nullptr, use, size });
  return bin != m_bins.end () && bin->first <= bin_key (nullptr, use, most);
}

bool
block_cache::put (void *address, purpose use, last_use last,
                  const goacc_asyncqueue *queue)
{
  auto place = m_blocks.find (address);
  if (place == m_blocks.end () || !place->second.live ()
      || place->second.use != use)
    return false;

  block &freed = place->second;
  block_list &bin = m_bins[{ queue, use, freed.capacity }];
  freed.queue = queue;
  freed.life.to = last.by_us;
  freed.shared_until = last.by_others;
  freed.in_bin = append (bin, freed);
  freed.by_age = append (m_by_age, freed);
  m_cached_bytes += freed.capacity;
  m_queues_bytes += queue ? freed.capacity : 0;
  m_wasted_bytes -= freed.waste ();
  return true;
}

bool
block_cache::evict_if_idle (block &victim, unfinished_work work,
                            std::vector<void *> &evicted)
{
  if (victim.busy (work))
    return false;
  evicted.push_back (victim.address);
  unlist (victim);
  m_blocks.erase (evicted.back ());
  return true;
}

std::vector<void *>
block_cache::evict (size_t max_bytes, size_t max_blocks, unfinished_work work)
{
  std::vector<void *> evicted;
  std::vector<block *> oversized;
  for (const auto &[kind, bin] : m_bins)
    if (bin.front ()->capacity > max_bytes)
      oversized.insert (oversized.end (), bin.begin (), bin.end ());

  /* An oversized block that is still busy is no reason to evict the others.  */
  size_t excused = 0;
  for (block *victim : oversized)
    if (!evict_if_idle (*victim, work, evicted))
      excused += victim->capacity;

  for (auto next = m_by_age.begin (); next != m_by_age.end ()
                                      && (m_cached_bytes - excused > max_bytes
                                          || cached_blocks () > max_blocks);)
    evict_if_idle (**next++, work, evicted);
  return evicted;
}

std::vector<void *>
block_cache::evict_stale (unfinished_work work)
{
  std::vector<void *> evicted;
  for (auto next = m_by_age.begin (); next != m_by_age.end ();)
    if (block &each = **next++; std::exchange (each.stale, true))
      evict_if_idle (each, work, evicted);
  return evicted;
}

std::vector<void *>
block_cache::clear ()
{
  std::vector<void *> addresses;
  addresses.reserve (m_blocks.size ());
  for (const auto &[address, each] : m_blocks)
    addresses.push_back (each.address);
  m_by_age.clear ();
  m_bins.clear ();
  m_blocks.clear ();
  m_cached_bytes = m_queues_bytes = m_wasted_bytes = 0;
  return addresses;
}

block_cache::location
block_cache::locate (const void *address) const
{
  auto after = m_blocks.upper_bound (address);
  if (after == m_blocks.begin ())
    return { location::foreign, 0 };

  const block &holder = std::prev (after)->second;
  size_t offset = reinterpret_cast<uintptr_t> (address)
                  - reinterpret_cast<uintptr_t> (holder.address);
  if (offset >= holder.capacity)
    return { location::foreign, 0 };
  if (!holder.live ())
    return { location::cached, 0 };
  return { location::live, holder.size - std::min (offset, holder.size),
           holder.address };
}

} // namespace gomp::plugin
