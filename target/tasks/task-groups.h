/* Task groups whose tasks may depend on a job from before the group.

   At the end of a group, libgomp is woken only by the tasks in it.  If no other
   thread is idle, nothing would see such a job end.  So each task of the group
   that may follow one gets one more dependence, a mark, and we first wait for
   the marks.

   Threads: each follows its own groups.  */

#ifndef GOMP_TARGET_TASKS_TASK_GROUPS_H
#define GOMP_TARGET_TASKS_TASK_GROUPS_H

#include "target/stock.h"

#include <vector>

namespace gomp::target::task_groups
{

/* These stand for GOMP_taskgroup_start and GOMP_taskgroup_end of RUNTIME.  */
void begin (const stock_calls &runtime);
void end (const stock_calls &runtime);

/* The list for a task that the thread is about to note and make, in place of
   DEPEND, which may be null.  It may lie in STORAGE.  */
void **marked (void **depend, std::vector<void *> &storage);

/* Likewise, and notes it as a task that only RUNTIME can start.  */
void **note_task (const stock_calls &runtime, void **depend,
                  std::vector<void *> &storage);

} // namespace gomp::target::task_groups

#endif
