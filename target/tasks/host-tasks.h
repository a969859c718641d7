/* What is known of the program's own tasks in a team.  compat/waits.cc sees
   each being made, and the waits that end them all.

   Threads: any.  Each speaks of the tasks that it has made itself.  libgomp
   never moves a task to another thread, so those include all the siblings of
   the next.  */

#ifndef GOMP_TARGET_TASKS_HOST_TASKS_H
#define GOMP_TARGET_TASKS_HOST_TASKS_H

#include "base/loaded-object.h"
#include "target/stock.h"
#include "target/tasks/task-history.h"

namespace gomp::target::host_tasks
{

/* These look for uses of events.  The first is for the first image, and the
   second for each object that comes later.  */
void inspect_all_objects ();
void inspect_object (const loaded_object &);

/* The thread is about to make a task that only RUNTIME can start.  DEPEND may
   be null.  If the result is not null, it is for events::watch.  */
events::flag note_task (const stock_calls &runtime, void **depend, task_kind);

/* Likewise for the task of a job, whatever may be ahead of it.  */
void note_job (void **depend);

/* Has libgomp wait for all memory, by way of tasks/address-log.h if it can.  */
void await_all_memory ();

/* Whether a task or a job of the thread's may depend on all memory.  */
bool any_on_all_memory ();

/* The thread waits for DEPEND, or has found it met.  */
void note_awaited (void **depend);

/* The thread is about to wait for its task's children, or at a barrier.  */
void note_full_wait (const stock_calls &runtime, bool is_barrier);

/* A region is about to run on the host, within a team.  */
void note_host_region ();

void note_fulfilled_event ();

/* Whether any may be unfinished.  */
bool exist ();

/* Whether one may be waiting for its event, now or at any time.  */
bool have_events ();
bool may_ever_have_events ();

/* Whether libgomp's wait for dependences may run such a task, which it would
   then end without its event.  */
bool may_lose_event ();

obstacle ahead_of (void **depend);

} // namespace gomp::target::host_tasks

#endif
