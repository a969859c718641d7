/* Which OpenMP runtime has the threads and tasks of the code that calls us.

   If the program is linked with libgomp, all code uses that.  But a host such
   as Python loads its modules with dlopen, each with the runtime that it needs,
   and often with a private copy under another name.  Their barriers and tasks
   come to us all the same, and must go on to the runtime that started their
   threads. Nothing is loaded for that, so a process that never offloads is
   unchanged.

   Threads: any.  The lock under which the loader runs constructors is not
   taken.  */

#ifndef GOMP_TARGET_COMPAT_HOST_RUNTIME_H
#define GOMP_TARGET_COMPAT_HOST_RUNTIME_H

#include "base/loaded-object.h"
#include "target/stock.h"

namespace gomp::target
{

/* Looks whether the program is linked with libgomp.  For start-up.  */
void find_linked_runtime ();

/* Whether that has found that it is not.  */
bool is_unlinked ();

/* The runtime of the code at CALLER.  A function that it lacks is null.  */
const stock_calls &runtime_of (const void *caller);

/* The objects that are OpenMP runtimes, in the order of loading.  */
std::vector<loaded_object> loaded_runtimes ();

/* The functions of one of those.  */
const stock_calls &calls_of (const loaded_object &runtime);

/* The waits of USER no longer come to us directly.  It uses RUNTIME, but if
   that IS_GUESS, the loader's choice counts once there is one.  */
void note_redirected (const loaded_object &user, const loaded_object &runtime,
                      bool is_guess);
bool is_redirected (const void *address);

/* That of the thread's innermost program_call.  */
const stock_calls &callers_runtime ();

/* The object that holds ADDRESS is being unloaded, or is new.  */
void forget_runtime_of (const void *address);

} // namespace gomp::target

#endif
