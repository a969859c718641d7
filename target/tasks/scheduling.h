/* Deferred work, as OpenMP tasks.  Each is a job, which tasks/team.h orders in
   a parallel region and tasks/teamless.h elsewhere.  */

#ifndef GOMP_TARGET_TASKS_SCHEDULING_H
#define GOMP_TARGET_TASKS_SCHEDULING_H

#include "target/stock.h"
#include "target/tasks/dependences.h"
#include "target/tasks/job.h"
#include "target/tasks/task-history.h"

namespace gomp::target
{

/* Whether the calling thread is in a parallel region.  */
bool in_team ();

/* What DEPEND may lead to.  It is null, or libgomp's list of dependences.  */
obstacle ahead_of (void **depend);

/* Whether the thread may wait for what is AHEAD of a construct, though the
   program does not ask it to.  That is so where stock has waited.  */
inline bool
may_wait_for (obstacle ahead, bool is_region)
{
  return ahead <= (is_region ? obstacle::pending_task : obstacle::awaited_task);
}

/* Whether the calling task can defer a construct on DEV.  */
bool can_defer (device &dev, void **depend, bool is_region);

/* libgomp does not tell us when it drops a cancelled task, so we would never
   free its job.  Usually defer avoids that by waiting for the dependences
   first.  This is true if it cannot, and the caller must then do without a job.
 */
bool may_be_dropped_unseen (void **depend, bool is_region);

void defer (std::unique_ptr<job>, void **depend);

/* Makes an ordinary task of WORK.  Once made, it runs even if it is cancelled.
 */
void defer_on_host (std::function<void ()> work, void **depend);

/* Waits for the tasks that DEPEND names, if any, whether or not the program has
   ASKED for that.  Gives false if the caller has been cancelled, and should
   start nothing.  */
bool await_dependences (void **depend, bool asked);

/* Waits for the caller's jobs that have dependences, and for the rest if
   EVEN_INDEPENDENT.  Those that stock would have left behind the program's
   tasks count only if jobs still ARE_IN_THE_WAY after the others.  */
void await_earlier_jobs (bool even_independent,
                         const std::function<bool ()> &are_in_the_way);

/* RUNTIME is about to wait for the task's children, or at a barrier.  */
void begin_full_wait (const stock_calls &runtime, bool is_barrier);

/* As "taskwait" does.  */
void await_child_tasks ();

} // namespace gomp::target

#endif
