/* The tasks of libgomp's that stand for our jobs in a team.

   The only kind that another thread can complete safely is libgomp's own target
   task.  So a job gets one of those: a region without maps, of an image without
   code.  When its dependences are met, libgomp asks the plugin to run it, and
   the plugin calls start.

   Threads: any.  */

#ifndef GOMP_TARGET_TASKS_TARGET_TASKS_H
#define GOMP_TARGET_TASKS_TARGET_TASKS_H

#include "target/tasks/graph.h"

namespace gomp::target::target_tasks
{

/* This has libgomp load its plugins, and is for start-up.  Later, a thread
   might need the loader's lock while a constructor waits for that thread.
   libgomp's exit handler is then also older than any that the program registers
   afterwards.  It stops libgomp's own devices, which the managed and pinned
   allocators of GCC 16 use.  */
void register_image ();

/* Not so if libgomp was built without our devices' plugins, and so numbers the
   devices otherwise than we do.  An ordinary task then stands for a job, and
   holds the thread that runs it until the job has ended.  */
bool are_available ();

/* Makes one for TASK, and tells whether libgomp has started it at once.  */
bool make (task_graph::task &, int device, void **depend);

/* Likewise where the dependences are met, so that libgomp either starts the
   task or drops it as cancelled.  It would not tell us of a later drop.  */
void make_unless_cancelled (task_graph::task &, int device, void **depend);

/* libgomp skips each wait for dependences until it has seen one that is not on
   all memory.  This shows it one.  */
void make_plain_dependence (int device);

/* Makes a task that does nothing.  Unlike an ordinary one, it is deferred
   however many the team has.  */
void make_empty (void **depend);

/* Whether the team has so many ready tasks that libgomp defers no more.  */
bool is_team_full ();

/* Waits for the tasks that a dependence on all memory names, ours included.  It
   needs no tasks/address-log.h, but is more likely to run other tasks too.  */
void await_all_memory ();

/* Waits for DEPEND even if the thread's tasks are all on all memory.  */
void await_without_skipping (void **depend);

/* Makes an ordinary task of WORK.  Once made, it runs even if it is cancelled.
 */
void make_ordinary (std::function<void ()> work, void **depend);

/* As start_task and visit_task in gomp_offload_client.  */
void start (void **args, void *token);
void visit ();

/* While one exists, the thread finishes each job that a wait has it start.  */
class finishing_jobs
{
public:
  explicit finishing_jobs (bool is_wanted = true);
  finishing_jobs (const finishing_jobs &) = delete;
  ~finishing_jobs ();

private:
  const bool m_outer;
};

/* The thread is about to wait for its task's children, or at a barrier.  */
void note_full_wait ();

/* Whether libgomp holds any, of any thread.  It frees a finished one only when
   a thread of the team waits.  */
bool any_held ();

/* Whether it may hold one that this thread has made since its last such wait.
 */
bool any_recent ();

/* Whether it may hold LIMIT of those, and as many for each thread of the team.
 */
bool are_crowded (size_t limit, bool only_started = false);

} // namespace gomp::target::target_tasks

#endif
