/* All the queues of one device.  */

#ifndef GOMP_PLUGIN_QUEUE_QUEUE_SET_H
#define GOMP_PLUGIN_QUEUE_QUEUE_SET_H

#include "base/periodic-thread.h"
#include "plugin/queue/queue.h"
#include "plugin/queue/staging.h"

namespace gomp::plugin
{

/* Owns the queues, the count of their tickets, and the retiring thread, which
   runs the actions which nobody waits for.  That thread starts with the first
   such action and is parked while there are none.

   Any thread may call any member.  M_LOCK guards the lists, and is not held
   while a queue is waited for.  */
class queue_set
{
public:
  struct give_back
  {
    void operator() (goacc_asyncqueue *) const;
  };
  using lease = std::unique_ptr<goacc_asyncqueue, give_back>;

  queue_set (int ord, native_device &, const settings &);

  /* Makes the standard queue.  This must succeed before any other call.  */
  status start ();

  ticket
  tick ()
  {
    return ++m_clock;
  }

  result<goacc_asyncqueue *> make_user_queue ();
  status destroy_user_queue (goacc_asyncqueue &);

  /* Lends an idle queue, which is kept for the next caller when it comes back.
   */
  result<lease> lend ();

  /* Likewise, but prefers the queue whose stream is the standard stream itself.
     That saves ordering the two, but holds up all other threads.  */
  result<lease> lend_alias ();

  bool
  is_on_standard_stream (const goacc_asyncqueue &queue) const
  {
    return &queue == standard || &queue == m_alias;
  }

  /* Makes QUEUE's later work follow the device's synchronous work.  */
  status order_after_standard (goacc_asyncqueue &queue);

  /* Even a query of CUDA's default stream spoils a graph that the program is
     capturing on a blocking stream.  So the thread that defers work checks the
     standard stream, and our own threads leave it alone if it was idle then and
     we have not noted work on it since.  */
  status check_standard ();
  void
  note_standard_work ()
  {
    m_standard_work++;
  }

  /* The periods in which the work that may be unfinished was submitted.  One of
     them covers the future, so the answer stays safe as time goes by.  Our own
     threads may know no more of the standard stream than that the noted work
     has ended, which is enough for scope::ours.  */
  std::vector<period> unfinished (scope = scope::all);

  /* Brings unfinished up to date, and tells whether all queues are idle.  */
  result<bool> poll ();

  /* Whether all that we have submitted is known to have ended.  */
  bool passed_all ();

  /* Waits for all queues.  No kernel that can call the host may be running.  */
  status wait ();

  /* Waits for our work on the queues that are not leased, and runs their
     actions.  */
  status synchronize ();

  /* The kernels that may be running.  */
  std::vector<launch_record> running_kernels ();

  const int ord;
  native_device &native;
  const bool spin;
  staging_pool staging;
  goacc_asyncqueue *standard = nullptr;

  /* Whether any queue has been given a stream of the program's.  */
  std::atomic<bool> has_borrowed = false;

private:
  using queue_list = std::vector<std::shared_ptr<goacc_asyncqueue>>;

  result<goacc_asyncqueue *> make (stream_kind, stream_kind of_stream);
  queue_list all ();
  result<bool> standard_is_idle ();
  bool run_due_actions ();

  std::atomic<ticket> m_clock = 0;
  goacc_asyncqueue *m_alias = nullptr;
  std::atomic<bool> m_alias_free = false;
  /* How often work on the standard stream has been noted, and the value of that
     count when the stream was last found idle.  */
  std::atomic<uint64_t> m_standard_work = 1, m_standard_ended = 0;
  /* When those two were last found equal.  */
  std::atomic<ticket> m_none_of_ours_before = 0;

  std::mutex m_lock;
  queue_list m_queues;
  std::vector<goacc_asyncqueue *> m_to_lend;

  /* Whether the retiring thread has made the device its own.  */
  bool m_retirer_bound = false;

public:
  /* Actions only release memory, so they can wait for a millisecond.  That
     spares a busy program most of the cost of waking the thread.  */
  periodic_thread retirer{ "gomp-retire", std::chrono::milliseconds (1),
                           [this] { return run_due_actions (); },
                           std::chrono::milliseconds (16) };
};

} // namespace gomp::plugin

#endif
