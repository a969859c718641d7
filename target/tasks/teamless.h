/* Work that is deferred outside any parallel region, where there is no team.

   libgomp would make a lasting team of one thread for it.  That drops the
   thread's current loop and task, and makes libgomp free the team of each later
   parallel region while its threads are still in the last barrier.  So we order
   this work ourselves, and stand in front of the calls that wait for it.  The
   thread's own tasks need no ordering: with no team, each runs at once.

   A thread waits for all of its work when it ends.  So does exit, before any
   exit handler or static destructor runs.

   Threads: each has a graph of its own.  */

#ifndef GOMP_TARGET_TASKS_TEAMLESS_H
#define GOMP_TARGET_TASKS_TEAMLESS_H

#include "target/tasks/job.h"

namespace gomp::target::teamless
{

/* Prepares the thread for defer.  Gives false if that may not be called, as
   once the thread has begun to end.  */
bool can_defer ();

/* DEPEND is libgomp's list of dependences, which may be null.  */
void defer (std::unique_ptr<job>, void **depend);

/* These wait for the caller's work that DEPEND names, or for all of it.  A
   parallel region or an explicit task has none.  But in a parallel region the
   first waits for what the caller or the main thread has deferred outside.  */
void await (void **depend);
void await_all ();

/* A construct that ends only when the work that was deferred in it has.  */
void begin_group ();
void end_group ();

} // namespace gomp::target::teamless

#endif
