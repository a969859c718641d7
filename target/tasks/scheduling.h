/* Deferred work, as OpenMP tasks.

   In a parallel region only libgomp can order tasks, and the only kind that
   another thread can complete safely is its own target task.  So we give it
   one: a region without maps, of an image without code.  When its dependences
   are met, libgomp asks the plugin to run it, and the plugin calls start_task.
   Elsewhere, see tasks/teamless.h.  Either way the task is a job.  */

#ifndef GOMP_TARGET_TASKS_SCHEDULING_H
#define GOMP_TARGET_TASKS_SCHEDULING_H

#include "target/tasks/dependences.h"
#include "target/tasks/job.h"

namespace gomp::target
{

/* This has libgomp load its plugins, and is for start-up.  Later, a thread
   might need the loader's lock while a constructor waits for that thread.
   libgomp's exit handler is then also older than any that the program registers
   afterwards.  It stops libgomp's own devices, which the managed and pinned
   allocators of GCC 16 use.  */
void register_task_image ();

/* Whether the calling task can defer work on DEV.  DEPEND is null, or libgomp's
   list of dependences.  */
bool can_defer (device &dev, void **depend);

/* Whether the calling thread is in a parallel region.  */
bool in_team ();

/* Whether the thread may wait for the tasks that DEPEND names, though the
   program does not ask it to; see tasks/team-tasks.h.  */
bool may_wait_for (void **depend);

/* Likewise for a region's own dependences.  Stock waits for those on NVIDIA, so
   we do even beside an event if only the program's tasks can be involved.  */
bool may_wait_as_stock_does (void **depend);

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

/* Follows the jobs that the thread defers in a team for as long as it exists,
   unless an inner one does.  */
class job_group
{
public:
  job_group ();
  job_group (const job_group &) = delete;
  ~job_group ();

  void add (job &);

  /* Waits for those that have started, and for the others as far as
     team_tasks::await_marked does.  */
  void await () const;

private:
  job_group *const m_outer;
  const uint64_t m_earlier_tasks;
  std::shared_ptr<std::atomic<size_t>> m_under_way;
};

/* As "taskwait" does.  */
void await_child_tasks ();

} // namespace gomp::target

#endif
