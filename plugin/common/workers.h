/* The threads that run "nowait" regions.  */

#ifndef GOMP_PLUGIN_WORKERS_H
#define GOMP_PLUGIN_WORKERS_H

#include "plugin/common/status.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace gomp::plugin
{

/* Whether the calling thread belongs to a worker_pool.  */
bool on_worker_thread ();

/* An asynchronous region is a synchronous one on another thread, so both obey
   the same rules, and its kernel always has someone to answer its calls.  Jobs
   start in order.  A thread is started only when all the others are busy.

   Any thread may post.  M_LOCK is not held during a job.  */
class worker_pool
{
public:
  static constexpr size_t most_threads = 16;

  explicit worker_pool (bool spin) : m_spin (spin) {}
  ~worker_pool ();

  /* Has JOB run that many TIMES.  */
  status post (std::function<void ()> job, size_t times = 1);

  size_t
  unfinished () const
  {
    return m_unfinished;
  }

  /* Whether no job is waiting or running.  */
  bool
  idle () const
  {
    return m_unfinished == 0;
  }

private:
  void work ();
  void linger (std::unique_lock<std::mutex> &);

  const bool m_spin;

  std::mutex m_lock;
  std::condition_variable m_posted;
  std::deque<std::function<void ()>> m_jobs;
  std::vector<std::thread> m_threads;
  std::atomic<size_t> m_waiting = 0, m_unfinished = 0;
  bool m_lingering = false;
  bool m_stopping = false;
};

} // namespace gomp::plugin

#endif
