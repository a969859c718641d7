/* A piece of deferred work, which the device's progress thread runs.
   tasks/scheduling.h says when it is launched.  */

#ifndef GOMP_TARGET_TASKS_JOB_H
#define GOMP_TARGET_TASKS_JOB_H

#include "target/device/device.h"
#include "target/program-call.h"

#include <functional>
#include <memory>

namespace gomp::target
{

class job
{
public:
  using callback = void (*) (void *token);

  /* It keeps DATA_BYTES of the program's values.  */
  explicit job (device &where, size_t data_bytes = 0);
  job (const job &) = delete;
  virtual ~job ();

  device &
  where () const
  {
    return m_device;
  }

  bool
  is_urgent () const
  {
    return m_urgent;
  }

  virtual bool
  is_region () const
  {
    return false;
  }

  /* Once GONE is set, the job must not write to the stack FRAMES.  */
  void
  watch_frames (range frames, const std::atomic<bool> &gone)
  {
    m_frames = frames;
    m_frames_gone = &gone;
  }

  /* Stock would now do this job, on the calling thread.  */
  virtual void
  announce () const
  {
  }

  /* These run the job, whose dependences are met.  When it has finished they
     delete it and call DONE (TOKEN).  The first may start it on this thread. */
  void launch (void *token, callback done);
  void launch_later (void *token, callback done);

protected:
  /* Gives true if start would have to wait for other jobs.  RETRY is then
     called later, and the job asks again as a RETURNING one.  */
  virtual bool
  is_put_off (bool /* returning */, const std::function<void ()> & /* retry */)
  {
    return false;
  }

  /* The first part, which should not wait for the device.  Gives false if that
     was all there is.  */
  virtual bool start () = 0;

  /* The rest, on the progress thread.  It calls complete, now or later.  */
  virtual void resume () = 0;
  void complete ();

  /* Whether launch would leave start to the progress thread.  */
  bool would_start_late () const;

  /* Runs BODY as a part of the program's call that made the job.  */
  void in_callers_context (const std::function<void ()> &body) const;

  /* The host memory that may have ceased to hold the job's variables.  */
  range dead_memory () const;

  /* Has the progress thread call FUNCTION with this job.  */
  void post (void (*function) (void *));

  device &m_device;
  const void *const m_caller = program_call::caller ();

  /* Whether launch must call start itself, however much work is pending.  */
  bool m_urgent = false;

private:
  void adopt (void *token, callback done);
  bool begin ();
  static void run_posted (void *job);

  const size_t m_data_bytes;
  void *m_token = nullptr;
  callback m_done = nullptr;
  bool m_has_asked = false;
  range m_frames;
  const std::atomic<bool> *m_frames_gone = nullptr;
};

/* How many exist, whether or not they have been launched.  */
size_t count_jobs ();

/* Whether more of them would take too much host memory, or too long to end.  */
inline constexpr size_t most_pending_jobs = 4096;
bool backlog_is_full ();

/* A child has no progress thread, and after a fatal error a job may never end.
 */
bool jobs_can_end ();

/* The program is exiting.  This waits for the jobs of all threads, and no more
   are to be made once it has been called.  */
void end_jobs ();
bool takes_no_more_jobs ();

/* Like watch_for_exit, but the handler first calls end_jobs.  That is for the
   ways to exit that we do not see sooner.  */
void end_jobs_before_exit ();

} // namespace gomp::target

#endif
