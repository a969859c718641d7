/* The memory behind malloc in device code.  Each image has a heap of its own.

   If the program's code allocates, the heap grows with the GPU, as the number
   of threads does.  But no block can move or be cut, and libgfortran's
   constructor takes some of it.  So the heap starts as stock's, and after the
   constructors we point newlib's sbrk to a larger extension.  Until a kernel
   has used that, it is given back if the program's data does not fit beside it.
   malloc accepts such a gap if the new memory lies above the old.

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

  image_heap (hsa_device &, bounds variables);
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
  result<bounds> read_bounds () const;
  status write_bounds (bounds) const;
  result<size_t> spare_bytes_locked () const;

  hsa_device &m_device;
  const bounds m_variables;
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
