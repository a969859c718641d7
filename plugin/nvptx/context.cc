#include "plugin/nvptx/context.h"

#include "base/inheritance.h"
#include "base/threads.h"

namespace gomp::plugin::nvptx
{

/* The context that we last made current on this thread.  If it is found there
   on opening, it is left over from before a shutdown, and is not the program's.
 */
static thread_local CUcontext bound_by_us;

static bool
is_for_device (CUdevice device)
{
  CUdevice owner = 0;
  return driver.cuCtxGetDevice (&owner) == CUDA_SUCCESS && owner == device;
}

status
context::open (CUdevice device)
{
  m_device = device;
  CUcontext current = nullptr;
  GOMP_CHECK (CUDA (cuCtxGetCurrent, &current));
  m_adopted = current && current != bound_by_us && is_for_device (device);

  /* If the program's context is the primary one we hold it too, since the CUDA
     runtime lets go of it before our exit handler runs.  */
  int may_be_primary = 1;
  if (unsigned flags = 0; m_adopted)
    GOMP_CHECK (
        CUDA (cuDevicePrimaryCtxGetState, device, &flags, &may_be_primary));
  if (may_be_primary)
    {
      const starting_driver_threads meanwhile;
      GOMP_CHECK (CUDA (cuDevicePrimaryCtxRetain, &m_handle, device));
      m_retained = true;
    }

  if (m_adopted && m_handle != current)
    {
      m_handle = current;
      if (std::exchange (m_retained, false))
        GOMP_CHECK (CUDA (cuDevicePrimaryCtxRelease, device));
    }
  GOMP_CHECK (bind ());
  if (unsigned long long id = 0;
      later.cuCtxGetId.address
      && later.cuCtxGetId (m_handle, &id) == CUDA_SUCCESS)
    m_id = id;
  return {};
}

bool
context::was_reset () const
{
  if (!m_id || m_reset)
    return m_reset;
  unsigned long long id = 0;
  const CUresult code = later.cuCtxGetId (m_handle, &id);
  if (code == CUDA_SUCCESS ? id != m_id
                           : code == CUDA_ERROR_CONTEXT_IS_DESTROYED)
    m_reset = true;
  return m_reset;
}

status
context::record (CUevent event) const
{
  const CUresult code = m_can_record ? later.cuCtxRecordEvent (m_handle, event)
                                     : CUDA_ERROR_NOT_SUPPORTED;
  if (code != CUDA_ERROR_NOT_SUPPORTED)
    return to_status ("cuCtxRecordEvent", code);
  m_can_record = false;
  return CUDA (cuCtxSynchronize);
}

context::~context ()
{
  CUcontext current = nullptr;
  if (m_handle && !m_adopted
      && driver.cuCtxGetCurrent (&current) == CUDA_SUCCESS
      && current == m_handle)
    {
      driver.cuCtxSetCurrent (nullptr);
      bound_by_us = nullptr;
    }
  if (m_retained)
    driver.cuDevicePrimaryCtxRelease (m_device);
}

/* While the program captures a graph, the driver by default takes a query or an
   allocation by any thread for a mistake, and spoils the capture.  */
static status
ignore_graph_captures ()
{
  static thread_local bool done;
  if (std::exchange (done, true) || !on_own_thread ())
    return {};
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  return CUDA (cuThreadExchangeStreamCaptureMode, &mode);
}

status
context::bind () const
{
  if (was_reset ())
    return { cause::driver_gone,
             "the program has reset or destroyed the CUDA context, as "
             "cudaDeviceReset does, and the device's data and code are lost"
             "\n  the default runtime starts again only if nothing is mapped, "
             "allocated or declared for the device" };
  GOMP_CHECK (ignore_graph_captures ());
  CUcontext current = nullptr;
  GOMP_CHECK (CUDA (cuCtxGetCurrent, &current));
  if (current == m_handle)
    return {};
  if (m_retained)
    bound_by_us = m_handle;
  return CUDA (cuCtxSetCurrent, m_handle);
}

} // namespace gomp::plugin::nvptx
