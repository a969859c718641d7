/* Task groups whose tasks may depend on a job from before the group.

   At the end of a group, libgomp is woken only by the tasks in it.  If no other
   thread is idle, nothing would see such a job end.  So we first wait for the
   dependences of the group's tasks, which is no more than the group needs.

   Threads: each follows its own groups.  */

#ifndef GOMP_TARGET_TASKS_TASK_GROUPS_H
#define GOMP_TARGET_TASKS_TASK_GROUPS_H

#include "target/stock.h"

namespace gomp::target::task_groups
{

/* These stand for GOMP_taskgroup_start and GOMP_taskgroup_end of RUNTIME.  */
void begin (const stock_calls &runtime);
void end (const stock_calls &runtime);

/* The thread is about to make a task.  DEPEND may be null.  */
void note_dependences (void **depend);

} // namespace gomp::target::task_groups

#endif
