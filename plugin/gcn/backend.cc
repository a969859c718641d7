/* Finding the GPUs.  */

#include "plugin/common/profiling.h"
#include "plugin/gcn/device.h"
#include "plugin/gcn/fault.h"

namespace gomp::plugin::gcn
{

/* Never freed, since the program keeps pointers into it.  */
static topology *machine;

static result<int>
discover ()
{
  if (!GOMP_TRY (start_runtime ()))
    return 0;

  machine = new topology;
  GOMP_CHECK (survey (*machine));
  if (!machine->gpus.empty ())
    GOMP_CHECK (watch_for_memory_faults ());
  return static_cast<int> (machine->gpus.size ());
}

static result<std::unique_ptr<native_device>>
open (int ord, const settings &config)
{
  return hsa_device::open (*machine, machine->gpus[ord], config);
}

} // namespace gomp::plugin::gcn

constinit const gomp::plugin::backend gomp::plugin::this_backend = {
  .name = "gcn",
  .type = OFFLOAD_TARGET_TYPE_GCN,
  .requirements = GOMP_REQUIRES_UNIFIED_ADDRESS | GOMP_REQUIRES_REVERSE_OFFLOAD,
  .profiling_api = acc_device_api_other,
  .profiling_freed_size = 0,
  .discover = gcn::discover,
  .open = gcn::open,
};
