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

/* Likewise for the entry points of compat/waits.cc, each of which calls this
   once.  A relay of compat/private-runtime.cc first names the real caller.  */
const stock_calls &runtime_of_wait (const void *caller);
[[gnu::tls_model (
    "initial-exec")]] inline constinit thread_local const void *relayed_caller
    = nullptr;

/* The object that holds ADDRESS has just been loaded.  This gives it if it may
   use a private copy of libgomp, and that copy if the loader has bound it to
   that alone.  */
struct private_use
{
  loaded_object user;
  std::optional<loaded_object> runtime;
};
std::optional<private_use> find_private_use (const void *address);

/* If IS_COMPLETE, that USER no longer calls compat/waits.cc directly.  */
void note_redirection (const loaded_object &user, bool is_complete);

/* That of the thread's innermost program_call.  */
const stock_calls &callers_runtime ();

/* The object that holds ADDRESS is being unloaded.  */
void forget_runtime_of (const void *address);

} // namespace gomp::target

#endif
