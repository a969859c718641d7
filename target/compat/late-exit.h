/* Keeps a driver alive for the program's exit handlers.

   Exit handlers run in reverse order, so a driver that starts in the middle of
   main would shut down before the handlers and destructors that the program had
   registered by then, and those could not offload.  So we stand in front of the
   C library's __cxa_atexit, and hold back a driver's handlers until its library
   is finalized.  That is when they run if it has been started before main.  */

#ifndef GOMP_TARGET_COMPAT_LATE_EXIT_H
#define GOMP_TARGET_COMPAT_LATE_EXIT_H

#include <functional>

namespace gomp::target
{

/* Calls START, and takes each library that registers an exit handler within it
   for part of a driver.  Tells whether there was one.  If not, the program may
   have started the driver itself, or its calls may not come through us.  */
bool start_driver (const std::function<void ()> &start);

/* These have the arguments of __cxa_atexit and __cxa_finalize.  The first gives
   false if the handler is not a driver's.  */
bool hold_handler (void (*function) (void *), void *argument, void *library);
void run_held_handlers (void *library);

} // namespace gomp::target

#endif
