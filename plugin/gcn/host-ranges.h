/* Ranges of host memory that copies have a claim on.  */

#ifndef GOMP_PLUGIN_GCN_HOST_RANGES_H
#define GOMP_PLUGIN_GCN_HOST_RANGES_H

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

namespace gomp::plugin::gcn
{

/* Any thread may call any member.  M_LOCK guards the rest.  */
class range_set
{
  using map = std::multimap<uintptr_t, uintptr_t>;

public:
  /* Keeps a range in the set for as long as it lives.  */
  class claim
  {
  public:
    claim (range_set &, const void *start, size_t size);
    claim (const claim &) = delete;
    ~claim ();

    /* Whether it overlapped no other when it was made.  */
    bool
    exclusive () const
    {
      return m_exclusive;
    }

  private:
    range_set &m_set;
    map::iterator m_place;
    bool m_exclusive;
  };

  bool overlaps (const void *start, size_t size);

private:
  bool overlaps_locked (uintptr_t start, size_t size) const;

  std::mutex m_lock;
  map m_ends;
  /* No range is longer, which bounds a search.  */
  size_t m_longest = 0;
};

} // namespace gomp::plugin::gcn

#endif
