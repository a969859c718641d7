/* Creating and destroying queues, and passing their faults on.  */

#include "emulator/gcn/queue.h"
#include "emulator/gcn/thunk/driver.h"

#include <cstdlib>

using namespace emulator;
using namespace emulator::gcn;
using namespace emulator::gcn::thunk;

namespace
{

HSA_DBG_TRAP_EXCEPTION_CODE
exception_code (fault::cause why)
{
  switch (why)
    {
    case fault::bad_address:
    case fault::bad_lds_address:
      return HSA_DBG_EC_QUEUE_WAVE_APERTURE_VIOLATION;
    case fault::illegal_instruction:
      return HSA_DBG_EC_QUEUE_WAVE_ILLEGAL_INSTRUCTION;
    case fault::trap:
      return HSA_DBG_EC_QUEUE_WAVE_TRAP;
    case fault::bad_dimensions:
      return HSA_DBG_EC_QUEUE_PACKET_DISPATCH_DIM_INVALID;
    case fault::bad_group_size:
      return HSA_DBG_EC_QUEUE_PACKET_DISPATCH_WORK_GROUP_SIZE_INVALID;
    case fault::bad_lds_size:
      return HSA_DBG_EC_QUEUE_PACKET_DISPATCH_GROUP_SEGMENT_SIZE_INVALID;
    case fault::bad_packet:
      break;
    }
  return HSA_DBG_EC_QUEUE_PACKET_UNSUPPORTED;
}

/* Tells the runtime of a fault as the real driver would: a bad address concerns
   the process, and anything else the queue.  */
struct fault_route
{
  unsigned gpu;
  volatile HSAint64 *reason;
  u32 event;

  void
  operator() (const fault &f) const
  {
    if (f.why == fault::bad_address && raise_memory_fault (gpu, f.address))
      return;
    if (!reason)
      std::abort ();
    __atomic_fetch_or (reason, HSA_EC_MASK (exception_code (f.why)),
                       __ATOMIC_SEQ_CST);
    the_machine ().interrupts.set (event);
  }
};

} // namespace

HSAKMT_STATUS
hsaKmtCreateQueue (HSAuint32 node, HSA_QUEUE_TYPE type, HSAuint32,
                   HSA_QUEUE_PRIORITY, void *address, HSAuint64 size,
                   HsaEvent *event, HsaQueueResource *resource)
try
  {
    bool aql = type == HSA_QUEUE_COMPUTE_AQL;
    if (!is_gpu (node))
      return HSAKMT_STATUS_INVALID_NODE_UNIT;
    if (!aql && type != HSA_QUEUE_SDMA && type != HSA_QUEUE_SDMA_XGMI)
      return HSAKMT_STATUS_NOT_SUPPORTED;
    if (must_fail (driver_call::queue))
      return HSAKMT_STATUS_OUT_OF_RESOURCES;

    machine &m = the_machine ();
    unsigned gpu = gpu_of (node);
    m.trace ("GPU %u: create %s queue", gpu, aql ? "an AQL" : "an SDMA");
    ring packets = { u64 (address), size, nullptr, nullptr };
    fault_route route = { gpu, nullptr, event ? event->EventId : 0 };
    if (aql)
      {
        packets.read_index = resource->Queue_read_ptr_aql;
        packets.write_index = resource->Queue_write_ptr_aql;
        route.reason = resource->ErrorReason;
      }

    auto *q = new queue (m, gpu, packets,
                         aql ? make_aql_processor : make_sdma_processor, route);
    resource->QueueId = u64 (q);
    resource->QueueDoorBell = u64 (q->doorbell_word ());
    resource->Queue_read_ptr_aql = q->packets.read_index;
    resource->Queue_write_ptr_aql = q->packets.write_index;
    return HSAKMT_STATUS_SUCCESS;
  }
catch (const std::exception &)
  {
    return HSAKMT_STATUS_OUT_OF_RESOURCES;
  }

HSAKMT_STATUS
hsaKmtUpdateQueue (HSA_QUEUEID id, HSAuint32 percentage, HSA_QUEUE_PRIORITY,
                   void *, HSAuint64, HsaEvent *)
{
  ((queue *)id)->suspend (percentage == 0);
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtDestroyQueue (HSA_QUEUEID id)
{
  delete (queue *)id;
  return HSAKMT_STATUS_SUCCESS;
}
