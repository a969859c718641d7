#include "plugin/gcn/host-ranges.h"

#include <algorithm>

namespace gomp::plugin::gcn
{

range_set::claim::claim (range_set &set, const void *start, size_t size)
    : m_set (set)
{
  auto first = reinterpret_cast<uintptr_t> (start);
  std::lock_guard guard (set.m_lock);
  m_exclusive = !set.overlaps_locked (first, size);
  m_place = set.m_ends.emplace (first, first + size);
  set.m_longest = std::max (set.m_longest, size);
}

range_set::claim::~claim ()
{
  std::lock_guard guard (m_set.m_lock);
  m_set.m_ends.erase (m_place);
  if (m_set.m_ends.empty ())
    m_set.m_longest = 0;
}

bool
range_set::overlaps_locked (uintptr_t start, size_t size) const
{
  for (auto each = m_ends.lower_bound (start + size); each != m_ends.begin ();)
    {
      --each;
      if (each->second > start)
        return true;
      if (each->first + m_longest <= start)
        break;
    }
  return false;
}

bool
range_set::overlaps (const void *start, size_t size)
{
  std::lock_guard guard (m_lock);
  return overlaps_locked (reinterpret_cast<uintptr_t> (start), size);
}

} // namespace gomp::plugin::gcn
