/* Which call of the program's a thread is serving.  */

#ifndef GOMP_TARGET_PROGRAM_CALL_H
#define GOMP_TARGET_PROGRAM_CALL_H

#include "base/trace.h"
#include "target/observers/observer.h"

#include <atomic>
#include <utility>

namespace gomp::target
{

/* How many ancestor regions the calling thread is in, and all threads.  */
inline constinit thread_local unsigned reverse_calls_in_progress = 0;
inline constinit std::atomic<unsigned> running_ancestor_regions = 0;

/* An entry point that uses a device declares one of these first.  It gives the
   trace its lines, and mappings the place where they were made.  */
class program_call
{
public:
  /* NAME is as the program's source has it.  CALLER is a return address, and is
     given only for work that was put off.  */
  explicit program_call (const char *name,
                         const void *caller = __builtin_return_address (0))
      : m_outer (std::exchange (s_caller, caller)), m_scope ({ name, caller })
  {
    notify<&observer::begin_call> (name, this);
  }
  program_call (const program_call &) = delete;
  ~program_call ()
  {
    notify<&observer::end_call> ();
    s_caller = m_outer;
  }

  /* That of the thread's innermost one, or null.  */
  static const void *
  caller ()
  {
    return s_caller;
  }

private:
  static inline constinit thread_local const void *s_caller = nullptr;

  const void *const m_outer;
  const trace::call_scope m_scope;
};

} // namespace gomp::target

#endif
