#include "plugin/nvptx/heap.h"

#include "base/range.h"
#include "plugin/nvptx/context.h"

#include <algorithm>

namespace gomp::plugin::nvptx
{

/* What one word of the bitmap stands for, and the most that a heap can have. */
static constexpr size_t word_bytes = 8 << 10, largest_heap = size_t{ 1 } << 38;

/* The driver's own heap is as large.  */
static constexpr size_t usual_size = 8 << 20;

static constexpr size_t shares = 32768, cache_line = 128;

namespace
{

/* What changes of a heap.  It lies just before the near bitmap.  */
struct books
{
  /* How many of the shares are taken; see admission.cc.  */
  alignas (cache_line) uint32_t shares_taken;

  /* Null, or the granules whose words are numbered after the near ones.  Before
     them lies the number of all words, and before that the far bitmap.  */
  alignas (cache_line) CUdeviceptr far_blocks;
  /* The bytes in a share.  */
  uint64_t share;

  /* The high half is the %gridid of the last launch to have searched the near
     part at length, and the low half the words that it has sought there.  */
  alignas (cache_line) uint64_t sought;
};

/* heap.ptx and admission.ptx reach these at fixed distances from the bitmap. */
static_assert (sizeof (books) == 384 && offsetof (books, far_blocks) == 128
               && offsetof (books, share) == 136
               && offsetof (books, sought) == 256);

} // namespace

device_heap::~device_heap ()
{
  for (CUdeviceptr each : { m_near.blocks, m_far })
    if (each)
      driver.cuMemFree (each);
}

/* The last word makes up for the header of a block as large as the heap.  */
static size_t
words_for (size_t size)
{
  return (size + word_bytes - 1) / word_bytes + 1;
}

static uint64_t
share_of (size_t size)
{
  return std::max<size_t> (size / shares, 1);
}

/* The usual heap and its books just fit in 16 MiB.  One more word is always
   taken, so that no block runs on into the far part.  The copies may return
   before they have landed, and kernels use other streams.  */
status
device_heap::make_near_part (size_t size)
{
  constexpr size_t most_small_words = 1016;
  if (size > largest_heap)
    return failure ("the heap cannot be larger than 256 GiB");

  const size_t small = std::min (words_for (size) - 1, most_small_words),
               words = small + words_for (size);
  std::vector<uint64_t> start (sizeof (books) / sizeof (uint64_t) + words + 1);
  start[offsetof (books, share) / sizeof (uint64_t)] = share_of (size);
  start.back () = UINT64_MAX;

  const size_t blocks = words * word_bytes,
               rest = start.size () * sizeof (uint64_t);
  GOMP_CHECK (CUDA (cuMemAlloc, &m_near.blocks, blocks + rest));
  m_near.bitmap = m_near.blocks + blocks + sizeof (books);
  m_near.words = words + 1;
  m_near.small_words = small;
  m_size = m_near_size = size;
  GOMP_CHECK (CUDA (cuMemcpyHtoD, m_near.blocks + blocks, start.data (), rest));
  return CUDA (cuStreamSynchronize, nullptr);
}

/* A heap that nobody has asked for makes do with what there is.  */
result<device_heap::layout>
device_heap::attach (bool allocates)
{
  constexpr size_t least_size = 256 << 10;
  for (size_t size = m_asked ? m_asked : usual_size; !m_near.bitmap; size /= 4)
    if (const status made = make_near_part (size);
        m_asked || size <= least_size || !made.is (cause::out_of_memory))
      GOMP_CHECK (made.adding (
          format (" (%zu bytes for the device's heap%s)", size,
                  m_asked ? ", from GOMP_OFFLOAD_HEAP_SIZE" : "")));
  if (allocates && !m_asked)
    m_can_grow = true;
  return m_near;
}

/* The driver has read pageable memory when the call returns.  */
status
device_heap::upload (CUdeviceptr place, const auto &value)
{
  return CUDA (cuMemcpyHtoDAsync, place, &value, sizeof value,
               GOMP_TRY (m_upkeep.handle ()));
}

/* Each of the two words makes sense alone, to a kernel that is running.  */
status
device_heap::announce (CUdeviceptr far_blocks, size_t size)
{
  const uint64_t values[] = { far_blocks, share_of (size) };
  GOMP_CHECK (upload (
      m_near.bitmap - sizeof (books) + offsetof (books, far_blocks), values));
  m_size = size;
  return CUDA (cuStreamSynchronize, GOMP_TRY (m_upkeep.handle ()));
}

result<size_t>
device_heap::take (size_t most)
{
  const size_t size = most & -usual_size, words = words_for (size);
  if (size <= usual_size)
    return size_t{ 0 };
  const relaxed_capture meanwhile;
  CUstream stream = GOMP_TRY (m_upkeep.handle ());

  const size_t head = align_up ((words + 1) * sizeof (uint64_t), cache_line);
  CUdeviceptr made = 0;
  const status taken = CUDA (cuMemAlloc, &made, head + words * word_bytes);
  if (taken.is (cause::out_of_memory))
    return size_t{ 0 };
  GOMP_CHECK (taken);
  m_far = made;

  GOMP_CHECK (
      CUDA (cuMemsetD32Async, m_far, 0, head / sizeof (uint32_t), stream));
  GOMP_CHECK (upload (m_far + head - sizeof (uint64_t), m_near.words + words));
  GOMP_CHECK (announce (m_far + head, size));
  return size;
}

result<bool>
device_heap::give_back ()
{
  if (!m_far)
    return true;
  const relaxed_capture meanwhile;
  CUstream stream = GOMP_TRY (m_upkeep.handle ());
  std::vector<uint64_t> bitmap (words_for (m_size));
  GOMP_CHECK (CUDA (cuMemcpyDtoHAsync, bitmap.data (), m_far,
                    bitmap.size () * sizeof (uint64_t), stream));
  GOMP_CHECK (CUDA (cuStreamSynchronize, stream));
  if (std::ranges::any_of (bitmap, std::identity ()))
    return false;

  GOMP_CHECK (announce (0, m_near_size));
  GOMP_CHECK (m_upkeep.release (std::exchange (m_far, 0)));
  return true;
}

} // namespace gomp::plugin::nvptx
