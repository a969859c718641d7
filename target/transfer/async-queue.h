/* One of OpenACC's async queues, as the mapping code sees it.

   We do not wait for such a queue; the program does.  So whatever its entries
   use must outlive the call that made them.  That mostly needs no event.  The
   queue keeps order, so the next region on it can take the last one's block at
   once. Temporary sources are copied into a chunk, which is freed as a whole.

   Threads: any.  M_LOCK guards the chunk, and is never taken under the
   environment's lock.  */

#ifndef GOMP_TARGET_TRANSFER_ASYNC_QUEUE_H
#define GOMP_TARGET_TRANSFER_ASYNC_QUEUE_H

#include "target/map/data-environment.h"
#include "target/map/kinds.h"
#include "target/transfer/copy-list.h"

namespace gomp::target
{

class async_queue
{
public:
  /* Takes over HANDLE.  */
  async_queue (data_environment &env, goacc_asyncqueue *handle)
      : handle (handle), arguments (env), m_env (env)
  {
  }
  async_queue (const async_queue &) = delete;

  /* Waits for our work, and gives the queue and its memory back.  */
  status close ();

  /* These start copies, which touch host memory in the queue's order.  */
  status send (copy_list &uploads, const copy_list &downloads);
  status upload (const gomp_offload_copy &);
  status download (const gomp_offload_copy &);

  /* Likewise, but the source may vanish on return.  */
  status upload_temporary (const gomp_offload_copy &);

  /* Frees STORAGE once the present contents are done.  */
  void free_later (block *storage);

  bool wait ();
  /* Gives 1 if it is idle, 0 if it is busy and -1 on failure.  */
  int test ();

  /* Under the checker, waits as "attend" does.  Otherwise it does nothing.  */
  status
  settle ()
  {
    return m_env.settings.check ? settle_for_checker () : status ();
  }

  goacc_asyncqueue *const handle;
  argument_cache arguments;

  bool can_read_now (const gomp_offload_copy &upload) const;

private:
  status settle_for_checker ();
  void forget_downloads (uint64_t count);

  data_environment &m_env;

  std::mutex m_lock;
  std::unique_ptr<char[]> m_chunk;
  size_t m_used = 0, m_capacity = 0;

  /* How many downloads were ever started.  */
  std::atomic<uint64_t> m_downloads = 0;
};

} // namespace gomp::target

#endif
