/* Kernels that can call the host, and what must not happen while they run.  */

#ifndef GOMP_PLUGIN_LAUNCH_HOST_CALLS_H
#define GOMP_PLUGIN_LAUNCH_HOST_CALLS_H

#include "libgomp-plugin-extension.h"

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

namespace gomp::plugin
{

/* Whether the calling thread is running a function on a kernel's behalf.  */
bool in_host_call ();

/* As the reply of gomp_offload_extension.  */
bool reply_to_host_call (const gomp_offload_reply *, size_t count);

/* A call to the host needs libgomp's device lock, and that lock is held
   around most calls to us.  So nothing may wait for the whole device, as
   freeing memory and unloading code do, while such a kernel runs.  This class
   keeps the two apart.

   Any thread may call any member.  M_LOCK is held throughout a device-wide
   wait, which keeps new kernels out.  */
class host_callers
{
public:
  /* These bracket a launch.  */
  void enter ();
  void leave ();

  bool
  any () const
  {
    return m_running > 0;
  }

  /* Whether any code that was ever loaded can call the host.  */
  std::atomic<bool> possible = false;

  /* If the result owns its lock, no such kernel is running or can start, and
     the caller may wait for the whole device.  */
  std::unique_lock<std::mutex> exclude ();

  /* Runs WORK, which waits for the whole device, now or when it can.
     Tells whether it was now.  */
  bool when_none (std::function<void ()> work);

private:
  std::mutex m_lock;
  std::atomic<unsigned> m_running = 0;
  std::vector<std::function<void ()>> m_postponed;
};

} // namespace gomp::plugin

#endif
