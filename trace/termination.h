/* Last words, for when a signal ends the process.  */

#ifndef GOMP_TRACE_TERMINATION_H
#define GOMP_TRACE_TERMINATION_H

namespace gomp::trace
{

/* If SIGTERM, SIGINT or SIGHUP is about to end the process, FAREWELL runs
   first, on a thread of ours.  The program's own handling of a signal is left
   alone.  Call this once.  */
void before_termination (void (*farewell) ());

/* Set while the thread holds a lock that FAREWELL needs.  */
inline constinit thread_local volatile bool delays_farewell
    [[gnu::tls_model ("initial-exec")]];

} // namespace gomp::trace

#endif
