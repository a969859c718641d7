/* Managed and pinned memory, and what the GPU can access.  */

#include "plugin/abi/entry.h"
#include "plugin/nvptx/device.h"

namespace gomp::plugin::nvptx
{

status
cuda_device::fill (void *block, unsigned char value, size_t size)
{
  return CUDA (cuMemsetD8, device_address (block), value, size);
}

result<void *>
cuda_device::allocate_managed (size_t size)
{
  CUdeviceptr block = 0;
  GOMP_CHECK (CUDA (cuMemAllocManaged, &block, size, CU_MEM_ATTACH_GLOBAL));
  return reinterpret_cast<void *> (block);
}

status
cuda_device::release_managed (void *block)
{
  return release (block);
}

/* A kernel must be able to use the address as it is.  The range may run through
   several allocations.  */
result<bool>
cuda_device::can_access (const void *address, size_t size)
{
  const CUdeviceptr first = device_address (address);
  for (CUdeviceptr at = first; at - first < size;)
    {
      if (GOMP_TRY (pointer_attribute (CU_POINTER_ATTRIBUTE_DEVICE_POINTER, at))
          != at)
        return false;
      const CUdeviceptr end
          = GOMP_TRY (
                pointer_attribute (CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, at))
            + GOMP_TRY (
                pointer_attribute (CU_POINTER_ATTRIBUTE_RANGE_SIZE, at));
      if (end <= at)
        return false;
      at = end;
    }
  return true;
}

} // namespace gomp::plugin::nvptx

/* Only one plugin may offer pinned memory, and libgomp has started its first
   device.  With unified addressing the memory is pinned for all of them.  */

using namespace gomp;
using namespace gomp::plugin;
using namespace nvptx;

/* Calls BODY with that device.  The thread may be working with another, as an
   MPI rank is, and keeps that one's context.  */
template <typename Body>
static status
with_first_device (Body &&body)
{
  CUcontext before = nullptr;
  if (!in_forked_child ())
    GOMP_CHECK (CUDA (cuCtxGetCurrent, &before));
  status outcome = with_device (0, body);
  if (before)
    GOMP_CHECK (CUDA (cuCtxSetCurrent, before));
  return outcome;
}

bool
GOMP_OFFLOAD_page_locked_host_alloc (void **block, size_t size)
{
  *block = nullptr;
  return size == 0
         || succeeded (with_first_device ([&] (device &dev) -> status {
              result<void *> got = dev.native->allocate_pinned (size);
              if (!got.is (cause::out_of_memory))
                *block = GOMP_TRY (got);
              return {};
            }));
}

bool
GOMP_OFFLOAD_page_locked_host_free (void *block)
{
  if (in_forked_child () || dying ())
    return true;
  const status outcome = with_first_device ([block] (device &dev) {
    return release_when_safe (dev, [block] (native_device &native) {
      return native.release_pinned (block);
    });
  });
  return outcome.is (cause::driver_gone) || succeeded (outcome);
}
