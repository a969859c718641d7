#include "base/stack.h"

#include <memory>
#include <ucontext.h>

extern "C" [[gnu::weak]] void *
asan_fake_stack () asm ("__asan_get_current_fake_stack");

namespace gomp
{

range
possible_locals ()
{
  const range frames = callers_frames ();
  return frames.empty () || (asan_fake_stack && asan_fake_stack ())
             ? range{ 0, UINTPTR_MAX }
             : frames;
}

bool
stack_is_short ()
{
  constexpr size_t ample = 32 << 10;
  return as_address (__builtin_frame_address (0)) - thread_stack ().start
         < ample;
}

/* Without memory for another stack, the thread's own may still be enough.  */
void
call_on_spare_stack (const std::function<void ()> &work)
{
  struct spare
  {
    ucontext_t caller, callee;
    char stack[1 << 20];
  };
  const std::unique_ptr<spare> room (new (std::nothrow) spare);
  if (!room)
    return work ();

  static thread_local const std::function<void ()> *next;
  next = &work;
  getcontext (&room->callee);
  room->callee.uc_stack = { room->stack, 0, sizeof room->stack };
  room->callee.uc_link = &room->caller;
  makecontext (&room->callee, [] { (*next) (); }, 0);
  swapcontext (&room->caller, &room->callee);
}

} // namespace gomp
