#include "target/tasks/address-log.h"
#include "base/range.h"

#include <algorithm>

namespace gomp::target
{

void
address_log::remove_duplicates ()
{
  std::ranges::sort (m_addresses);
  m_addresses.erase (std::ranges::unique (m_addresses).begin (),
                     m_addresses.end ());
  m_distinct = m_addresses.size ();
}

/* The limit bounds the memory of a thread that never waits for all its tasks,
   and the time of each of its waits.  */
void
address_log::add (void **depend)
{
  constexpr size_t most_addresses = 1 << 14, least_batch = 256;
  if (m_has_gap)
    return;
  for_each_dependence (depend, [this] (dependence each) {
    if (each.address)
      m_addresses.push_back (each.address);
    m_has_all_memory |= each == all_memory;
  });
  if (m_addresses.size () > 2 * m_distinct + least_batch)
    remove_duplicates ();
  if (m_distinct > most_addresses)
    note_gap ();
}

/* It takes at least one address to wait for a task on all memory.  */
std::vector<void *>
address_log::as_writes ()
{
  if (m_has_gap)
    return {};
  remove_duplicates ();
  void *const count = as_pointer (m_addresses.size () + 1);
  std::vector<void *> list = { count, count, this };
  for (uintptr_t each : m_addresses)
    list.push_back (as_pointer (each));
  return list;
}

} // namespace gomp::target
