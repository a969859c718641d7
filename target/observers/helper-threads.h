/* Threads on which a whole construct can run, and wait, for a tool.  */

#ifndef GOMP_TARGET_OBSERVERS_HELPER_THREADS_H
#define GOMP_TARGET_OBSERVERS_HELPER_THREADS_H

#include "base/status.h"

#include <functional>

namespace gomp::target
{

/* Starts WORK at once, on a thread that has nothing else to do.  The threads
   are used again, since a tool may have room for only so many.  */
status run_on_helper (std::function<void ()> work);

} // namespace gomp::target

#endif
