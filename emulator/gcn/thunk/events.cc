/* Creating, setting and waiting for events.  */

#include "emulator/gcn/thunk/driver.h"

using namespace emulator;
using namespace emulator::gcn;
using namespace emulator::gcn::thunk;

namespace
{

/* The event through which the runtime hears of bad addresses.  */
std::atomic<HsaEvent *> memory_event;

/* Before it interrupts, a GPU writes to the event's word in this array.  */
u64
make_mailboxes ()
{
  memory &ram = the_machine ().ram;
  u64 size = events::limit * sizeof (u64);
  u64 address = ram.allocate ({ region_info::system, 0, size });
  return ram.grant (address, size, all_gpus ());
}

} // namespace

bool
thunk::raise_memory_fault (unsigned gpu, u64 address)
{
  HsaEvent *event = memory_event;
  if (!event)
    return false;
  HsaMemoryAccessFault &f = event->EventData.EventData.MemoryAccessFault;
  f.NodeId = node_of (gpu);
  f.VirtualAddress = address;
  f.Failure.NotPresent = 1;
  std::atomic_ref (f.Flags).store (HSA_EVENTID_MEMORY_FATAL_PROCESS);
  the_machine ().interrupts.set (event->EventId);
  return true;
}

HSAKMT_STATUS
hsaKmtCreateEvent (HsaEventDescriptor *descriptor, bool, bool is_set,
                   HsaEvent **result)
{
  static const u64 mailboxes = make_mailboxes ();
  if (!mailboxes || must_fail (driver_call::event))
    return HSAKMT_STATUS_NO_MEMORY;
  std::optional<u32> id = the_machine ().interrupts.create ();
  if (!id)
    return HSAKMT_STATUS_OUT_OF_RESOURCES;

  HsaEvent *event = *result = new HsaEvent ();
  event->EventId = *id;
  event->EventData.EventType = descriptor->EventType;
  event->EventData.HWData2 = mailboxes + *id * sizeof (u64);
  if (descriptor->EventType == HSA_EVENTTYPE_MEMORY)
    memory_event = event;
  return is_set ? hsaKmtSetEvent (event) : HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtDestroyEvent (HsaEvent *event)
{
  if (!event)
    return HSAKMT_STATUS_INVALID_HANDLE;
  if (event == memory_event)
    memory_event = nullptr;
  the_machine ().interrupts.destroy (event->EventId);
  delete event;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtSetEvent (HsaEvent *event)
{
  if (!event)
    return HSAKMT_STATUS_INVALID_HANDLE;
  the_machine ().interrupts.set (event->EventId);
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtWaitOnMultipleEvents_Ext (HsaEvent *list[], HSAuint32 count, bool all,
                                HSAuint32 milliseconds, uint64_t *ages)
{
  std::vector<u32> ids;
  for (HsaEvent *event : std::span (list, count))
    {
      if (!event)
        return HSAKMT_STATUS_INVALID_HANDLE;
      ids.push_back (event->EventId);
    }

  /* The caller may well be waiting for work that it has just submitted.  */
  machine &m = the_machine ();
  m.doorbells.poll ();
  return success_or (HSAKMT_STATUS_WAIT_TIMEOUT,
                     m.interrupts.wait (ids, ages, all, milliseconds));
}

HSAKMT_STATUS
hsaKmtWaitOnEvent_Ext (HsaEvent *event, HSAuint32 milliseconds, uint64_t *age)
{
  return hsaKmtWaitOnMultipleEvents_Ext (&event, 1, true, milliseconds, age);
}
