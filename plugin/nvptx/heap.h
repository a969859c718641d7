/* The memory behind malloc in device code, which ptx/runtime/heap.ptx hands
   out.

   The driver's 8 MiB leave each lane of a large GPU a few bytes, and gfortran
   takes automatic arrays and temporaries from there.  But a heap is memory that
   nothing else can have.  So it is large only once there is an image whose own
   code allocates, and it shrinks if the program's data does not fit beside it.
   Blocks that outlive their kernel cannot move.  But they are mostly few, and
   then lie at the start, so the rest is an allocation of its own.  */

#ifndef GOMP_PLUGIN_NVPTX_HEAP_H
#define GOMP_PLUGIN_NVPTX_HEAP_H

#include "plugin/nvptx/driver.h"

#include <atomic>
#include <mutex>
#include <vector>

namespace gomp::plugin::nvptx
{

/* The heap of one device, which all its images share.  Any thread may call
   any member.  */
class device_heap
{
public:
  /* The value of the device's variable of this name.  */
  struct layout
  {
    static constexpr const char *variable = "__gomp_heap";
    /* A bit for each granule of BLOCKS, which is set while that is in use.  */
    CUdeviceptr bitmap, blocks;
    /* Of the bitmap.  Small blocks try the first SMALL_WORDS first, and large
       ones never, so those find long runs.  */
    uint32_t words, small_words;
    /* How many shares are taken, and the bytes in one; see admission.cc.  */
    CUdeviceptr shares_taken;
    uint64_t share;
    /* Null, or the granules of the words from NEAR_WORDS on.  */
    CUdeviceptr far_blocks;
    uint32_t near_words;
  };

  /* ASKED is the size that the user has set, or zero.  */
  explicit device_heap (size_t asked) : m_asked (asked) {}
  device_heap (const device_heap &) = delete;
  ~device_heap ();

  /* Sets the VARIABLE of an image, whose own code ALLOCATES or does not, and
     keeps it right until detach.  */
  status attach (CUdeviceptr variable, bool allocates);
  void detach (CUdeviceptr variable);

  /* What shrink could give back at most.  */
  size_t spare_bytes () const;

  /* Gives back at least BYTES or all that is spare, unless a block is live, and
     tells whether it did.  AROUND_BLOCKS, it gives up the far ones if those are
     free.  No kernel may run meanwhile.  */
  result<bool> shrink (size_t bytes, bool around_blocks);

  /* In bytes, apart from the room for small blocks.  */
  size_t
  size () const
  {
    return m_size;
  }

private:
  status add_region (size_t size);
  status grow (size_t size);
  status replace_region (size_t size);
  status drop_far_blocks ();
  status announce (CUdeviceptr variable) const;

  const size_t m_asked;
  std::mutex m_lock;
  std::vector<CUdeviceptr> m_variables;
  /* Earlier images keep theirs.  Any image can free a block of any.  */
  std::vector<layout> m_regions;
  std::atomic<size_t> m_size = 0;
  bool m_is_final = false;
};

} // namespace gomp::plugin::nvptx

#endif
