/* Large downloads of a pipeline, which do not keep their caller waiting.

   CUDA returns from a copy to pageable memory only when that is complete.  So
   a program that uploads, computes and downloads part after part, on several
   OpenACC queues, would do one thing at a time.  Its download goes to a pinned
   buffer instead, and the driver then calls us to move the data on.  Both steps
   are entries of the queue's own stream.  So the data has landed for whatever
   follows or awaits that stream, also in the driver.

   A lone download is quicker by bulk-copy.h, where the two steps overlap.  So
   only a pipeline's go this way: those that follow a large upload, and before
   that a download on another queue.  Pinning a buffer costs about what eight
   such downloads gain, so one is added only after eight have gone without.

   The driver reads pageable memory during the call that uploads it.  So any
   copy first awaits the downloads to the same host memory.

   Any thread may call any member.  M_LOCK guards the history and the list.  */

#ifndef GOMP_PLUGIN_QUEUE_OVERLAPPED_DOWNLOADS_H
#define GOMP_PLUGIN_QUEUE_OVERLAPPED_DOWNLOADS_H

#include "base/range.h"
#include "plugin/launch/host-calls.h"
#include "plugin/queue/copy-threads.h"
#include "plugin/queue/queue-set.h"

#include <list>

namespace gomp::plugin
{

class overlapped_downloads
{
public:
  /* THREADS may copy for the caller, in both directions together.  */
  overlapped_downloads (queue_set &queues, host_callers &callers,
                        size_t threads)
      : m_queues (queues), m_callers (callers), m_threads (threads)
  {
  }

  /* The device must be idle.  */
  ~overlapped_downloads ();

  void
  stop_threads ()
  {
    m_helpers.stop ();
  }

  /* Is shown each large copy on an OpenACC queue.  Starts it if it is a
     pipeline's download, and tells whether it did.  */
  result<bool> start (goacc_asyncqueue &, const copy_request &);

  /* How many of so many THREADS deliver a download.  The next upload has the
     rest, since its caller is waiting.  */
  static size_t
  share_of (size_t threads)
  {
    return std::max<size_t> (threads * 3 / 8, 1);
  }

  /* Whether one is under way.  */
  bool any ();

  /* Waits for the downloads to SIZE bytes at HOST.  */
  status await (const void *host, size_t size);

private:
  struct buffer
  {
    overlapped_downloads &owner;
    char *bytes;
    size_t capacity;
    /* It holds, or is about to hold, the data for TARGET.  */
    range target = {};
    std::atomic<bool> busy = false;
  };

  bool is_in_pipeline (const goacc_asyncqueue &, direction);
  buffer *take (range target);
  static void deliver (void *buffer);

  queue_set &m_queues;
  host_callers &m_callers;
  const size_t m_threads;

  std::mutex m_lock;
  const goacc_asyncqueue *m_last_queue = nullptr;
  bool m_uploaded_since = false;
  unsigned m_gone_without = 0;
  std::list<buffer> m_buffers;
  std::atomic<size_t> m_pinned = 0;
  copy_threads m_helpers{ m_queues.spin };
};

} // namespace gomp::plugin

#endif
