/* Work that is deferred in a parallel region.

   The program's tasks and barriers must see it, so each job has a task of
   libgomp's too; see tasks/target-tasks.h.

   libgomp's wait for dependences is of little use to us.  It runs whichever of
   the program's tasks is at hand, which may block, and it ends a task with
   "detach" without its event.  So a job that can follow none of those tasks
   enters a graph of ours at once, and we wait there.  Any other job enters when
   libgomp starts it.  Where stock would have ended that one, it gets one more
   dependence, a mark, by which we can ask libgomp for it alone.

   Threads: each has a graph of its own.  */

#ifndef GOMP_TARGET_TASKS_TEAM_H
#define GOMP_TARGET_TASKS_TEAM_H

#include "target/stock.h"
#include "target/tasks/job.h"
#include "target/tasks/task-history.h"

namespace gomp::target::team
{

/* Whether libgomp can take a task for a job that has AHEAD in its way.  If not,
   the caller waits for that job's dependences and does the work.  */
bool can_defer (void **depend, obstacle ahead, bool is_region);

/* DEPEND is libgomp's list of dependences, which may be null.  */
void defer (std::unique_ptr<job>, void **depend);

/* Waits for DEPEND as far as that is better done here, and gives false if
   the caller's RUNTIME must still wait for it.  The program may have ASKED for
   the wait, or it may be ours.  */
bool await (const stock_calls &runtime, void **depend, bool asked);

/* Likewise, but only if DEPEND names all memory.  */
bool await_if_all_memory (const stock_calls &runtime, void **depend,
                          bool asked);

/* Whether such a wait of libgomp's should finish the jobs that it starts, as it
   does under stock.  It would run one of the program's tasks meanwhile.  */
bool must_finish_jobs ();

/* The thread is about to ask RUNTIME for an ordinary task that may be deferred.
   This keeps our tasks from making libgomp treat it worse than under stock.  */
void before_task (const stock_calls &runtime, void **depend, bool is_detached);

/* Whether such a task has had to wait for a job, since the thread last began a
   wait for all children.  Under stock it would have had a start on the thread.
 */
bool has_tasks_behind_jobs ();

/* If so, gives a list of dependences that follows them, and forgets them.  */
std::vector<void *> take_tasks_behind_jobs ();

/* The thread is about to wait for its task's children, or at a barrier.  */
void note_full_wait ();

/* Waits for the thread's jobs that stock would have ended, unless they are
   behind an event.  Those without dependences count only if EVEN_INDEPENDENT.
 */
void await_all (bool even_independent);

/* Likewise for those that are deferred between these calls.  */
struct group
{
  uint64_t earlier_marks;
};
group begin_group ();
void end_group (group);

/* Ends libgomp's task group in such a way that no job needs to wake the thread.
   This waits for all its jobs that have dependences.  */
void end_task_group_unaided ();

/* Whether the thread has jobs that libgomp is yet to start, and whether it has
   any unfinished ones.  */
bool has_unstarted_jobs ();
bool has_unfinished_jobs ();

/* Whether DEPEND may lead to one of those.  */
bool may_follow_job (void **depend);

} // namespace gomp::target::team

#endif
