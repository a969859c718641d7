/* Large copies of pageable memory, by several threads.

   A copy engine reaches only pinned memory, and one thread moves data through
   that at a fraction of the bus's speed.  So a few threads each take the next
   part of the copy as they come free.  Each has two pinned slots, and fills or
   empties one while the engine works on the other.  They share one stream, as
   the engine loses time in turning from one to another.  */

#ifndef GOMP_PLUGIN_QUEUE_BULK_COPY_H
#define GOMP_PLUGIN_QUEUE_BULK_COPY_H

#include "plugin/launch/host-calls.h"
#include "plugin/queue/copy-threads.h"
#include "plugin/queue/queue.h"

namespace gomp::plugin
{

/* Any thread may call copy, and does a share of the work.  M_TURN is held
   throughout; a caller that finds it taken leaves its copy to the driver.  */
class bulk_copier
{
public:
  static constexpr size_t smallest = 4 << 20;

  bulk_copier (native_device &, host_callers &, const settings &);
  ~bulk_copier ();

  void
  stop_threads ()
  {
    m_helpers.stop ();
  }

  /* Does REQUEST after the present contents of QUEUE, and waits until it has
     landed.  Gives false, having done nothing, if the copy would not gain.
     If it SHARES the host with a pipeline's download, it leaves some threads to
     that.  An upload on an OpenACC queue then waits only until its source has
     been read, and QUEUE follows the rest.  */
  result<bool> copy (goacc_asyncqueue &queue, const copy_request &request,
                     bool shares = false);

  /* How many threads may copy for the caller.  */
  size_t threads_allowed () const;

private:
  class shared_stream;
  class job;

  /* One thread's pinned memory, and the last copy that uses each half.  */
  struct slot_pair
  {
    char *bytes;
    std::array<ticket, 2> last_use = {};
    size_t uses = 0;
  };

  status prepare (size_t threads);

  native_device &m_device;
  host_callers &m_callers;
  const size_t m_most_threads, m_most_alone;
  const bool m_spin;

  std::mutex m_turn;
  std::unique_ptr<shared_stream> m_shared_stream;
  std::vector<slot_pair> m_slots;
  bool m_exhausted = false;
  copy_threads m_helpers{ m_spin };
};

} // namespace gomp::plugin

#endif
