#include "plugin/gcn/heap.h"
#include "base/range.h"
#include "plugin/gcn/device.h"

#include <algorithm>

namespace gomp::plugin::gcn
{

static constexpr size_t stock_size = 100 << 20, largest_extension = 1 << 30;

/* A chunk of newlib's malloc starts with the size of the chunk before it, if
   that is free.  Then comes its own size, whose low bit says that the one
   before is not free.  A free chunk goes on with the links of its bin's ring.
   The heads of the bins are laid out as chunks that overlap.  The first has the
   map of the bins in use for its size, and the top for its forward link.  */
static constexpr size_t word = sizeof (uintptr_t), size_field = word,
                        forward_field = 2 * word, backward_field = 3 * word,
                        least_chunk = 4 * word, bin_bytes = 2 * word;
static constexpr unsigned largest_bin = 126, bins_per_bit = 4;

image_heap::~image_heap () { m_device.reserves.forget (*this); }

result<uintptr_t>
image_heap::read (uintptr_t address) const
{
  uintptr_t value = 0;
  GOMP_CHECK (m_device.copy (copy_request{
      direction::to_host, &value, as_pointer (address), sizeof value }));
  return value;
}

status
image_heap::write (uintptr_t address,
                   std::initializer_list<uintptr_t> words) const
{
  return m_device.copy (copy_request{ direction::to_device,
                                      as_pointer (address), words.begin (),
                                      words.size () * word });
}

/* The first word of the base is its size.  */
status
image_heap::open (bool allocates)
{
  const settings &config = m_device.config ();
  const size_t asked = config.heap_size.value_or (config.gcn_heap.value_or (0));
  m_wants_extension
      = allocates && !asked && m_newlib.next && m_newlib.end && m_newlib.bins;
  m_base_size = asked ? std::max (asked, word) : stock_size;
  result<void *> made = m_device.allocate (m_base_size);
  if (!made.ok ())
    return made.adding (format (" (%zu bytes wanted for the heap; see "
                                "GCN_HEAP_SIZE or GOMP_OFFLOAD_HEAP_SIZE)",
                                m_base_size));
  m_base.reset (*made);
  return write (as_address (*made), { m_base_size });
}

/* Where the unused rest of the base starts, or zero if malloc's records are not
   as we know them.  Until its first call, the top is the first bin's head.  */
result<uintptr_t>
image_heap::find_top () const
{
  const uintptr_t start = as_address (base ()),
                  top = GOMP_TRY (read (m_newlib.bins + forward_field)),
                  next = GOMP_TRY (read (m_newlib.next));
  if (top == m_newlib.bins && next == UINTPTR_MAX)
    return start + 2 * word;
  const bool is_known
      = top > start && top < next && next <= start + m_base_size
        && GOMP_TRY (read (top + size_field)) == ((next - top) | 1);
  return is_known ? top : 0;
}

/* A chunk that is never free parts the rest of the base from the small top.  */
status
image_heap::after_constructors ()
{
  constexpr size_t least_of_largest_bin = 1 << 20;
  const uintptr_t rest = m_wants_extension ? GOMP_TRY (find_top ()) : 0,
                  end = as_address (base ()) + m_base_size,
                  top = end - least_chunk, fence = top - least_chunk,
                  bin = m_newlib.bins + largest_bin * bin_bytes;
  if (!rest || rest + least_of_largest_bin > fence)
    return {};
  const uintptr_t first = GOMP_TRY (read (bin + forward_field)),
                  in_use = GOMP_TRY (read (m_newlib.bins + size_field));
  if (GOMP_TRY (read (first + backward_field)) != bin)
    return {};

  const size_t size = fence - rest;
  GOMP_CHECK (write (rest + size_field, { size | 1, first, bin }));
  GOMP_CHECK (write (first + backward_field, { rest }));
  GOMP_CHECK (write (bin + forward_field, { rest }));
  GOMP_CHECK (write (fence, { size, least_chunk, 0, 0, 0, least_chunk | 1 }));
  GOMP_CHECK (
      write (m_newlib.bins + size_field,
             { in_use | uintptr_t{ 1 } << largest_bin / bins_per_bit, top }));
  GOMP_CHECK (write (m_newlib.next, { end }));
  GOMP_CHECK (write (m_newlib.end, { end }));
  m_small_top = top;
  return {};
}

/* A running kernel never changes the small top, nor the pointer to it.  */
result<size_t>
image_heap::take (size_t most)
{
  constexpr size_t unit = 2 << 20;
  const size_t size = std::min (most, largest_extension) & -unit;
  if (size == 0)
    return size;
  result<void *> made = m_device.allocate (size);
  if (made.is (cause::out_of_memory))
    return size_t{ 0 };
  m_extension.reset (GOMP_TRY (made));
  m_extension_size = size;

  const uintptr_t top = as_address (*made);
  GOMP_CHECK (write (top + size_field, { size | 1 }));
  GOMP_CHECK (write (m_newlib.bins + forward_field, { top }));
  return size;
}

result<bool>
image_heap::give_back ()
{
  const uintptr_t top_pointer = m_newlib.bins + forward_field;
  if (!m_extension)
    return true;
  if (GOMP_TRY (read (top_pointer)) != as_address (m_extension.get ()))
    return false;
  GOMP_CHECK (write (top_pointer, { m_small_top }));
  m_extension.reset ();
  m_extension_size = 0;
  return true;
}

} // namespace gomp::plugin::gcn
