#include "target/map/table.h"

#include <bit>
#include <cstring>

namespace gomp::target
{

/* A set's elements are constant for the sake of their keys alone.  */
static mapping *
editable (const mapping &entry)
{
  return const_cast<mapping *> (&entry);
}

/* Erases the entries of BY_ADDRESS that lie in HOST.  */
static void
erase_within (auto &by_address, range host)
{
  if (!by_address.empty ())
    by_address.erase (by_address.lower_bound (host.start),
                      by_address.lower_bound (host.end));
}

/* This is Fibonacci hashing.  The number of slots is a power of two.  */
mapping *&
map_table::slot_for (uintptr_t start)
{
  return m_by_start[start * 0x9e3779b97f4a7c15
                    >> (64 - std::countr_zero (m_by_start.size ()))];
}

mapping *
map_table::find (range host)
{
  /* The pointers that clauses name are often on the stack, above all data.  */
  if (m_by_host.empty () || host.start > m_by_host.rbegin ()->host.end)
    return nullptr;

  mapping *&slot = slot_for (host.start);
  if (slot && slot->host.start == host.start && slot->host.overlaps (host))
    return slot;

  auto found = m_by_host.lower_bound (host);
  if (found == m_by_host.end () || !found->host.overlaps (host))
    return nullptr;
  if (found->host.start == host.start)
    slot = editable (*found);
  return editable (*found);
}

mapping *
map_table::holding (uintptr_t host)
{
  return find (range::of (host, 1));
}

mapping *
map_table::pointed_to (uintptr_t host)
{
  if (mapping *found = holding (host))
    return found;
  if (mapping *found = extending_to (host))
    return found;
  if (mapping *found = holding (host - 1))
    return found;
  return find (range::of (host, 0));
}

mapping *
map_table::extending_to (uintptr_t host)
{
  for (auto next
       = m_extended.lower_bound (host - std::min (host, m_reach_above));
       next != m_extended.end () && next->first <= host + m_reach_below; ++next)
    if (next->second.contains (range::of (host, 0)))
      return holding (next->first);
  return nullptr;
}

void
map_table::extend (const mapping &section, uintptr_t base)
{
  const range host = section.host;
  if (host.contains (range::of (base, 0)))
    return;
  range &all = m_extended.try_emplace (host.start, host).first->second;
  all = all.spanning (range::of (base, 0));
  m_reach_below = std::max (m_reach_below, host.start - all.start);
  if (all.end > host.end)
    m_reach_above = std::max (m_reach_above, all.end - host.start);
}

mapping *
map_table::find_on_device (range device)
{
  if (!std::exchange (m_indexed, true))
    for (const mapping &each : m_by_host)
      if (!each.host.empty ())
        m_by_device.insert (editable (each));

  auto above = m_by_device.upper_bound (device.start);
  if (above != m_by_device.begin ())
    if (mapping *below = *std::prev (above);
        below->device_range ().overlaps (device))
      return below;
  return above != m_by_device.end () && (*above)->device < device.end ? *above
                                                                      : nullptr;
}

mapping &
map_table::insert (const mapping &entry)
{
  mapping *added = editable (*m_by_host.insert (entry).first);
  if (m_indexed && !added->host.empty ())
    m_by_device.insert (added);
  if (size () > m_by_start.size () / 4 * 3)
    {
      m_by_start.assign (2 * m_by_start.size (), nullptr);
      for (const mapping &each : m_by_host)
        slot_for (each.host.start) = editable (each);
    }
  slot_for (added->host.start) = added;
  m_version++;
  return *added;
}

void
map_table::erase (mapping &head)
{
  auto remove = [&] (auto place) {
    range host = place->host;
    erase_within (m_attached, host);
    erase_within (m_pointers, host);
    erase_within (m_extended, host);
    erase_within (m_contents, host);
    erase_within (pointer_readers, host);
    erase_within (pointer_writers, host);
    erase_within (slot_owners, host);
    erase_within (possible_allocatables, host);
    erase_within (allocatables, host);
    if (m_indexed && !host.empty ())
      m_by_device.erase (editable (*place));
    if (mapping *&slot = slot_for (host.start); slot == &*place)
      slot = nullptr;
    return m_by_host.erase (place);
  };

  /* Other mappings may lie in the gaps between a structure's members.  */
  auto first = m_by_host.lower_bound (head.host), next = std::next (first);
  for (size_t left = head.followers; left;)
    if (next->leader == &head)
      {
        next = remove (next);
        left--;
      }
    else
      ++next;
  remove (first);
  m_version++;
}

bool
map_table::detach (uintptr_t host, bool all)
{
  auto found = m_attached.find (host);
  if (found == m_attached.end () || (--found->second && !all))
    return false;
  m_attached.erase (found);
  m_pointers.erase (host);
  return true;
}

void
map_table::note_pointer (range pointer, uintptr_t value)
{
  sent_pointer &sent = m_pointers[pointer.start];
  sent.value = value;
  sent.bounds.assign (
      static_cast<char *> (as_pointer (pointer.start + pointer_size)),
      pointer.size () - pointer_size);
}

bool
map_table::pointer_is_current (uintptr_t host, uintptr_t value) const
{
  const auto found = m_pointers.find (host);
  if (found == m_pointers.end () || found->second.value != value)
    return false;
  const std::string &bounds = found->second.bounds;
  return std::memcmp (bounds.data (), as_pointer (host + pointer_size),
                      bounds.size ())
         == 0;
}

void
map_table::forget_pointers (range host)
{
  erase_within (m_pointers, host);
}

void
map_table::note_contents (const mapping &entry)
{
  m_contents[entry.host.start].assign (
      static_cast<char *> (as_pointer (entry.host.start)), entry.host.size ());
}

bool
map_table::is_as_noted (const mapping &entry, range part) const
{
  const auto noted = m_contents.find (entry.host.start);
  return noted == m_contents.end ()
         || std::memcmp (&noted->second[part.start - entry.host.start],
                         as_pointer (part.start), part.size ())
                == 0;
}

void
map_table::add_empty_data (const map_item &item)
{
  empty_counts &counts = empty_data[item.where.start];
  ++(item.has (map_structured) ? counts.structured : counts.dynamic);
}

void
map_table::drop_empty_data (const map_item &item)
{
  const auto found = empty_data.find (item.where.start);
  if (found == empty_data.end ())
    return;
  auto &[structured, dynamic] = found->second;
  size_t &count = item.has (map_structured) ? structured : dynamic;
  count = count == 0 || item.has (map_delete) ? 0 : count - 1;
  if (structured == 0 && dynamic == 0)
    empty_data.erase (found);
}

} // namespace gomp::target
