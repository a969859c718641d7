/* Threads that help their caller with a large copy in host memory.  */

#ifndef GOMP_PLUGIN_QUEUE_COPY_THREADS_H
#define GOMP_PLUGIN_QUEUE_COPY_THREADS_H

#include "base/threads.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace gomp::plugin
{

/* Any thread may call wake.  M_LOCK guards the list of threads.  */
class copy_threads
{
public:
  /* Takes parts of a copy until none is left.  PLACE is the number of the
     helper, from 1 on.  The result tells whether the copy has room for it.  */
  using task = std::function<bool (size_t place)>;

  explicit copy_threads (bool spin) : m_spin (spin) {}
  ~copy_threads () { stop (); }

  /* Ends the helpers for good.  */
  void stop ();

  /* Offers WORK to at least so many HELPERS.  One may not start at all, or come
     after the copy is over, so the caller must be ready to do all of it.  */
  void wake (task work, size_t helpers);

private:
  void help (size_t place);

  const bool m_spin;
  /* The latest copy, and how many there have been.  A null one ends the
     helpers.  */
  std::atomic<std::shared_ptr<const task>> m_latest;
  std::atomic<unsigned> m_begun = 0;

  std::mutex m_lock;
  std::vector<thread> m_helpers;
};

} // namespace gomp::plugin

#endif
