/* GNU Fortran's array descriptor, as it has been since GCC 8.  */

#ifndef GOMP_TARGET_MAP_ARRAY_DESCRIPTOR_H
#define GOMP_TARGET_MAP_ARRAY_DESCRIPTOR_H

#include "base/range.h"

#include <cstring>

namespace gomp::target
{

struct array_descriptor
{
  static constexpr int highest_rank = 15;

  void *base;
  size_t offset, element_size;
  int version;
  signed char rank, type;
  short attribute;
  ptrdiff_t span;
  /* There are only RANK of these.  */
  struct dimension
  {
    ptrdiff_t stride, lower, upper;
  } dims[highest_rank];

  /* The bytes of the array, if it is contiguous.  */
  size_t
  size () const
  {
    size_t bytes = element_size;
    for (int i = 0; i < rank; i++)
      bytes *= std::max<ptrdiff_t> (dims[i].upper - dims[i].lower + 1, 0);
    return bytes;
  }

  bool
  is_contiguous () const
  {
    ptrdiff_t elements = 1;
    for (int i = 0; i < rank;
         elements *= dims[i].upper - dims[i].lower + 1, i++)
      if (dims[i].stride != elements)
        return false;
    return size_t (span) == element_size;
  }

  /* The descriptor that starts ROOM, or only the pointer if none does.  For
     "attach (x%p)" gfortran names just the first word, so the rest must be
     known by its fields, of which the offset is determined by the bounds.  */
  static range
  starting (range room)
  {
    constexpr int last_type = 10;
    constexpr size_t header_size = offsetof (array_descriptor, dims);
    const range pointer = range::of (room.start, pointer_size);
    array_descriptor found;
    if (room.size () < header_size)
      return pointer;
    std::memcpy (&found, as_pointer (room.start), header_size);

    const size_t length = header_size + found.rank * sizeof (dimension);
    if (found.version != 0 || found.rank < 1 || found.rank > highest_rank
        || found.type < 1 || found.type > last_type || length > room.size ())
      return pointer;
    std::memcpy (&found, as_pointer (room.start), length);

    size_t first = found.offset;
    for (int i = 0; i < found.rank; i++)
      first += size_t (found.dims[i].lower) * size_t (found.dims[i].stride);
    return first == 0 && found.dims[0].stride != 0
               ? range::of (room.start, length)
               : pointer;
  }
};

} // namespace gomp::target

#endif
