/* The memory behind malloc in device code, which ptx/runtime/heap.ptx hands
   out.

   The driver's 8 MiB leave each lane of a large GPU a few bytes, and gfortran
   takes automatic arrays and temporaries from there.  But a heap is memory that
   nothing else can have.  So the heap has a near part, which stays and is as
   good as the driver's, and a far part, which is a reserve.  Only a program
   whose own code allocates gets that.  Blocks that outlive their kernel cannot
   move, so malloc prefers the near part.  */

#ifndef GOMP_PLUGIN_NVPTX_HEAP_H
#define GOMP_PLUGIN_NVPTX_HEAP_H

#include "plugin/memory/reserves.h"
#include "plugin/nvptx/side-stream.h"

namespace gomp::plugin::nvptx
{

/* The heap of one device, which all its images share.  Any thread may call
   any member, but images are attached one at a time.  */
class device_heap final : public reserve
{
public:
  /* The value of the device's variable of this name.  It never changes.  */
  struct layout
  {
    static constexpr const char *variable = "__gomp_heap";
    /* A bit for each granule of BLOCKS, which is set while that is in use.  */
    CUdeviceptr bitmap, blocks;
    /* Of the bitmap.  Small blocks try the first SMALL_WORDS first, and large
       ones the others, so those find long runs.  */
    uint32_t words, small_words;
  };

  /* ASKED is the size that the user has set, or zero.  */
  device_heap (side_stream &upkeep, size_t asked)
      : m_upkeep (upkeep), m_asked (asked)
  {
  }
  device_heap (const device_heap &) = delete;
  ~device_heap () override;

  /* For an image whose own code ALLOCATES or does not.  */
  result<layout> attach (bool allocates);

  bool
  can_grow () const
  {
    return m_can_grow;
  }
  result<size_t> take (size_t most) override;
  result<bool> give_back () override;

  /* In bytes, of the largest block that it can have.  */
  size_t
  size () const
  {
    return m_size;
  }

private:
  status make_near_part (size_t size);
  status upload (CUdeviceptr, const auto &value);
  status announce (CUdeviceptr far_blocks, size_t size);

  side_stream &m_upkeep;
  const size_t m_asked;
  layout m_near = {};
  std::atomic<bool> m_can_grow = false;
  size_t m_near_size = 0;
  std::atomic<size_t> m_size = 0;

  /* The far part starts with its bitmap.  */
  CUdeviceptr m_far = 0;
};

} // namespace gomp::plugin::nvptx

#endif
