/* What the entry points of libhsakmt share.  This folder only translates
   between that interface and the machine in the folder above.  */

#pragma once

#include "emulator/gcn/machine.h"

#include <hsakmt/hsakmt.h>

namespace emulator::gcn::thunk
{

/* The machine is made on first use and never destroyed, as programs launch
   kernels from their exit handlers.  */
machine &the_machine ();

/* Counts a CALL, and says whether the settings want this one to fail.  */
bool must_fail (driver_call call);

/* Nodes are numbered from zero: first the CPUs, then the GPUs.  */
unsigned cpu_count ();
unsigned node_count ();

inline bool
is_gpu (u32 node)
{
  return node >= cpu_count () && node < node_count ();
}

inline unsigned
gpu_of (u32 node)
{
  return node - cpu_count ();
}

inline u32
node_of (unsigned gpu)
{
  return gpu + cpu_count ();
}

inline gpu_set
all_gpus ()
{
  return (1U << the_machine ().config.gpus) - 1;
}

/* Tells the runtime that GPU could not reach ADDRESS.  Returns false if the
   runtime is not listening.  */
bool raise_memory_fault (unsigned gpu, u64 address);

inline HSAKMT_STATUS
success_or (HSAKMT_STATUS failure, bool succeeded)
{
  return succeeded ? HSAKMT_STATUS_SUCCESS : failure;
}

} // namespace emulator::gcn::thunk
