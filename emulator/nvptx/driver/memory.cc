/* Device memory and pinned host memory.  */

#include "emulator/nvptx/driver/state.h"

#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

namespace emulator::nvptx
{

/* A block above this size is mapped, and only this much at each end gets junk,
   so that a gigabyte of stacks costs nothing.  Smaller ones come from malloc,
   where AddressSanitizer watches them.  */
static constexpr size_t small_block_limit = 64 << 10;
static constexpr int junk = 0xa5;

static size_t
free_bytes (CUdevice device)
{
  size_t used = 0;
  for (auto &[start, block] : state ().allocations)
    if (block.kind == memory_kind::device && block.owner->device == device)
      used += block.size;
  return used < machine ().memory ? machine ().memory - used : 0;
}

char *
allocate (context *owner, size_t size, memory_kind kind)
{
  if (kind == memory_kind::device && size > free_bytes (owner->device))
    return nullptr;

  void *memory = nullptr;
  if (size > small_block_limit)
    memory = mmap (nullptr, size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  else if (posix_memalign (&memory, 256, size))
    return nullptr;
  if (memory == MAP_FAILED)
    return nullptr;

  char *start = static_cast<char *> (memory);
  size_t edge = std::min (size, small_block_limit);
  memset (start, junk, edge);
  memset (start + size - edge, junk, edge);
  state ().allocations[reinterpret_cast<uintptr_t> (start)]
      = { start, size, kind, owner };
  return start;
}

void
deallocate (const char *start)
{
  auto node
      = state ().allocations.extract (reinterpret_cast<uintptr_t> (start));
  const allocation &block = node.mapped ();
  if (block.size > small_block_limit)
    munmap (block.start, block.size);
  else
    free (block.start);
}

void
destroy_allocations (context *owner)
{
  auto &all = state ().allocations;
  for (auto it = all.begin (); it != all.end ();)
    if (const allocation &block = it++->second; block.owner == owner)
      deallocate (block.start);
}

const allocation *
find_allocation (const void *address, size_t size)
{
  auto number = reinterpret_cast<uintptr_t> (address);
  auto next = state ().allocations.upper_bound (number);
  if (next == state ().allocations.begin ())
    return nullptr;
  auto &[start, block] = *--next;
  size_t offset = number - start;
  return offset < block.size && size <= block.size - offset ? &block : nullptr;
}

static CUresult
free_block (call &this_call, const void *start, memory_kind kind, int &count)
{
  auto valid = [&] {
    const allocation *block = find_allocation (start, 1);
    return block && block->start == start && block->kind == kind ? block
                                                                 : nullptr;
  };
  REFUSE_IF (!valid (), CUDA_ERROR_INVALID_VALUE);
  CUresult error = drain (this_call, *valid ()->owner);
  REFUSE_IF (error, error);

  /* Another thread may have freed it while we waited.  */
  REFUSE_IF (!valid (), CUDA_ERROR_INVALID_VALUE);
  deallocate (valid ()->start);
  count--;
  return CUDA_SUCCESS;
}

static CUresult
allocate_on_device (call &this_call, CUdeviceptr *address, size_t size)
{
  char *start = allocate (this_call.current, size, memory_kind::device);
  REFUSE_IF (!start, CUDA_ERROR_OUT_OF_MEMORY);
  *address = reinterpret_cast<CUdeviceptr> (start);
  state ().live.allocations++;
  return CUDA_SUCCESS;
}

CUresult
cuMemAlloc_v2 (CUdeviceptr *address, size_t size)
{
  ENTER (context);
  REFUSE_IF (!size, CUDA_ERROR_INVALID_VALUE);
  return allocate_on_device (this_call, address, size);
}

/* The host can touch all of the stand-in's device memory.  */
CUresult
cuMemAllocManaged (CUdeviceptr *address, size_t size, unsigned flags)
{
  ENTER (context);
  REFUSE_IF (!size || flags != CU_MEM_ATTACH_GLOBAL, CUDA_ERROR_INVALID_VALUE);
  return allocate_on_device (this_call, address, size);
}

CUresult
cuMemFree_v2 (CUdeviceptr address)
{
  ENTER (context);
  return free_block (this_call, pointer (address), memory_kind::device,
                     state ().live.allocations);
}

/* With unified addressing, all pinned memory is portable and mapped, whatever
   the flags say.  */
CUresult
cuMemHostAlloc (void **address, size_t size, unsigned)
{
  ENTER (context);
  REFUSE_IF (!size, CUDA_ERROR_INVALID_VALUE);
  *address = allocate (this_call.current, size, memory_kind::pinned);
  REFUSE_IF (!*address, CUDA_ERROR_OUT_OF_MEMORY);
  state ().live.pinned++;
  return CUDA_SUCCESS;
}

CUresult
cuMemFreeHost (void *address)
{
  ENTER (context);
  return free_block (this_call, address, memory_kind::pinned,
                     state ().live.pinned);
}

CUresult
cuMemGetInfo_v2 (size_t *available, size_t *total)
{
  ENTER (context);
  *available = free_bytes (this_call.current->device);
  *total = machine ().memory;
  return CUDA_SUCCESS;
}

CUresult
cuMemGetAddressRange_v2 (CUdeviceptr *start, size_t *size, CUdeviceptr address)
{
  ENTER (context);
  const allocation *block = find_allocation (pointer (address), 1);
  REFUSE_IF (!block, CUDA_ERROR_NOT_FOUND);
  if (start)
    *start = reinterpret_cast<CUdeviceptr> (block->start);
  if (size)
    *size = block->size;
  return CUDA_SUCCESS;
}

/* No peer access is ever enabled.  */
CUresult
cuPointerGetAttribute (void *value, CUpointer_attribute which,
                       CUdeviceptr address)
{
  ENTER (context);
  const allocation *block = find_allocation (pointer (address), 1);
  REFUSE_IF (!block, CUDA_ERROR_INVALID_VALUE);
  auto &answer = *static_cast<CUdeviceptr *> (value);
  if (which == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
    *static_cast<unsigned *> (value) = block->kind == memory_kind::pinned
                                           ? CU_MEMORYTYPE_HOST
                                           : CU_MEMORYTYPE_DEVICE;
  else if (which == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS)
    *static_cast<unsigned *> (value) = false;
  else if (which == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
    answer = reinterpret_cast<CUdeviceptr> (block->start);
  else if (which == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
    answer = block->size;
  else if (block->kind == memory_kind::pinned
           || block->owner->device == this_call.current->device)
    answer = address;
  else
    return CUDA_ERROR_INVALID_VALUE;
  return CUDA_SUCCESS;
}

} // namespace emulator::nvptx
