/* Device memory and pinned host memory.  */

#include "emulator/nvptx/driver/state.h"

#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

namespace emulator::nvptx
{

/* A block above the first size is mapped, with a page to spare after it.
   Smaller ones come from malloc, where AddressSanitizer watches them.  Only the
   second size at each end gets junk, so that a gigabyte of stacks costs
   little.  */
static constexpr size_t small_block_limit = 64 << 10, junk_limit = 1 << 20;
static constexpr size_t spare_bytes = 4096;

/* What a block of KIND counts against, or null.  */
static size_t *
account_for (context *owner, memory_kind kind)
{
  if (kind == memory_kind::device || kind == memory_kind::managed)
    return &state ().memory_used[owner->device];
  return kind == memory_kind::heap ? &owner->heap_used : nullptr;
}

static size_t
free_bytes (CUdevice device)
{
  const size_t used = state ().memory_used[device];
  return used < machine ().memory ? machine ().memory - used : 0;
}

char *
allocate (context *owner, size_t size, memory_kind kind, size_t alignment)
{
  void *memory = nullptr;
  if (size > small_block_limit && size < hidden_bit)
    memory = mmap (nullptr, size + spare_bytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  else if (size > small_block_limit
           || posix_memalign (&memory, std::max<size_t> (alignment, 16), size))
    return nullptr;
  if (memory == MAP_FAILED)
    return nullptr;

  char *start = static_cast<char *> (memory);
  const size_t edge = std::min (size, junk_limit);
  if (kind < memory_kind::variable
      && !(kind == memory_kind::pinned && machine ().clears_pinned_memory))
    {
      memset (start, junk, edge);
      memset (start + std::max (edge, size - edge), junk,
              std::min (edge, size - edge));
    }
  else if (size <= small_block_limit)
    memset (start, 0, size);

  auto address = reinterpret_cast<uintptr_t> (start);
  if (machine ().hides_device_memory && kind != memory_kind::pinned
      && kind != memory_kind::managed)
    address |= hidden_bit;
  if (size_t *account = account_for (owner, kind))
    *account += size;
  state ().allocations[address] = { pointer (address), size, kind, owner };
  if (machine ().trace && kind < memory_kind::heap)
    report (format ("GPU %d: %zu bytes of %s memory at %#lx", owner->device,
                    size, kind == memory_kind::pinned ? "pinned" : "device",
                    address));
  return pointer (address);
}

void
deallocate (const char *start)
{
  auto node
      = state ().allocations.extract (reinterpret_cast<uintptr_t> (start));
  const allocation &block = node.mapped ();
  if (size_t *account = account_for (block.owner, block.kind))
    *account -= block.size;
  state ().generation++;
  if (block.registered)
    return;
  if (block.size > small_block_limit)
    munmap (host_view (block.start), block.size + spare_bytes);
  else
    free (host_view (block.start));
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

/* Without a stream to FOLLOW, this waits for the whole context.  */
static CUresult
free_block (call &this_call, const void *start, memory_kind kind, int &count,
            stream *follow = nullptr)
{
  auto valid = [&] {
    const allocation *block = find_allocation (start, 1);
    const bool fits = block && block->start == start
                      && (block->kind == kind
                          || (block->kind == memory_kind::managed
                              && kind == memory_kind::device));
    return fits ? block : nullptr;
  };
  REFUSE_IF (!valid (), CUDA_ERROR_INVALID_VALUE);
  CUresult error = follow ? drain (this_call, *follow)
                          : quiesce (this_call, *valid ()->owner);
  REFUSE_IF (error, error);

  /* Another thread may have freed it while we waited.  */
  REFUSE_IF (!valid (), CUDA_ERROR_INVALID_VALUE);
  deallocate (valid ()->start);
  count--;
  return CUDA_SUCCESS;
}

static CUresult
allocate_on_device (call &this_call, CUdeviceptr *address, size_t size,
                    memory_kind kind)
{
  REFUSE_IF (size > free_bytes (this_call.current->device),
             CUDA_ERROR_OUT_OF_MEMORY);
  char *start = allocate (this_call.current, size, kind);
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
  return allocate_on_device (this_call, address, size, memory_kind::device);
}

CUresult
cuMemAllocManaged (CUdeviceptr *address, size_t size, unsigned flags)
{
  ENTER (context);
  REFUSE_IF (!size || flags != CU_MEM_ATTACH_GLOBAL, CUDA_ERROR_INVALID_VALUE);
  return allocate_on_device (this_call, address, size, memory_kind::managed);
}

CUresult
cuMemFree_v2 (CUdeviceptr address)
{
  ENTER (context);
  return free_block (this_call, pointer (address), memory_kind::device,
                     state ().live.allocations);
}

/* The real one returns at once.  */
CUresult
cuMemFreeAsync (CUdeviceptr address, CUstream on)
{
  ENTER (context);
  stream *follow = stream_for_work (this_call, on);
  REFUSE_IF (!follow, CUDA_ERROR_INVALID_VALUE);
  return free_block (this_call, pointer (address), memory_kind::device,
                     state ().live.allocations, follow);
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
cuMemAllocHost_v2 (void **address, size_t size)
{
  return cuMemHostAlloc (address, size, 0);
}

CUresult
cuMemHostRegister_v2 (void *address, size_t size, unsigned)
{
  ENTER (context);
  REFUSE_IF (!size || find_allocation (address, 1), CUDA_ERROR_INVALID_VALUE);
  state ().allocations[reinterpret_cast<uintptr_t> (address)]
      = { static_cast<char *> (address), size, memory_kind::pinned,
          this_call.current, true };
  state ().live.pinned++;
  return CUDA_SUCCESS;
}

CUresult
cuMemHostUnregister (void *address)
{
  return cuMemFreeHost (address);
}

CUresult
cuMemHostGetDevicePointer_v2 (CUdeviceptr *result, void *address, unsigned)
{
  ENTER (context);
  const allocation *block = find_allocation (address, 1);
  REFUSE_IF (!block || block->kind != memory_kind::pinned,
             CUDA_ERROR_INVALID_VALUE);
  *result = reinterpret_cast<CUdeviceptr> (address);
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
  constexpr CUpointer_attribute owning_context{ 1 };
  if (which == owning_context)
    *static_cast<context **> (value) = block->owner;
  else if (which == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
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
