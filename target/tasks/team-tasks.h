/* What is known of the tasks that libgomp holds for a team: the program's own,
   and the target tasks that stand for our jobs.

   A task with "detach" ends only when its event is fulfilled, and the thread
   that made it may be the one to do that.  So the thread must not wait for it,
   nor for any task behind it, of its own accord.  Even a wait for other
   dependences may run that task, and libgomp then ends it without its event.

   libgomp makes it wait all the same once the team has over 64 tasks for each
   thread, as it then defers no more.  Stock makes few target tasks.  So in a
   program with such events, ours must stay well below that number.

   exit and the end of "target data" must not wait for the program's other tasks
   either.  So that they can wait for ours alone, those that have dependences
   get one more, a mark, on an address that no program has.

   Threads: any.  Each speaks of the tasks that it has made itself.  */

#ifndef GOMP_TARGET_TASKS_TEAM_TASKS_H
#define GOMP_TARGET_TASKS_TEAM_TASKS_H

#include "target/stock.h"

#include <vector>

namespace gomp::target::team_tasks
{

/* An image has been loaded from the object that holds ADDRESS.  */
void inspect_object (const void *address);

/* The thread is about to make a task.  DEPEND may be null.  */
void note_host_task (const stock_calls &runtime, void **depend, bool detached);
void note_target_task (void **depend);

/* The list for the last target task, in place of DEPEND.  */
std::vector<void *> marked (void **depend);

/* Waits for the marked tasks after the first EARLIER of the thread's, unless it
   has events.  */
void await_marked (uint64_t earlier);

/* Whether the thread is in that wait.  It should then finish each job that it
   launches, or libgomp would give it one of the program's tasks meanwhile.  */
bool is_awaiting_marked ();

void note_fulfilled_event ();

/* The thread is about to wait for its task's children, or at a barrier.  */
void note_wait (const stock_calls &runtime, bool is_barrier);

/* Whether the thread may have an event to fulfil, and whether DEPEND may lead
   to one.  */
bool has_events ();
bool may_lead_to_event (void **depend);

/* Whether the thread may make a target task that it could do without.  */
bool has_room ();

/* Whether any of the program's own may be unfinished.  Such a task may be
   waiting for the thread too, or for a lock that it holds.  */
bool has_host_tasks ();

/* How many target tasks the thread has made, and how many of the last of them
   may be unfinished.  */
uint64_t made ();
uint64_t pending ();

} // namespace gomp::target::team_tasks

#endif
