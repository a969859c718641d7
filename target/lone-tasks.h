/* Work that is deferred outside any parallel region.

   libgomp would make a team of one thread for it, which lasts.  But with such a
   team in place it frees that of each later parallel region while the other
   threads are still in its last barrier, and they hang.  So we order this work
   ourselves, and stand in front of the calls that wait for it.  The thread's
   own tasks need no ordering: with no team, each runs where it is created.

   Threads: each has a list of its own, which workers edit under its lock.  */

#ifndef GOMP_TARGET_LONE_TASKS_H
#define GOMP_TARGET_LONE_TASKS_H

#include "target/tasks.h"

namespace gomp::target::lone
{

/* DEPEND is libgomp's list of dependences, which may be null for the first.  */
void defer (std::unique_ptr<job>, void **depend);

/* These wait for the caller's work that DEPEND names, or for all of it.  They
   do nothing in a parallel region or an explicit task, which has none.  */
void await (void **depend);
void await_all ();

} // namespace gomp::target::lone

#endif
