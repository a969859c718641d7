/* Allocating, pinning and granting memory.  */

#include "emulator/gcn/thunk/driver.h"

using namespace emulator;
using namespace emulator::gcn;
using namespace emulator::gcn::thunk;

namespace
{

HSAKMT_STATUS
map_to (gpu_set gpus, void *address, u64 size, HSAuint64 *device_address)
{
  machine &m = the_machine ();
  m.trace ("grant %p to GPUs %#x", address, gpus);
  u64 result = must_fail (driver_call::map)
                   ? 0
                   : m.ram.grant (u64 (address), size, gpus);
  if (device_address)
    *device_address = result;
  return success_or (HSAKMT_STATUS_ERROR, result);
}

} // namespace

HSAKMT_STATUS
hsaKmtAllocMemory (HSAuint32 node, HSAuint64 size, HsaMemFlags flags,
                   void **address)
{
  if (node >= node_count ())
    return HSAKMT_STATUS_INVALID_NODE_UNIT;
  if (flags.ui32.NoAddress || flags.ui32.OnlyAddress || flags.ui32.FixedAddress)
    return HSAKMT_STATUS_NOT_SUPPORTED;
  if (must_fail (driver_call::allocate))
    return HSAKMT_STATUS_NO_MEMORY;

  region_info request = { region_info::system, 0, size, flags.Value };
  if (flags.ui32.Scratch)
    request.kind = region_info::reserved;
  else if (!is_gpu (node))
    request.owner = node;
  else if (!flags.ui32.GTTAccess)
    request = { region_info::device, gpu_of (node), size, flags.Value };

  machine &m = the_machine ();
  *address = (void *)m.ram.allocate (request);
  m.trace ("allocate %lu bytes on %s %u: %p", size,
           is_gpu (node) ? "GPU" : "CPU", is_gpu (node) ? gpu_of (node) : node,
           *address);
  return success_or (HSAKMT_STATUS_NO_MEMORY, *address);
}

HSAKMT_STATUS
hsaKmtFreeMemory (void *address, HSAuint64)
{
  the_machine ().trace ("free %p", address);
  return success_or (HSAKMT_STATUS_INVALID_PARAMETER,
                     the_machine ().ram.release (u64 (address)));
}

HSAKMT_STATUS
hsaKmtAvailableMemory (HSAuint32 node, HSAuint64 *bytes)
{
  if (!is_gpu (node))
    return HSAKMT_STATUS_INVALID_NODE_UNIT;
  *bytes = the_machine ().ram.available (gpu_of (node));
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtRegisterMemoryWithFlags (void *address, HSAuint64 size, HsaMemFlags flags)
{
  machine &m = the_machine ();
  m.trace ("pin %lu bytes at %p", size, address);
  m.doorbells.expect_work ();
  return success_or (HSAKMT_STATUS_ERROR,
                     !must_fail (driver_call::pin)
                         && m.ram.pin (u64 (address), size, flags.Value));
}

HSAKMT_STATUS
hsaKmtDeregisterMemory (void *address)
{
  the_machine ().trace ("unpin %p", address);
  return success_or (HSAKMT_STATUS_MEMORY_NOT_REGISTERED,
                     the_machine ().ram.unpin (u64 (address)));
}

HSAKMT_STATUS
hsaKmtMapMemoryToGPU (void *address, HSAuint64 size, HSAuint64 *device_address)
{
  return map_to (all_gpus (), address, size, device_address);
}

HSAKMT_STATUS
hsaKmtMapMemoryToGPUNodes (void *address, HSAuint64 size,
                           HSAuint64 *device_address, HsaMemMapFlags,
                           HSAuint64 count, HSAuint32 *nodes)
{
  gpu_set gpus = 0;
  for (u32 node : std::span (nodes, count))
    {
      if (!is_gpu (node))
        return HSAKMT_STATUS_INVALID_NODE_UNIT;
      gpus |= 1U << gpu_of (node);
    }
  return map_to (gpus, address, size, device_address);
}

HSAKMT_STATUS
hsaKmtUnmapMemoryToGPU (void *address)
{
  return success_or (HSAKMT_STATUS_INVALID_PARAMETER,
                     the_machine ().ram.revoke (u64 (address)));
}

HSAKMT_STATUS
hsaKmtQueryPointerInfo (const void *pointer, HsaPointerInfo *info)
{
  *info = {};
  auto r = the_machine ().ram.find (u64 (pointer));
  if (!r || r->kind == region_info::reserved)
    return HSAKMT_STATUS_ERROR;

  info->Type = r->kind == region_info::pinned ? HSA_POINTER_REGISTERED_USER
                                              : HSA_POINTER_ALLOCATED;
  info->Node = r->kind == region_info::device ? node_of (r->owner) : r->owner;
  info->MemFlags.Value = r->flags;
  info->CPUAddress = (void *)r->host_address;
  info->GPUAddress = r->address;
  info->SizeInBytes = r->size;

  /* The caller copies this list before it asks again.  */
  static thread_local u32 nodes[max_gpus];
  for (unsigned gpu = 0; gpu < max_gpus; gpu++)
    if (r->grants >> gpu & 1)
      nodes[info->NMappedNodes++] = node_of (gpu);
  info->MappedNodes = nodes;
  return HSAKMT_STATUS_SUCCESS;
}
