/* The progress engine, which runs a device's deferred work.

   Work is a function that is called again and again until it is done.  So a
   region in flight holds no thread: one thread, the leader, takes each piece of
   work in turn, and polls it.

   A step can block all the same: in a copy, for memory, or in the program's
   code that a kernel has called.  It may even wait for other deferred work.  So
   a second thread stands by, and takes the lead if a step holds up the rest for
   long.  Only then is a third one started.  */

#ifndef GOMP_PLUGIN_QUEUE_PROGRESS_H
#define GOMP_PLUGIN_QUEUE_PROGRESS_H

#include "base/threads.h"

#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

namespace gomp::plugin
{

/* What a step has achieved.  */
enum class progress
{
  none,
  some,
  done
};

/* Any thread may call any member.  M_LOCK is not held during a step.  */
class progress_engine
{
public:
  using step_function = std::function<progress ()>;

  /* Each piece of work that has begun may hold a stream and stacks.  */
  static constexpr size_t most_begun = 16;

  explicit progress_engine (bool spin) : m_spin (spin) {}
  ~progress_engine () { stop (); }

  /* Ends the threads for good.  No step may call this.  */
  void stop ();

  /* Adds work, which begins in order.  */
  status post (step_function);

  /* Adds the rest of the work whose step is calling.  It keeps its place.  */
  static void continue_with (step_function);

  /* Whether the calling thread is in a step.  */
  static bool in_step ();

  /* Says that the calling step, if any, is going to block for a while.  */
  static void expect_delay ();

  bool
  idle () const
  {
    return m_unfinished == 0;
  }

  /* These count unfinished work, for a caller that is going to wait for it. The
     first leaves out work that is queued behind the caller, and the second work
     that cannot begin yet.  Both include the calling step, if any.  */
  size_t ahead_of_caller ();
  size_t able_to_run () const;

private:
  struct work
  {
    step_function step;
    /* The environment of the thread that posted the work.  */
    fenv_t fp_environment;
    std::optional<sigset_t> signal_mask;
  };
  using guard_type = std::unique_lock<std::mutex>;

  std::deque<work> *next_source ();
  status add_thread ();
  void serve ();
  void stand_by (guard_type &);
  void lead (guard_type &);
  progress take_step (guard_type &, std::deque<work> &source);
  void await_work (guard_type &);

  const bool m_spin;

  std::mutex m_lock;
  std::condition_variable m_wake_leader, m_wake_standby;
  /* Work that is in the middle of a step is in neither list.  */
  std::deque<work> m_posted, m_begun;
  size_t m_in_step = 0;
  std::atomic<size_t> m_unfinished = 0;
  /* Steps started so far.  */
  uint64_t m_steps = 0;

  std::vector<thread> m_threads;
  std::thread::id m_leader;
  bool m_leader_in_step = false, m_standby_parked = false, m_stopping = false;
};

} // namespace gomp::plugin

#endif
