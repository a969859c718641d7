/* Fork, exit and fatal errors.  Each of our libraries has its own copy of this
   state.  Any thread may call any function.  */

#ifndef GOMP_BASE_PROCESS_H
#define GOMP_BASE_PROCESS_H

#include <functional>

namespace gomp
{

/* From now on, a forked child knows that it is one.  */
void watch_for_fork ();
bool in_forked_child ();

/* Makes exiting true before any exit handler that exists now is run.  */
void watch_for_exit ();
bool exiting ();
bool this_thread_is_exiting ();

/* Whether there has been a fatal error, or a device has been lost.  Nothing may
   then be waited for or cleaned up.  */
bool dying ();

/* Whether the caller has had a fatal error, and so runs the exit handlers.  */
bool this_thread_is_dying ();

/* The caller has met a lost device, and it or libgomp will soon call exit.
   Gives true only to the first such caller.  */
bool note_lost_device ();

/* Device code has called exit.  The process will end with its STATUS.  */
void set_exit_status (int status);

/* Under a debugger, the first call stops the program.  Call it once an error
   has been printed.  */
void stop_for_debugger ();

/* Ends the process after a fatal error.  The first caller runs REPORT and the
   exit handlers, and later callers sleep.  If a handler is stuck for a second,
   as on a lock that the program holds, the rest are skipped.  Hold no lock.  */
[[noreturn]] void die (const std::function<void ()> &report = nullptr);

/* For an exit handler.  If another thread is in die, ends the process at once
   with the status of that failure.  */
void yield_to_dying_thread ();

/* Gives another thread the time to end the process.  Its exit handlers may be
   waiting for this one, so all calls together wait only for ten seconds.  */
void await_end_of_process ();

} // namespace gomp

#endif
