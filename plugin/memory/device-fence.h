/* The end of all work on a device, including the program's on streams that we
   have never seen.  CUDA's free waits for that, so a program may free memory
   that such a stream still uses.

   A mark spoils any CUDA graph that the program is capturing, in whichever
   mode.  So only the program's threads make marks, and only in its constructs.
 */

#ifndef GOMP_PLUGIN_MEMORY_DEVICE_FENCE_H
#define GOMP_PLUGIN_MEMORY_DEVICE_FENCE_H

#include "base/backoff.h"
#include "plugin/queue/queue-set.h"

namespace gomp::plugin
{

/* Any thread may call any member.  M_LOCK keeps the marks in order.  */
class device_fence
{
public:
  explicit device_fence (queue_set &queues)
      : m_queues (queues), m_passed (queues.native.release_waits () ? 0 : never)
  {
  }

  /* The work that was submitted up to this time has ended.  */
  ticket
  passed () const
  {
    return m_passed;
  }

  /* Whether that will come to include POINT without another mark.  */
  bool
  covers (ticket point) const
  {
    return point <= std::max (m_marked.load (), passed ());
  }

  /* Marks the present end of the work.  An old driver can only wait for it, so
     no kernel that can call the host may be running.  */
  status mark ();

  /* Brings passed up to date, and tells whether every mark has passed.  */
  result<bool> poll ();

  /* Waits for the marks that have been made, and gives false if PATIENCE has
     run out first.  */
  using duration = backoff::clock::duration;
  result<bool> await (duration patience);

private:
  queue_set &m_queues;
  std::mutex m_lock;
  std::unique_ptr<stream> m_stream;
  std::atomic<ticket> m_marked = 0, m_passed;
};

} // namespace gomp::plugin

#endif
