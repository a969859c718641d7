/* The program's heap.  Each of its blocks gets whole pages, which can be
   guarded without harm to any other.  Any thread may call these.  */

#ifndef GOMP_CHECK_ALLOCATOR_H
#define GOMP_CHECK_ALLOCATOR_H

#include "check/next.h"
#include "libgomp-check.h"

#include <mutex>

namespace gomp::check
{

heap_block block_at (uintptr_t address);

/* Whether the thread is the initial one, or has called the runtime.  The
   threads of drivers are neither.  */
GOMP_EARLY_TLS inline bool is_programs_thread;

/* While this is not zero, what the thread allocates is not the program's.  */
GOMP_EARLY_TLS inline unsigned runtime_depth;

/* Holds the one lock of this library.  Touch no memory of the program's
   meanwhile, unless its guards are down.  */
class locked
{
public:
  locked ()
  {
    runtime_depth++;
    lock.lock ();
    is_held = true;
  }
  locked (const locked &) = delete;
  ~locked ()
  {
    is_held = false;
    lock.unlock ();
    runtime_depth--;
  }

  static inline constinit std::mutex lock;
  GOMP_EARLY_TLS static inline bool is_held = false;
};

} // namespace gomp::check

#endif
