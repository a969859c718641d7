/* The calling thread's stack: what lies on it, and how much of it is left.  */

#ifndef GOMP_BASE_STACK_H
#define GOMP_BASE_STACK_H

#include "base/range.h"

#include <functional>
#include <pthread.h>

namespace gomp
{

/* Empty if it is not known.  */
inline range
thread_stack ()
{
  static thread_local range stack;
  if (pthread_attr_t attributes;
      !stack.end && pthread_getattr_np (pthread_self (), &attributes) == 0)
    {
      void *bottom = nullptr;
      size_t size = 0;
      pthread_attr_getstack (&attributes, &bottom, &size);
      pthread_attr_destroy (&attributes);
      stack = range::of (as_address (bottom), size);
    }
  return stack;
}

/* The part of the stack that the callers use, if known.  */
inline range
callers_frames ()
{
  const range stack = thread_stack ();
  const range frames = { as_address (__builtin_frame_address (0)), stack.end };
  return frames.start < frames.end && stack.contains (frames) ? frames
                                                              : range{};
}

/* Where the callers' variables may lie.  That is anywhere if the thread is on a
   stack of the program's making, or AddressSanitizer has moved them.  */
range possible_locals ();

/* Whether too little may be left for a driver, as under a small OMP_STACKSIZE.
 */
bool stack_is_short ();

/* WORK must not throw.  */
void call_on_spare_stack (const std::function<void ()> &work);

} // namespace gomp

#endif
