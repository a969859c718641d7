/* libcuda, loaded at run time and never unloaded.  */

#ifndef GOMP_PLUGIN_NVPTX_DRIVER_H
#define GOMP_PLUGIN_NVPTX_DRIVER_H

#include "base/stack.h"
#include "base/status.h"
#include "include/cuda-types.h"

namespace gomp::plugin::nvptx
{

template <typename> struct driver_function;

/* Our frames may have taken the stack that the driver had under stock.  */
template <typename... Parameters>
struct driver_function<CUresult (Parameters...)>
{
  CUresult
  operator() (Parameters... arguments) const
  {
    if (!stack_is_short ())
      return address (arguments...);
    CUresult code = CUDA_SUCCESS;
    auto call = [&] { code = address (arguments...); };
    call_on_spare_stack (std::ref (call));
    return code;
  }

  CUresult (*address) (Parameters...);
};

struct driver_functions
{
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define CUDA_FUNCTION(NAME, SYMBOL, PARAMETERS)                                \
  driver_function<CUresult PARAMETERS> NAME;
#include "include/cuda.def"
#undef CUDA_FUNCTION
};

extern driver_functions driver;

/* The functions that CUDA 11.0 lacks, each null if this driver does.  */
struct later_functions
{
  driver_function<CUresult (CUuuid *, CUdevice)> cuDeviceGetUuid;
  driver_function<CUresult (CUcontext, unsigned long long *)> cuCtxGetId;
  driver_function<CUresult (CUcontext, CUevent)> cuCtxRecordEvent;
  driver_function<CUresult (CUdeviceptr, CUstream)> cuMemFreeAsync;
  driver_function<CUresult (CUstream, CUdeviceptr, uint32_t, unsigned)>
      cuStreamWriteValue32;
};

extern later_functions later;

/* Fills in DRIVER and LATER.  Gives false if there is no libcuda.  */
result<bool> load_driver ();

status driver_failure (const char *call, CUresult);

inline status
to_status (const char *call, CUresult code)
{
  return code == CUDA_SUCCESS ? status () : driver_failure (call, code);
}

/* For the calls that ask whether work is complete.  */
inline result<bool>
to_readiness (const char *call, CUresult code)
{
  if (code != CUDA_SUCCESS && code != CUDA_ERROR_NOT_READY)
    return driver_failure (call, code);
  return code == CUDA_SUCCESS;
}

inline CUdeviceptr
device_address (const void *pointer)
{
  return reinterpret_cast<CUdeviceptr> (pointer);
}

/* Zero if the driver knows no such thing of ADDRESS.  */
result<CUdeviceptr> pointer_attribute (CUpointer_attribute,
                                       CUdeviceptr address);

} // namespace gomp::plugin::nvptx

/* Calls the driver's function NAME, and gives a status or a result<bool>.  */
#define CUDA(NAME, ...) to_status (#NAME, driver.NAME (__VA_ARGS__))
#define CUDA_READY(NAME, ...) to_readiness (#NAME, driver.NAME (__VA_ARGS__))

#endif
