/* Finding and describing the GPUs.  */

#include "base/inheritance.h"
#include "base/units.h"
#include "plugin/abi/info.h"
#include "plugin/abi/profiling.h"
#include "plugin/nvptx/device.h"

#include <charconv>
#include <cstdio>

namespace gomp::plugin::nvptx
{

/* One for each GPU.  Never freed, since the program keeps pointers into them.
 */
static identity *gpus;

/* What to do about the failure CODE of cuInit, or null.  The cases are the
   CUDA_ERROR_ values of cuda.h that nothing else has a use for.  */
static const char *
start_up_advice (unsigned code)
{
  switch (code)
    {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return "the driver reserves much address space, so lift any limit of "
             "'ulimit -v'";
    case 3: /* NOT_INITIALIZED */
      return "a process cannot use a driver that its parent had started "
             "before a fork; otherwise, see what nvidia-smi says";
    case 46: /* DEVICE_UNAVAILABLE */
      return "another process has the GPU in exclusive mode; give each rank "
             "its own, or use MPS";
    case 101: /* INVALID_DEVICE */
      return "CUDA_VISIBLE_DEVICES may name a GPU twice, or one that this job "
             "does not have";
    case 304: /* OPERATING_SYSTEM */
    case 999: /* UNKNOWN */
      return "check that the module nvidia_uvm is loaded, and that this "
             "process may open /dev/nvidia*";
    case 802: /* SYSTEM_NOT_READY */
      return "a daemon of the driver's, such as nvidia-fabricmanager, is not "
             "running on this node";
    case 803: /* SYSTEM_DRIVER_MISMATCH */
    case 804: /* COMPAT_NOT_SUPPORTED_ON_DEVICE */
      return "libcuda.so.1 is not the kernel module's own; take other copies "
             "out of LD_LIBRARY_PATH, or reboot after an update";
    case 805: /* MPS_CONNECTION_FAILED */
    case 806: /* MPS_RPC_FAILURE */
      return "the MPS server does not answer; check CUDA_MPS_PIPE_DIRECTORY, "
             "and whether the server is busy with another user's job";
    case 807: /* MPS_SERVER_NOT_READY */
      return "the MPS server is recovering from a fault; try again shortly";
    case 808: /* MPS_MAX_CLIENTS_REACHED */
    case 809: /* MPS_MAX_CONNECTIONS_REACHED */
      return "the MPS server is full; run fewer ranks on each GPU, or lower "
             "CUDA_DEVICE_MAX_CONNECTIONS";
    default:
      return nullptr;
    }
}

static result<int>
discover ()
{
  if (!GOMP_TRY (load_driver ()))
    return 0;

  const starting_driver_threads meanwhile;
  CUresult code = driver.cuInit (0);
  status started = to_status ("cuInit", code);
  if (code == CUDA_ERROR_NO_DEVICE || code == CUDA_ERROR_STUB_LIBRARY)
    {
      note_why_no_devices (
          code == CUDA_ERROR_NO_DEVICE
              ? blame_variable (
                    { "CUDA_VISIBLE_DEVICES" },
                    "the driver finds no GPU; nvidia-smi should list one")
              : file_of (reinterpret_cast<void *> (driver.cuInit.address))
                    + " is the toolkit's stub, not a driver; take its folder "
                      "out of LD_LIBRARY_PATH");
      return 0;
    }
  if (const char *advice = start_up_advice (code))
    return started.adding (format ("; %s", advice));
  GOMP_CHECK (started);

  int count = 0;
  GOMP_CHECK (CUDA (cuDeviceGetCount, &count));
  gpus = new identity[count]{};
  return count;
}

static result<identity>
identify (int ord)
{
  identity gpu = {};
  GOMP_CHECK (CUDA (cuDeviceGet, &gpu.handle, ord));
  GOMP_CHECK (CUDA (cuDeviceGetName, gpu.name, sizeof gpu.name, gpu.handle));
  GOMP_CHECK (CUDA (cuDeviceTotalMem, &gpu.memory, gpu.handle));

  auto attribute = [&] (CUdevice_attribute which) -> result<int> {
    int value = 0;
    GOMP_CHECK (CUDA (cuDeviceGetAttribute, &value, which, gpu.handle));
    return value;
  };
  gpu.clock_khz = GOMP_TRY (attribute (CU_DEVICE_ATTRIBUTE_CLOCK_RATE));
  gpu.limits.multiprocessors
      = GOMP_TRY (attribute (CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  gpu.limits.registers_per_multiprocessor = GOMP_TRY (
      attribute (CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR));
  gpu.limits.shared_per_multiprocessor = GOMP_TRY (
      attribute (CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR));
  gpu.limits.lanes_per_multiprocessor = GOMP_TRY (
      attribute (CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR));
  gpu.shares_managed_memory
      = GOMP_TRY (attribute (CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS));
  gpu.architecture
      = 10
        * GOMP_TRY (attribute (CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));

  int version = 0;
  GOMP_CHECK (CUDA (cuDriverGetVersion, &version));
  snprintf (gpu.driver_version, sizeof gpu.driver_version, "CUDA Driver %d.%d",
            version / 1000, version % 1000 / 10);
  return gpu;
}

static result<std::unique_ptr<native_device>>
open (int ord, const settings &config)
{
  if (gpus[ord].memory == 0)
    gpus[ord] = GOMP_TRY (identify (ord));
  return cuda_device::open (gpus[ord], config);
}

/* As in sm_90.  */
static result<int>
compute_capability (int ord)
{
  CUdevice gpu = 0;
  int major = 0, minor = 0;
  GOMP_CHECK (CUDA (cuDeviceGet, &gpu, ord));
  GOMP_CHECK (CUDA (cuDeviceGetAttribute, &major,
                    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu));
  GOMP_CHECK (CUDA (cuDeviceGetAttribute, &minor,
                    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu));
  return 10 * major + minor;
}

static std::string
describe_driver ()
{
  int version = 0;
  if (!driver.cuDriverGetVersion.address
      || driver.cuDriverGetVersion (&version) != CUDA_SUCCESS)
    return {};
  return format (
      "CUDA %d.%d, %s", version / 1000, version % 1000 / 10,
      file_of (reinterpret_cast<void *> (driver.cuInit.address)).c_str ());
}

static result<std::string>
describe_device (int ord)
{
  CUdevice gpu = 0;
  char name[256] = "";
  size_t memory = 0;
  GOMP_CHECK (CUDA (cuDeviceGet, &gpu, ord));
  GOMP_CHECK (CUDA (cuDeviceGetName, name, sizeof name, gpu));
  GOMP_CHECK (CUDA (cuDeviceTotalMem, &memory, gpu));
  return format ("%s, sm_%d, %s", name, GOMP_TRY (compute_capability (ord)),
                 size_in_words (memory).c_str ());
}

/* The driver compiles PTX for any GPU that is no older than its target.  */
static status
check_code (int ord, std::string_view ptx)
{
  constexpr std::string_view lead = ".target sm_";
  int wanted = 0;
  if (size_t at = ptx.find (lead); at != ptx.npos)
    std::from_chars (ptx.begin () + at + lead.size (), ptx.end (), wanted);
  const int present = GOMP_TRY (compute_capability (ord));
  if (wanted <= present)
    return {};
  return failure ("the program's PTX is for sm_%d, but the GPU is an sm_%d; "
                  "compile with -foffload-options=nvptx-none=-march-map=sm_%d",
                  wanted, present, present);
}

static result<bool>
can_access_host_memory (int count)
{
  for (int ord = 0; ord < count; ord++)
    {
      CUdevice gpu = 0;
      int pageable = 0;
      GOMP_CHECK (CUDA (cuDeviceGet, &gpu, ord));
      GOMP_CHECK (CUDA (cuDeviceGetAttribute, &pageable,
                        CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, gpu));
      if (!pageable)
        return false;
    }
  return true;
}

/* As nvidia-smi prints it.  The function that tells the instances of a divided
   GPU apart is from CUDA 11.4, so we can do without.  */
result<std::string>
cuda_device::unique_id ()
{
  if (!later.cuDeviceGetUuid.address)
    return "";

  CUuuid id = {};
  GOMP_CHECK (
      to_status ("cuDeviceGetUuid", later.cuDeviceGetUuid (&id, *handle ())));
  std::string text = "GPU";
  for (size_t i = 0; i < sizeof id.bytes; i++)
    text += format (i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-%02x"
                                                                : "%02x",
                    static_cast<unsigned char> (id.bytes[i]));
  return text;
}

static constexpr gomp_foreign_runtime foreign_runtimes[]
    = { gomp_runtime_cuda };

} // namespace gomp::plugin::nvptx

constinit const gomp::plugin::backend gomp::plugin::this_backend = {
  .name = "nvptx",
  .type = OFFLOAD_TARGET_TYPE_NVIDIA_PTX,
  .requirements = GOMP_REQUIRES_UNIFIED_ADDRESS | GOMP_REQUIRES_REVERSE_OFFLOAD,
  .profiling_api = acc_device_api_cuda,
  .foreign_runtimes = nvptx::foreign_runtimes,
  .discover = nvptx::discover,
  .open = nvptx::open,
  .can_access_host_memory = nvptx::can_access_host_memory,
  .describe_driver = nvptx::describe_driver,
  .describe_device = nvptx::describe_device,
  .check_code = nvptx::check_code,
};

/* A thread may be a lane, and a team a block of them.  */
int
GOMP_OFFLOAD_supported_threads_dim (int, int dimension)
{
  return dimension == 0 ? 1024 : 1;
}
