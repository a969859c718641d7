/* Seeing the program's tasks with "detach" start.

   Threads: any.  */

#ifndef GOMP_TARGET_TASKS_DETACHED_TASKS_H
#define GOMP_TARGET_TASKS_DETACHED_TASKS_H

#include "target/stock.h"

namespace gomp::target
{

/* Stands for GOMP_task of RUNTIME.  */
void make_detached_task (const stock_calls &runtime, void (*fn) (void *),
                         void *data, void (*copy) (void *, void *), long size,
                         long alignment, bool deferrable, unsigned flags,
                         void **depend, int priority, void *detach);

/* Whether one may not have started.  That stays so once one has been cancelled,
   or was made before the program had device code.  */
bool any_detached_task_waits ();

} // namespace gomp::target

#endif
