/* The async queues of one GPU, by their numbers.  A queue is made when work is
   first put on it, and lasts until acc_shutdown.  Failures end the process.

   Threads: any.  M_LOCK guards the list, and is not held during a wait.  It is
   never taken under the environment's lock.  */

#ifndef GOMP_TARGET_OPENACC_QUEUES_H
#define GOMP_TARGET_OPENACC_QUEUES_H

#include "target/device/device.h"
#include "target/openacc/entry-points.h"
#include "target/transfer/async-queue.h"

namespace gomp::target::openacc
{

/* Ends the process unless ASYNC is a queue's number or acc_async_sync.  */
void check_async (int async);

class queue_table
{
public:
  explicit queue_table (device &gpu) : m_gpu (gpu) {}

  /* These give null for acc_async_sync, and find also for an unused queue.  */
  async_queue *obtain (int async);
  async_queue *find (int async);

  /* Make ASYNC's later work, or for acc_async_sync the caller, wait for the
     present contents of the queue NUMBER, or of all queues.  */
  void wait (int number, int async);
  void wait_all (int async);

  /* Likewise for those of a "wait" clause, in which acc_async_noval is all.  */
  void wait_clause (std::span<const int> numbers, int async);

  bool is_idle (int number);
  bool all_idle ();

  /* Waits for our work on all queues, and destroys them.  */
  status close ();

private:
  std::optional<int> number_after (int number);

  device &m_gpu;
  std::mutex m_lock;
  std::map<int, async_queue> m_queues;
};

} // namespace gomp::target::openacc

#endif
