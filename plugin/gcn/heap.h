/* The memory behind malloc in device code.  Each image has a heap of its own.

   The base of the heap is stock's.  If the program's code allocates, a reserve
   extends it, as a large GPU has many threads.  newlib's sbrk cannot serve for
   that: malloc refuses memory below what it has, and never returns all of it.
   So once the constructors have run, we hand malloc the rest of the base as a
   free chunk, and leave it a top chunk that is too small to use.  malloc turns
   to the top only when no free chunk fits, so the extension is simply made the
   top.  It is empty whenever the top is back at its start.

   Threads: any.  */

#ifndef GOMP_PLUGIN_GCN_HEAP_H
#define GOMP_PLUGIN_GCN_HEAP_H

#include "plugin/gcn/memory.h"
#include "plugin/memory/reserves.h"

namespace gomp::plugin::gcn
{

class hsa_device;

class image_heap final : public reserve
{
public:
  /* The addresses of newlib's __heap_ptr, __heap_end and __malloc_av_, or zero.
   */
  struct variables
  {
    uintptr_t next, end, bins;
  };

  image_heap (hsa_device &device, variables newlib)
      : m_device (device), m_newlib (newlib)
  {
  }
  image_heap (const image_heap &) = delete;
  ~image_heap () override;

  /* ALLOCATES says whether the program's own code does.  */
  status open (bool allocates);
  status after_constructors ();

  void *
  base () const
  {
    return m_base.get ();
  }

  /* In bytes, of the larger part.  */
  size_t
  size () const
  {
    return std::max<size_t> (m_base_size, m_extension_size);
  }

  bool
  can_grow () const
  {
    return m_small_top;
  }
  result<size_t> take (size_t most) override;
  result<bool> give_back () override;

private:
  result<uintptr_t> read (uintptr_t address) const;
  status write (uintptr_t address, std::initializer_list<uintptr_t>) const;
  result<uintptr_t> find_top () const;

  hsa_device &m_device;
  const variables m_newlib;
  bool m_wants_extension = false;
  pool_block m_base, m_extension;
  size_t m_base_size = 0;
  std::atomic<size_t> m_extension_size = 0;
  /* The top chunk while there is no extension, or zero if there can be none. */
  uintptr_t m_small_top = 0;
};

} // namespace gomp::plugin::gcn

#endif
