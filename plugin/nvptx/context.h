/* The CUDA context that a device works in.  */

#ifndef GOMP_PLUGIN_NVPTX_CONTEXT_H
#define GOMP_PLUGIN_NVPTX_CONTEXT_H

#include "plugin/nvptx/driver.h"

#include <atomic>

namespace gomp::plugin::nvptx
{

/* While this lives, the thread's allocations and waits spoil no capture of a
   graph.  */
class relaxed_capture
{
public:
  relaxed_capture () { driver.cuThreadExchangeStreamCaptureMode (&m_mode); }
  relaxed_capture (const relaxed_capture &) = delete;
  ~relaxed_capture () { driver.cuThreadExchangeStreamCaptureMode (&m_mode); }

private:
  CUstreamCaptureMode m_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/* The opening thread's own context if that is for the device, and otherwise
   the primary one, which CUDA's libraries also use.  Either way others may
   share it, so it is never reset and its flags are never changed.  */
class context
{
public:
  context () = default;
  context (const context &) = delete;
  ~context ();

  status open (CUdevice);

  /* Makes it the calling thread's context, and leaves it so.  */
  status bind () const;

  /* Whether it is no longer the one that was opened, as after cudaDeviceReset.
     Only drivers from CUDA 12 can tell.  */
  bool was_reset () const;

  /* Whether that has ever said so.  This does not call the driver.  */
  bool
  is_known_reset () const
  {
    return m_reset;
  }

  /* Has EVENT follow all of its work.  Drivers before CUDA 12.5 cannot, and
     then this waits for that work.  An event that has never been recorded
     counts as reached.  */
  status record (CUevent event) const;
  bool
  can_record () const
  {
    return m_can_record;
  }

  CUcontext
  handle () const
  {
    return m_handle;
  }

private:
  CUdevice m_device = 0;
  CUcontext m_handle = nullptr;
  std::optional<unsigned long long> m_id;
  mutable std::atomic<bool> m_reset = false,
                            m_can_record
                            = later.cuCtxRecordEvent.address != nullptr;
  /* Whether the program had made it current.  */
  bool m_adopted = false;
  bool m_retained = false;
};

} // namespace gomp::plugin::nvptx

#endif
