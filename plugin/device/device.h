/* One open device, and the table of them.  */

#ifndef GOMP_PLUGIN_DEVICE_DEVICE_H
#define GOMP_PLUGIN_DEVICE_DEVICE_H

#include "plugin/image/images.h"
#include "plugin/launch/gate.h"
#include "plugin/memory/memory.h"
#include "plugin/queue/bulk-copy.h"
#include "plugin/queue/overlapped-downloads.h"
#include "plugin/queue/progress.h"

namespace gomp::plugin
{

/* The parts of a device.  Each has its own lock, and depends only on those
   declared before it, except that the memory may wait for deferred work.  */
class device
{
public:
  device (int ord, std::unique_ptr<native_device>, const settings &);

  /* Has the progress engine call JOB.  */
  status post (std::function<void ()> job);

  /* Makes this the calling thread's device.  */
  status bind ();

  /* Whether no thread but the caller has used the device, and the caller is in
     no parallel region.  Its work can then go to the standard stream, which
     saves a few microseconds.  A second thread may have to wait for that one
     kernel, as it would under GCC's own plugin.  */
  bool used_by_one_thread () const;

  /* Adds to FAILURE the kernel that may have caused it.  */
  status explain (const status &failure);

  const settings config;
  const std::unique_ptr<native_device> native;
  queue_set queues;
  host_callers callers;
  device_memory memory;
  bulk_copier copier;
  overlapped_downloads downloads;
  launch_gate gate;
  image_set images;
  progress_engine engine;

private:
  const std::thread::id m_opener = std::this_thread::get_id ();
  std::atomic<bool> m_shared = false;
};

/* How many devices there are.  The first call starts the driver.  */
int count_devices ();

/* Opening is counted, and the last close drains and frees the device.  */
status open_device (int ord);
status close_device (int ord);

/* Whether device ORD has had its last close, though exit leaves it usable.  */
bool is_closed (int ord);

/* Whether device ORD is open, and the program has reset it.  */
bool was_reset (int ord);

/* The open device ORD, not yet bound to the calling thread.  */
result<device *> find_device (int ord);

} // namespace gomp::plugin

#endif
