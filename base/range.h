/* Ranges of addresses, on the host or on a device.  */

#ifndef GOMP_BASE_RANGE_H
#define GOMP_BASE_RANGE_H

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace gomp
{

inline constexpr size_t pointer_size = sizeof (void *);

inline void *
as_pointer (uintptr_t address)
{
  return reinterpret_cast<void *> (address);
}

inline uintptr_t
as_address (const void *pointer)
{
  return reinterpret_cast<uintptr_t> (pointer);
}

constexpr size_t
round_up (size_t value, size_t unit)
{
  return (value + unit - 1) / unit * unit;
}

/* Likewise, where ALIGNMENT is a power of two.  */
constexpr uintptr_t
align_up (uintptr_t value, size_t alignment)
{
  return (value + alignment - 1) & -alignment;
}

struct range
{
  uintptr_t start = 0, end = 0;

  static range
  of (uintptr_t start, size_t size)
  {
    return { start, start + size };
  }
  size_t
  size () const
  {
    return end - start;
  }
  bool
  empty () const
  {
    return start == end;
  }
  bool
  contains (range other) const
  {
    return start <= other.start && other.end <= end;
  }

  /* An empty range overlaps an equal one, and one that extends to both its
     sides.  */
  bool
  overlaps (range other) const
  {
    return (start < other.end && other.start < end) || *this == other;
  }

  /* The part that lies in OTHER, which this overlaps.  */
  range
  clipped_to (range other) const
  {
    return { std::max (start, other.start), std::min (end, other.end) };
  }

  /* The smallest range that contains both.  */
  range
  spanning (range other) const
  {
    return { std::min (start, other.start), std::max (end, other.end) };
  }

  bool operator== (const range &) const = default;
};

/* Orders ranges that do not overlap.  In a set of those, lower_bound gives the
   first that can overlap the key.  */
struct wholly_below
{
  bool
  operator() (range a, range b) const
  {
    return a.end <= b.start && a != b;
  }
};

} // namespace gomp

#endif
