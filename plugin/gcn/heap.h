/* The memory behind malloc in device code.  Each image has a heap of its own.

   If the program's code allocates, the heap grows with the GPU, as the number
   of threads does.  But memory that malloc has used can neither move nor be
   cut.  So the heap starts as stock's.  After the constructors, we give all of
   that to newlib's malloc, and point its sbrk to a larger extension.  malloc
   accepts such a gap if the new memory lies above the old.  A program that
   stock's heap serves never touches the extension, so that can be given back if
   the program's data does not fit beside it.

   Threads: any.  */

#ifndef GOMP_PLUGIN_GCN_HEAP_H
#define GOMP_PLUGIN_GCN_HEAP_H

#include "plugin/gcn/memory.h"

#include <array>
#include <mutex>
#include <vector>

namespace gomp::plugin::gcn
{

class hsa_device;

class image_heap
{
public:
  /* Nothing is given back while any kernel holds this.  */
  struct blocks
  {
    pool_block base, extension;
    /* Of the one that malloc takes from.  */
    uint64_t size;
  };

  /* These are the addresses of newlib's __heap_ptr and __heap_end, or zero.  */
  using bounds = std::array<uintptr_t, 2>;

  /* BINS is that of its __malloc_av_, or zero.  */
  image_heap (hsa_device &, bounds variables, uintptr_t bins);
  image_heap (const image_heap &) = delete;
  ~image_heap ();

  /* ALLOCATES says whether the program's own code does.  */
  status open (bool allocates);
  status after_constructors ();

  std::shared_ptr<const blocks> hold () const;

  /* What shrink would give back.  */
  result<size_t> spare_bytes () const;
  result<bool> shrink ();

private:
  bool allocate_both (size_t size, bool extension_first);
  result<uintptr_t> read (uintptr_t address) const;
  status write (uintptr_t address, uintptr_t value) const;
  status hand_over_base (bounds &) const;
  result<bounds> read_bounds () const;
  status write_bounds (bounds) const;
  result<size_t> spare_bytes_locked () const;

  hsa_device &m_device;
  const bounds m_variables;
  const uintptr_t m_bins;
  mutable std::mutex m_lock;
  const std::shared_ptr<blocks> m_blocks = std::make_shared<blocks> ();
  /* Those of the base, while the extension is in use.  */
  std::optional<bounds> m_base_bounds;
};

/* Those of one device.  */
struct heap_list
{
  /* As native_device::shrink_reserves, where MISSING bytes are not free.  */
  result<bool> shrink (size_t missing);

  std::mutex lock;
  std::vector<image_heap *> all;
};

} // namespace gomp::plugin::gcn

#endif
