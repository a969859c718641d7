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

/* The runtime of the code at CALLER.  A function that it lacks is null.  */
const stock_calls &runtime_of (const void *caller);

/* Likewise for the entry points of compat/waits.cc.  */
const stock_calls &runtime_of_wait (const void *caller);

/* The object that holds ADDRESS has just been loaded.  If the loader has bound
   it to a private copy of libgomp alone, this gives both, and takes it that the
   object will not call compat/waits.cc.  */
struct private_use
{
  loaded_object user, runtime;
};
std::optional<private_use> adopt_private_runtime (const void *address);

/* That of the thread's innermost program_call.  */
const stock_calls &callers_runtime ();

/* The object that holds ADDRESS is being unloaded.  */
void forget_runtime_of (const void *address);

} // namespace gomp::target

#endif
