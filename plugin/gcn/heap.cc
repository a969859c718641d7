#include "plugin/gcn/heap.h"
#include "base/range.h"
#include "plugin/gcn/device.h"

#include <algorithm>

namespace gomp::plugin::gcn
{

static constexpr size_t stock_size = 100 << 20, largest_default = 1 << 30,
                        share_of_memory = 64;

image_heap::image_heap (hsa_device &device, bounds variables, uintptr_t bins)
    : m_device (device), m_variables (variables), m_bins (bins)
{
  std::lock_guard guard (device.heaps ().lock);
  device.heaps ().all.push_back (this);
}

image_heap::~image_heap ()
{
  std::lock_guard guard (m_device.heaps ().lock);
  std::erase (m_device.heaps ().all, this);
}

/* The order that puts the extension above the base depends on the system.  */
bool
image_heap::allocate_both (size_t size, bool extension_first)
{
  pool_block base, extension;
  for (bool is_extension : { extension_first, !extension_first })
    if (result<void *> made
        = m_device.allocate (is_extension ? size : stock_size);
        made.ok ())
      (is_extension ? extension : base).reset (*made);
  if (!base || base >= extension)
    return false;
  *m_blocks = { std::move (base), std::move (extension), size };
  return true;
}

/* The first word of the base is its size.  */
status
image_heap::open (bool allocates)
{
  std::lock_guard guard (m_lock);
  const settings &config = m_device.config ();
  const size_t asked = config.heap_size.value_or (config.gcn_heap.value_or (0));
  const size_t share
      = std::clamp (allocates ? m_device.total_memory () / share_of_memory : 0,
                    stock_size, largest_default);
  uint64_t size = asked ? std::max (asked, sizeof size) : share;
  const bool is_large = !asked && size > stock_size;
  if (is_large && std::ranges::count (m_variables, 0) == 0
      && (allocate_both (size, true) || allocate_both (size, false)))
    size = stock_size;
  else
    {
      result<void *> made = m_device.allocate (size);
      if (!made.ok () && is_large)
        made = m_device.allocate (size = stock_size);
      if (!made.ok ())
        return made.adding (format (" (%zu bytes wanted for the heap; see "
                                    "GCN_HEAP_SIZE or GOMP_OFFLOAD_HEAP_SIZE)",
                                    size));
      *m_blocks = { pool_block (*made), nullptr, size };
    }
  return m_device.copy (copy_request{
      direction::to_device, m_blocks->base.get (), &size, sizeof size });
}

result<uintptr_t>
image_heap::read (uintptr_t address) const
{
  uintptr_t value = 0;
  GOMP_CHECK (m_device.copy (copy_request{
      direction::to_host, &value, as_pointer (address), sizeof value }));
  return value;
}

status
image_heap::write (uintptr_t address, uintptr_t value) const
{
  return m_device.copy (copy_request{
      direction::to_device, as_pointer (address), &value, sizeof value });
}

result<image_heap::bounds>
image_heap::read_bounds () const
{
  return bounds{ GOMP_TRY (read (m_variables[0])),
                 GOMP_TRY (read (m_variables[1])) };
}

status
image_heap::write_bounds (bounds values) const
{
  GOMP_CHECK (write (m_variables[0], values[0]));
  return write (m_variables[1], values[1]);
}

/* Lengthens malloc's last free chunk to the end of the base, and so leaves none
   of it between the BOUNDS.  The third word of the bins points to that chunk,
   or at first to the bins.  A chunk's second word is its size, with a low bit
   that says that the chunk before it is not free.  Anything else is left alone.
 */
status
image_heap::hand_over_base (bounds &base) const
{
  constexpr size_t word = sizeof (uintptr_t), page = 4096;
  const uintptr_t start = as_address (m_blocks->base.get ()),
                  end = start + stock_size, top_pointer = m_bins + 2 * word;
  uintptr_t top = m_bins ? GOMP_TRY (read (top_pointer)) : 0, size = 0;
  if (m_bins && top == m_bins && base[0] == UINTPTR_MAX)
    top = start + 256 - 2 * word;
  else if (top > start && top < base[0] && base[0] <= end)
    size = base[0] - top;
  else
    return {};
  if (size && GOMP_TRY (read (top + word)) != (size | 1))
    return {};

  size += (end - top - size) / page * page;
  base = { top + size, top + size };
  GOMP_CHECK (write (top + word, size | 1));
  return write (top_pointer, top);
}

status
image_heap::after_constructors ()
{
  std::lock_guard guard (m_lock);
  const uintptr_t start = as_address (m_blocks->extension.get ());
  if (!start)
    return {};
  bounds base = GOMP_TRY (read_bounds ());
  GOMP_CHECK (hand_over_base (base));
  m_base_bounds = base;
  return write_bounds ({ start, start + m_blocks->size });
}

std::shared_ptr<const image_heap::blocks>
image_heap::hold () const
{
  std::lock_guard guard (m_lock);
  return m_blocks;
}

/* malloc never gives back the first page that it has taken.  */
result<size_t>
image_heap::spare_bytes_locked () const
{
  if (!m_base_bounds || m_blocks.use_count () > 1)
    return size_t{ 0 };
  const bool is_unused
      = GOMP_TRY (read_bounds ())[0] == as_address (m_blocks->extension.get ());
  return is_unused ? m_blocks->size : 0;
}

result<size_t>
image_heap::spare_bytes () const
{
  std::lock_guard guard (m_lock);
  return spare_bytes_locked ();
}

result<bool>
image_heap::shrink ()
{
  std::lock_guard guard (m_lock);
  if (GOMP_TRY (spare_bytes_locked ()) == 0)
    return false;
  GOMP_CHECK (write_bounds (
      std::exchange (m_base_bounds, std::nullopt).value_or (bounds{})));
  m_blocks->extension.reset ();
  m_blocks->size = stock_size;
  return true;
}

result<bool>
heap_list::shrink (size_t missing)
{
  std::lock_guard guard (lock);
  size_t spare = 0;
  for (const image_heap *each : all)
    spare += GOMP_TRY (each->spare_bytes ());
  if (spare >= missing)
    for (image_heap *each : all)
      if (GOMP_TRY (each->shrink ()))
        return true;
  return false;
}

} // namespace gomp::plugin::gcn
