/* The functions of the C library's that we stand in front of: exit, and two for
   late-exit.h.  They are not the default versions, so a program that is linked
   with us is still linked with the C library's.  */

#include "base/processor.h"
#include "target/compat/host-runtime.h"
#include "target/compat/late-exit.h"
#include "target/tasks/job.h"

#include <atomic>
#include <dlfcn.h>

using namespace gomp;
using namespace gomp::target;

/* The C library's function NAME, which stands behind OURS.  */
template <auto Ours>
static auto
next_function (const char *name)
{
  static constinit std::atomic<void *> found;
  if (!found)
    found = dlsym (RTLD_NEXT, name);
  return reinterpret_cast<decltype (Ours)> (found.load ());
}

/* The handlers and destructors may free what deferred work is using.  */
extern "C" void
gomp_target_exit (int status)
{
  end_jobs ();
  next_function<gomp_target_exit> ("exit") (status);
}
asm (".symver gomp_target_exit, exit@" GOMP_OLDEST_GLIBC);

extern "C" int
gomp_target_atexit (void (*function) (void *), void *argument, void *library)
{
  if (hold_handler (function, argument, library))
    return 0;
  return next_function<gomp_target_atexit> ("__cxa_atexit") (function, argument,
                                                             library);
}
asm (".symver gomp_target_atexit, __cxa_atexit@" GOMP_OLDEST_GLIBC);

extern "C" void
gomp_target_finalize (void *library)
{
  run_held_handlers (library);
  next_function<gomp_target_finalize> ("__cxa_finalize") (library);
  forget_runtime_of (library);
}
asm (".symver gomp_target_finalize, __cxa_finalize@" GOMP_OLDEST_GLIBC);
