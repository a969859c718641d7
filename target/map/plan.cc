#include "target/map/plan.h"
#include "target/check/checker.h"
#include "target/map/blocks.h"
#include "target/transfer/copy-list.h"

namespace gomp::target
{

map_plan::map_plan (data_environment &env, std::span<const map_item> items,
                    purpose why, plan_options options, async_queue *queue,
                    std::pmr::memory_resource *arena)
    : m_env (env), m_items (items), m_purpose (why), m_options (options),
      m_queue (queue), m_placements (items.size (), arena)
{
}

/* The size to allocate, so that SIZE bytes can start at ALIGNMENT.  */
static size_t
with_slack (size_t size, size_t alignment)
{
  return alignment > block_alignment ? size + alignment : size;
}

size_t
map_plan::margin (range bytes) const
{
  return m_env.settings.check ? check_margin (bytes.size ()) : 0;
}

/* Finds room for the BYTES of item INDEX, which are copied in the given WAYS.
   It is the start of the item that must be aligned, which for a structure can
   lie before them.  */
void
map_plan::reserve (size_t index, range bytes, unsigned ways)
{
  const map_item &item = m_items[index];
  placement &place = m_placements[index];
  place.wanted = true;
  place.bytes = bytes;
  place.alignment = std::max (item.alignment (), pointer_size);
  place.part = the_rest;

  /* GPUs read an array fastest if it starts on a cache line.  */
  if (bytes.size () > small_copy)
    place.alignment = std::max (place.alignment, block_alignment);
  /* One of GCC's tests expects a later construct's item at the same address,
     whichever way it is copied.  */
  else if (item.from_openacc () && m_purpose == purpose::data_region)
    place.part = small_tofrom;
  else if (ways & map_to)
    place.part = ways & map_from ? small_tofrom : small_to;
  else if (ways & map_from)
    place.part = small_from;

  zone_layout alone;
  zone_layout &zone
      = m_purpose == purpose::enter_data ? alone : m_zones[place.part];
  const size_t skew = bytes.start - item.where.start;
  place.offset
      = align_up (zone.size + margin (bytes) - skew, place.alignment) + skew;
  zone.size = place.offset + bytes.size () + margin (bytes);
  zone.alignment = std::max (zone.alignment, place.alignment);
  m_wants_shared |= m_purpose != purpose::enter_data;
}

/* Whether the mappings in HOST, of which LOWEST is the first, are at other
   distances on the device than on the host.  */
static bool
lie_apart (map_table &table, range host, const mapping &lowest)
{
  bool apart = false;
  if (!lowest.host.contains (host))
    table.for_each_in (host, [&] (const mapping &each) {
      apart |= each.to_device (0) != lowest.to_device (0);
    });
  return apart;
}

/* A kernel may use members that it does not name, but not those that only
   another region has mapped.  And the structure of unordered members is a whole
   array, whose other elements stay out.  */
static range
usable_members (map_table &table, std::span<const map_item> items, size_t index)
{
  const range whole = items[index].where;
  range used = { first_member (items, index), whole.end };
  if (!items[index].has (map_unordered) && whole.start < used.start)
    table.for_each_in ({ whole.start, used.start }, [&] (mapping &each) {
      if (!each.is_transient ())
        used.start = std::clamp (each.host.start, whole.start, used.start);
    });
  return used;
}

/* A kernel finds all members from the structure's address.  That holds too if
   no clause names the structure, and its members came one by one.  */
range
gathered (map_table &table, std::span<const map_item> items, size_t index)
{
  const map_item &item = items[index];
  const bool is_structure = item.what == role::structure;
  if (!is_structure
      && !(item.needs_storage () && item.has (map_implicit)
           && item.where.size () <= small_copy))
    return {};
  auto is_missing = [&] (const map_item &member) {
    return member.needs_storage () && !table.find (member.where);
  };
  const range used
      = is_structure ? usable_members (table, items, index) : item.where;
  const mapping *lowest = table.find (used);
  return lowest
                 && (lie_apart (table, used, *lowest)
                     || std::ranges::any_of (
                         items.subspan (index + 1, item.members), is_missing))
             ? used
             : range{};
}

/* This needs room only for the members that are not yet mapped, unless it is
   for a region that must gather them all.  */
void
map_plan::lay_out_structure (size_t index)
{
  const map_item &structure = m_items[index];
  map_table &table = m_env.table;
  mapping *&anchor = m_placements[index].found;
  range missing = {};
  unsigned ways = 0;
  anchor = nullptr;
  for (size_t i = index + 1; i <= index + structure.members; i++)
    {
      const map_item &member = m_items[i];
      mapping *found = m_placements[i].found = table.find (
          member.where.empty () ? range::of (member.where.start, 1)
                                : member.where);
      anchor = anchor ? anchor : found;
      ways |= member.flags;
      if (!found && member.needs_storage ())
        missing
            = missing.empty () ? member.where : missing.spanning (member.where);
    }

  if (m_purpose == purpose::region)
    {
      if (!anchor)
        anchor = table.find (usable_members (table, m_items, index));
      if (const range all = gathered (table, m_items, index); !all.empty ())
        missing = all;
    }
  if (!missing.empty ())
    reserve (index, missing, ways);
}

bool
map_plan::may_keep_arguments () const
{
  return needs_array () && m_items.size () <= argument_cache::longest
         && m_env.settings.target_keep_arguments
         && m_env.settings.cache_limit != 0 && !m_options.observed;
}

void
map_plan::lay_out ()
{
  m_zones = {};
  m_wants_shared = needs_array () && !may_keep_arguments ();
  if (m_purpose == purpose::region)
    m_zones[small_to].size = m_items.size () * pointer_size;

  for (size_t i = 0; i < m_items.size (); i += 1 + m_items[i].members)
    {
      const map_item &item = m_items[i];
      placement &place = m_placements[i];
      place.wanted = false;
      place.bytes = {};
      if (item.what == role::private_copy)
        reserve (i, item.where, map_to);
      else if (item.needs_storage ())
        {
          place.found = m_env.table.find (item.where);
          if (!place.found && !skips (i))
            reserve (i, item.where,
                     item.what == role::pointer ? +map_to : item.flags);
          else if (place.found && m_purpose == purpose::region
                   && !place.found->host.contains (item.where)
                   && !gathered (m_env.table, m_items, i).empty ())
            reserve (i, item.where, 0);
        }
      else if (item.what == role::structure)
        lay_out_structure (i);
    }

  m_size = 0;
  m_alignment = 1;
  for (zone_layout &zone : m_zones)
    {
      zone.start = align_up (m_size, zone.alignment);
      m_size = zone.start + zone.size;
      m_alignment = std::max (m_alignment, zone.alignment);
    }
  m_size = with_slack (m_size, m_alignment);
}

bool
map_plan::has_memory () const
{
  if (m_purpose == purpose::enter_data)
    return std::ranges::all_of (m_placements, [] (const placement &place) {
      return !place.wanted || place.own;
    });
  return !m_wants_shared || (m_shared && m_shared_size >= m_size);
}

status
map_plan::allocate ()
{
  auto obtain = [&] (block *&storage, size_t size) -> status {
    size += m_options.observed ? pointer_size - 1 : 0;
    const bool for_region = m_purpose == purpose::region;
    storage = allocate_block (m_env, size, for_region && !m_options.observed,
                              for_region ? m_queue : nullptr);
    if (!storage)
      return failure ("device memory allocation fail (%zu bytes)", size);
    return {};
  };

  if (m_purpose != purpose::enter_data)
    {
      if (m_shared)
        free_block (m_env, m_shared);
      m_shared_size = m_size;
      return obtain (m_shared, m_size);
    }
  for (placement &place : m_placements)
    if (place.wanted && !place.own)
      GOMP_CHECK (obtain (
          place.own,
          with_slack (place.offset + place.bytes.size () + margin (place.bytes),
                      place.alignment)));
  return {};
}

/* The loop ends, because each round allocates more than the last, and the items
   bound what can be needed.  */
status
map_plan::make (std::unique_lock<std::mutex> &guard)
{
  lay_out ();
  while (!has_memory ())
    {
      const uint64_t version = m_env.table.version ();
      guard.unlock ();
      status outcome = allocate ();
      guard.lock ();
      GOMP_CHECK (outcome);
      if (m_env.table.version () != version)
        lay_out ();
    }
  return {};
}

block *
map_plan::storage (size_t index) const
{
  return m_shared ? m_shared : m_placements[index].own;
}

uintptr_t
map_plan::address (size_t index) const
{
  const placement &place = m_placements[index];
  return place.offset
         + (m_shared ? arguments () + m_zones[place.part].start
                     : start_of (*place.own, place.alignment));
}

} // namespace gomp::target
