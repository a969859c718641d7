/* Which events of tasks with "detach" have been fulfilled.  A task's handle is
   known only once it has been made, so an early fulfilment may be missed.

   Threads: any.  */

#ifndef GOMP_TARGET_TASKS_EVENTS_H
#define GOMP_TARGET_TASKS_EVENTS_H

#include <atomic>
#include <cstdint>
#include <memory>

namespace gomp::target::events
{

using flag = std::shared_ptr<std::atomic<bool>>;

/* Has IS_FULFILLED set when the event with that HANDLE is.  */
void watch (uintptr_t handle, flag is_fulfilled);

/* The event is about to be fulfilled.  */
void note_fulfilled (uintptr_t handle);

} // namespace gomp::target::events

#endif
