#include "plugin/nvptx/heap.h"

#include <algorithm>

namespace gomp::plugin::nvptx
{

/* What one word of the bitmap stands for, and the most that a heap can have. */
static constexpr size_t word_bytes = 8 << 10, largest_heap = size_t{ 1 } << 38;

/* The driver's own heap is as large.  */
static constexpr size_t usual_size = 8 << 20;

static constexpr size_t shares = 32768;

static void
release (const device_heap::layout &region)
{
  for (CUdeviceptr each : { region.blocks, region.far_blocks })
    if (each)
      driver.cuMemFree (each);
}

device_heap::~device_heap () { std::ranges::for_each (m_regions, release); }

/* The last word makes up for the header of a block as large as the heap.  */
static size_t
words_for (size_t size)
{
  return (size + word_bytes - 1) / word_bytes + 1;
}

status
device_heap::add_region (size_t size)
{
  constexpr size_t cache_line = 128;
  if (size > largest_heap)
    return failure ("the heap cannot be larger than 256 GiB");

  const bool is_split = !m_asked && size > usual_size;
  const size_t far_words = is_split ? words_for (size) : 0;
  layout made = {};
  made.small_words = words_for (std::min (size, usual_size)) - 1;
  made.share = std::max<size_t> (size / shares, 1);
  made.near_words
      = made.small_words
        + (is_split ? words_for (usual_size) + 1 : words_for (size));
  made.words = made.near_words + far_words;
  const size_t blocks = made.near_words * word_bytes,
               books = cache_line + made.words * sizeof (uint64_t);
  GOMP_CHECK (CUDA (cuMemAlloc, &made.blocks, blocks + books));
  if (const status taken
      = is_split ? CUDA (cuMemAlloc, &made.far_blocks, far_words * word_bytes)
                 : status{};
      !taken.ok ())
    return driver.cuMemFree (made.blocks), taken;
  made.shares_taken = made.blocks + blocks;
  made.bitmap = made.shares_taken + cache_line;
  m_regions.push_back (made);
  m_size = size;
  GOMP_CHECK (CUDA (cuMemsetD8, made.shares_taken, 0, books));
  return is_split
             ? CUDA (cuMemsetD8,
                     made.bitmap + (made.near_words - 1) * sizeof (uint64_t),
                     0xff, sizeof (uint64_t))
             : status{};
}

/* A heap that nobody has asked for makes do with what there is.  */
status
device_heap::grow (size_t size)
{
  for (constexpr size_t least_size = 256 << 10; size > m_size; size /= 4)
    if (const status added = add_region (size);
        m_asked || size <= least_size || !added.is (cause::out_of_memory))
      GOMP_CHECK (added.adding (
          format (" (%zu bytes for the device's heap%s)", size,
                  m_asked ? ", from GOMP_OFFLOAD_HEAP_SIZE" : "")));
  return {};
}

/* The copy may return before it has landed, and kernels use other streams.  */
status
device_heap::announce (CUdeviceptr variable) const
{
  const layout newest = m_regions.empty () ? layout{} : m_regions.back ();
  GOMP_CHECK (CUDA (cuMemcpyHtoD, variable, &newest, sizeof newest));
  return CUDA (cuStreamSynchronize, nullptr);
}

status
device_heap::attach (CUdeviceptr variable, bool allocates)
{
  std::lock_guard guard (m_lock);
  if (m_regions.empty () || (allocates && !m_is_final))
    {
      size_t available = 0, total = 0;
      if (allocates)
        GOMP_CHECK (CUDA (cuMemGetInfo, &available, &total));
      GOMP_CHECK (
          grow (m_asked ? m_asked
                        : std::max (available / 32 & -usual_size, usual_size)));
      m_is_final = m_asked || allocates;
    }
  m_variables.push_back (variable);
  return announce (variable);
}

void
device_heap::detach (CUdeviceptr variable)
{
  std::lock_guard guard (m_lock);
  std::erase (m_variables, variable);
}

size_t
device_heap::spare_bytes () const
{
  return m_asked ? 0 : std::max<size_t> (m_size, usual_size) - usual_size;
}

status
device_heap::replace_region (size_t size)
{
  release (m_regions.back ());
  m_regions.pop_back ();
  m_size = 0;
  return grow (size);
}

status
device_heap::drop_far_blocks ()
{
  layout &region = m_regions.back ();
  region.words = region.near_words;
  region.share = usual_size / shares;
  m_size = usual_size;
  return CUDA (cuMemFree, std::exchange (region.far_blocks, 0));
}

/* Half of what could stay goes too, as more data is likely to follow.  */
result<bool>
device_heap::shrink (size_t bytes, bool around_blocks)
{
  std::lock_guard guard (m_lock);
  if (spare_bytes () == 0)
    return false;
  const layout old = m_regions.back ();
  std::vector<uint64_t> bitmap (old.words);
  GOMP_CHECK (CUDA (cuMemcpyDtoH, bitmap.data (), old.bitmap,
                    bitmap.size () * sizeof (uint64_t)));
  auto is_in_use = [&] (size_t first, size_t end) {
    return std::any_of (bitmap.data () + first, bitmap.data () + end,
                        std::identity ());
  };
  const bool has_near_blocks = is_in_use (0, old.near_words - 1);
  if (is_in_use (old.near_words, old.words)
      || (has_near_blocks && !around_blocks))
    return false;

  const size_t left = m_size - std::min<size_t> (m_size, bytes);
  const status changed
      = has_near_blocks
            ? drop_far_blocks ()
            : replace_region (std::max (left / 2 & -usual_size, usual_size));
  for (CUdeviceptr variable : m_variables)
    GOMP_CHECK (announce (variable));
  GOMP_CHECK (changed);
  return true;
}

} // namespace gomp::plugin::nvptx
