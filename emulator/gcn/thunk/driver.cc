/* Opening the driver, and its global state.  */

#include "emulator/gcn/thunk/driver.h"

#include <cstdlib>
#include <libdrm/amdgpu.h>
#include <unistd.h>

using namespace emulator;
using namespace emulator::gcn;
using namespace emulator::gcn::thunk;

namespace
{

/* ROCr packs small buffers into shared blocks, which would hide overruns and
   missing grants.  It reads this variable before it first calls us.  */
[[gnu::constructor]] void
ask_for_separate_buffers ()
{
  setenv ("HSA_DISABLE_FRAGMENT_ALLOCATOR", "1", false);
}

machine *
make_machine ()
{
  settings s;
  if (std::string problem = s.parse (environ); !problem.empty ())
    die (problem);
  if (s.sm)
    s.gpus = 0;
  if (!s.compute_units)
    s.compute_units = 4;
  return new machine (s);
}

} // namespace

machine &
thunk::the_machine ()
{
  static machine *const instance = make_machine ();
  return *instance;
}

bool
thunk::must_fail (driver_call call)
{
  static std::atomic<u64> calls;
  const settings::failure &fail = the_machine ().config.fail;
  if (call != fail.call)
    return false;
  u64 number = ++calls;
  if (number < fail.first || number > fail.last)
    return false;
  the_machine ().trace ("failing call %lu, as asked", number);
  return true;
}

HSAKMT_STATUS
hsaKmtOpenKFD ()
{
  return success_or (HSAKMT_STATUS_KERNEL_IO_CHANNEL_NOT_OPENED,
                     !must_fail (driver_call::open));
}

/* From version 1.14 on, the runtime waits with event ages.  */
HSAKMT_STATUS
hsaKmtGetVersion (HsaVersionInfo *version)
{
  *version = { 1, 14 };
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtRuntimeEnable (void *code_objects, bool)
{
  the_machine ().code_objects = static_cast<r_debug *> (code_objects);
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtGetRuntimeCapabilities (HSAuint32 *mask)
{
  *mask = 0;
  return HSAKMT_STATUS_SUCCESS;
}

/* The mode also decides which code objects load.  */
HSAKMT_STATUS
hsaKmtSetXNACKMode (HSAint32 enable)
{
  the_machine ().ram.xnack = enable;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtGetXNACKMode (HSAint32 *enable)
{
  *enable = the_machine ().ram.xnack;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtGetClockCounters (HSAuint32, HsaClockCounters *counters)
{
  u64 now = nanoseconds ();
  *counters = { gpu_clock (), now, now, 1'000'000'000 };
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtGetAMDGPUDeviceHandle (HSAuint32 node, HsaAMDGPUDeviceHandle *handle)
{
  *handle = &the_machine ();
  return success_or (HSAKMT_STATUS_INVALID_NODE_UNIT, is_gpu (node));
}

/* The runtime passes that handle to this one function of libdrm.  Ours is found
   first, because the runtime names libhsakmt before libdrm.  */
int
amdgpu_query_gpu_info (amdgpu_device_handle, amdgpu_gpu_info *info)
{
  *info = {};
  info->gpu_counter_freq = gpu_clock_khz;
  return 0;
}
