/* Deferred work, as OpenMP tasks.

   In a parallel region only libgomp can order tasks, and the only kind that
   another thread can complete safely is its own target task.  So we give it
   one: a region without maps, of an image without code.  When its dependences
   are met, libgomp asks the plugin to run it, and the plugin calls start_task.
   Elsewhere, see tasks/teamless.h.  Either way the task is a job, which the
   device's progress thread runs.  */

#ifndef GOMP_TARGET_TASKS_JOB_H
#define GOMP_TARGET_TASKS_JOB_H

#include "target/device/device.h"
#include "target/program-call.h"
#include "target/tasks/dependences.h"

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

  /* Once GONE is set, the job must not write to the stack FRAMES.  */
  void
  watch_frames (range frames, const std::atomic<bool> &gone)
  {
    m_frames = frames;
    m_frames_gone = &gone;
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

  const size_t m_cost;
  void *m_token = nullptr;
  callback m_done = nullptr;
  bool m_has_asked = false;
  range m_frames;
  const std::atomic<bool> *m_frames_gone = nullptr;
};

/* This has libgomp load its plugins, and is for start-up.  Later, a thread
   might need the loader's lock while a constructor waits for that thread.
   libgomp's exit handler, which stops its devices, is then also older than any
   that the program registers afterwards.  */
void register_task_image ();

/* Whether the calling task can defer work on DEV.  DEPEND is null, or libgomp's
   list of dependences.  */
bool can_defer (device &dev, void **depend);

/* Whether the calling thread is in a parallel region.  */
bool in_team ();

/* Whether the thread may wait for the tasks that DEPEND names, though the
   program does not ask it to; see tasks/team-tasks.h.  */
bool may_wait_for (void **depend);

/* libgomp does not tell us when it drops a cancelled task, so we would never
   free its job.  Usually defer avoids that by waiting for the dependences
   first.  This is true if it cannot, and the caller must then do without a job.
 */
bool may_be_dropped_unseen (void **depend);

void defer (std::unique_ptr<job>, void **depend);

/* Makes an ordinary task of WORK.  Once made, it runs even if it is cancelled.
 */
void defer_on_host (std::function<void ()> work, void **depend);

/* As in gomp_offload_client.  */
void start_task (void **args, void *token);

/* Waits for the tasks that DEPEND names, if any.  Gives false if the caller has
   been cancelled, and should start nothing.  */
bool await_dependences (void **depend);

/* Waits for the caller's jobs, as far as it can without waiting for the
   program's tasks that have no dependences, or for an event.  */
void await_earlier_jobs ();

/* As "taskwait" does.  */
void await_child_tasks ();

/* A child has no progress thread, and after a fatal error a job may never end.
 */
bool jobs_can_end ();

/* The program is exiting.  Waits for the jobs of all threads, and has later
   constructs run at once.  */
void end_jobs ();

/* Like watch_for_exit, but the handler first calls end_jobs.  That is for the
   ways to exit that we do not see sooner.  */
void end_jobs_before_exit ();

} // namespace gomp::target

#endif
