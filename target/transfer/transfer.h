/* The copies of one step of a construct.  A step edits the map table under the
   lock, and its copies are done after the lock has been released.

   Three rules make it look as if the copies had happened under the lock.
   - A step that finds a mapping waits for the step that last wrote it.
   - A step that maps host memory waits for any copy-back to that memory.
   - A step keeps alive the blocks that it copies to and from.

   A step waits only for earlier steps, and only for their copies, unless those
   are on an OpenACC queue; it then follows the whole queue.  If the earlier
   step is still queued for the progress thread, the waiter sends its copies
   itself, so waiters cannot starve it.  A step that fails never ends: its owner
   ends the process, and waiters sleep.

   Threads: one owner at a time, and such a waiter.  The state is guarded by the
   environment's lock; each group of members says whether that must be held.  */

#ifndef GOMP_TARGET_TRANSFER_TRANSFER_H
#define GOMP_TARGET_TRANSFER_TRANSFER_H

#include "target/errors.h"
#include "target/map/data-environment.h"
#include "target/map/kinds.h"
#include "target/observers/observer.h"
#include "target/transfer/copy-list.h"

namespace gomp::target
{

/* A failure that names the COPY, and the sides that it goes FROM and TO.  */
status copy_failure (const gomp_offload_copy &copy, const char *from,
                     const char *to);

/* Synchronous copies, which have landed for everyone on return.  */
status upload_directly (data_environment &, const gomp_offload_copy &);
status download_directly (data_environment &, const gomp_offload_copy &);

/* An upload that need only land before the next launch or copy.  */
status upload_ahead (data_environment &, const gomp_offload_copy &);

/* How a step's copies reach the device.  */
enum class route
{
  /* As the driver's synchronous copies do.  */
  direct,
  /* On a queue of its own, so that they overlap other work.  */
  queued,
  /* On the queue that will run a kernel, without a wait.  */
  before_launch,
  /* On a queue for which the program waits.  */
  async
};

class transfer
{
public:
  transfer (data_environment &, route, std::pmr::memory_resource *arena);

  /* For OpenACC: on QUEUE, or else direct.  */
  transfer (data_environment &, async_queue *queue,
            std::pmr::memory_resource *arena);
  transfer (const transfer &) = delete;

  /* Without the lock.  Lets waiters go, and frees what is no longer used.  */
  ~transfer ();

  bool
  is_deferred () const
  {
    return m_route == route::queued;
  }

  /* With the lock.  */

  /* Starts the step.  */
  void open ();
  serial
  step () const
  {
    return m_step;
  }

  /* Record that the step relies on the contents of FOUND, or changes them.  */
  void read (const mapping &found);
  void write (mapping &found);

  /* The table does not show the work on OpenACC's queues.  The first records
     that this step's queue uses the pointers in HOLDER.  The second makes the
     step follow every queue that does, so that it can change one.  */
  void read_pointers (const mapping &holder);
  void follow_readers (const mapping &holder);

  /* Likewise, the first records that a region sets the pointer at HOST.  The
     second makes a step that relies on that value follow its queue, once.  */
  void write_pointer (uintptr_t host);
  void follow_writer (uintptr_t host);

  /* Gives the device address of HOST, which the program is going to see.  */
  uintptr_t reveal (const mapping &found, uintptr_t host);

  /* Makes the step wait for any earlier step's copy-back to HOST.  */
  void await_copy_back (range host);

  /* Records that the step copies back to HOST, which is no longer mapped.  */
  void note_copy_back (range host);

  /* Add copies between HOST and its counterpart.  They skip attached pointers,
     unless a download is to be WHOLE, as OpenACC's are.  */
  void upload (mapping &, range host);
  void download (mapping &, range host, bool whole = false);

  /* Lets a region's kernel use the device address COPY in place of the
     counterpart of HOST.  The data goes there after the uploads.

     The table does not show what else may write there, as a kernel on another
     queue can through any pointer.  So this step follows all steps and all of
     OpenACC's queues, and every later step follows the one that brings the data
     back.  */
  void lend (mapping &, range host, uintptr_t copy);

  /* At the region's end, brings back what its first step, ENTERING, has lent.
     That comes before all other copies.  */
  void take_back (const transfer &entering);

  /* Takes over one use of STORAGE, until the end.  */
  void keep (block *storage);

  /* Ends the step at once, if all its copies are known to be done.  */
  void close ();

  /* Whether there is nothing to copy, and nothing to wait for.  */
  bool
  idle () const
  {
    return uploads.empty () && downloads.empty () && m_earlier.empty ()
           && m_earlier_queues.empty () && m_loans.empty ();
  }

  std::pmr::memory_resource *
  arena () const
  {
    return m_earlier.get_allocator ().resource ();
  }

  async_queue *
  async () const
  {
    return m_async;
  }

  /* The arrays that a launch after this step may use.  */
  argument_cache &kept_arguments () const;

  copy_list uploads, downloads;

  /* If it IS_OBSERVED, send tells the observers of these and of each copy.  */
  const bool is_observed = observed ();
  std::vector<map_event> events;

  /* Without the lock.  */

  /* Reads the small sources now, if that is safe, and lets a waiter send the
     rest.  This is for a step that the progress thread will finish.  */
  void offer ();

  /* Says that the step's owner will launch a kernel and wait for it, so that no
     direct upload needs a wait of its own.  */
  void
  precede_launch ()
  {
    m_precedes_launch = true;
  }

  /* Awaits earlier steps and does the copies.  By route::before_launch they
     have only been started, on queue (), which is null if there were none.  */
  status send ();
  goacc_asyncqueue *
  queue () const
  {
    return m_queue;
  }

  /* Once the queue is idle again.  */
  void return_queue ();

private:
  enum class state
  {
    /* Its owner, or a waiter, is working on it.  */
    busy,
    offered,
    /* All copies are done, or are on the queue ahead of M_TICKET.  */
    sent
  };

  struct loan
  {
    range host;
    uintptr_t home, copy;
  };

  void follow (serial);
  void follow_queue (async_queue *);
  void publish ();
  void hold (block *);
  void copy_with (mapping &);
  transfer *find_in_flight (serial) const;
  status await (serial);
  status await_earlier ();
  status move_loans ();
  status copy ();
  status copy_observed ();
  status copy_and_notify ();

  data_environment &m_env;
  const route m_route;
  serial m_step = 0;
  std::pmr::vector<serial> m_earlier;
  /* The async queues, other than M_ASYNC, on which those have their copies.  */
  std::pmr::vector<async_queue *> m_earlier_queues;
  async_queue *m_async = nullptr;
  std::pmr::vector<block *> m_blocks, m_unused;
  std::pmr::vector<loan> m_loans;
  /* The environment's last_return, if this step is to follow its queue.  */
  serial m_follows_return = 0;
  bool m_taking_back = false;
  bool m_precedes_launch = m_route == route::before_launch;
  goacc_asyncqueue *m_queue = nullptr;
  uint64_t m_ticket = 0;
  state m_state = state::busy;
  bool m_published = false, m_offered = false, m_closed = false;
  bool m_deferred = false, m_prepared = false, m_host_pending = false;
};

} // namespace gomp::target

#endif
