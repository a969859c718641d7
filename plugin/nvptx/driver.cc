#include "plugin/nvptx/driver.h"

#include "plugin/abi/info.h"
#include "plugin/device/symbols.h"

namespace gomp::plugin::nvptx
{

constinit driver_functions driver = {};
constinit later_functions later = {};

static constexpr const char *library_name = "libcuda.so.1";

result<bool>
load_driver ()
{
  driver_library library = { dlopen (library_name, RTLD_LAZY), library_name,
                             "a driver for CUDA 11" };
  if (!library.handle)
    {
      note_why_no_devices (format (
          "no driver (%s); install NVIDIA's, or give the container its GPUs",
          dlerror ()));
      return false;
    }
#define CUDA_FUNCTION(NAME, SYMBOL, PARAMETERS)                                \
  GOMP_CHECK (library.resolve (#SYMBOL, driver.NAME.address));
#include "include/cuda.def"
#undef CUDA_FUNCTION
  (void)library.resolve ("cuDeviceGetUuid_v2", later.cuDeviceGetUuid.address);
  (void)library.resolve ("cuCtxGetId", later.cuCtxGetId.address);
  (void)library.resolve ("cuCtxRecordEvent", later.cuCtxRecordEvent.address);
  (void)library.resolve ("cuMemFreeAsync", later.cuMemFreeAsync.address);
  (void)library.resolve ("cuStreamWriteValue32_v2",
                         later.cuStreamWriteValue32.address);
  return true;
}

static cause
cause_of (CUresult code)
{
  switch (code)
    {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return cause::out_of_memory;

    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
      return cause::driver_gone;

    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
      return cause::device_lost;

    default:
      return cause::other;
    }
}

status
driver_failure (const char *call, CUresult code)
{
  const char *text = nullptr;
  std::string message
      = driver.cuGetErrorString (code, &text) == CUDA_SUCCESS && text
            ? format ("%s error: %s", call, text)
            : format ("%s error: code %u", call, code);

  /* Device code ends itself with a trap, which drivers report in two ways.  */
  if (code == CUDA_ERROR_LAUNCH_FAILED
      || code == CUDA_ERROR_ILLEGAL_INSTRUCTION)
    message += "; perhaps abort or exit was called";
  return { cause_of (code), std::move (message) };
}

result<CUdeviceptr>
pointer_attribute (CUpointer_attribute which, CUdeviceptr address)
{
  CUdeviceptr value = 0;
  const CUresult code = driver.cuPointerGetAttribute (&value, which, address);
  if (code == CUDA_ERROR_INVALID_VALUE)
    return 0;
  GOMP_CHECK (to_status ("cuPointerGetAttribute", code));
  return value;
}

} // namespace gomp::plugin::nvptx
