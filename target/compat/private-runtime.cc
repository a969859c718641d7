/* Steps out of the way of a module that has a private copy of libgomp.

   compat/waits.cc finds a caller's runtime by its return address.  But a
   callback that ends with a barrier jumps to us, and that address is then in
   another module, which may have another runtime.  A private copy holds none of
   our tasks, so we need not see its waits at all.  As such a module is loaded,
   its references to those functions therefore get the values that they would
   have had without us.  */

#include "target/compat/host-runtime.h"
#include "target/errors.h"

using namespace gomp;
using namespace gomp::target;

static bool
is_about_tasks (std::string_view symbol)
{
  return std::ranges::any_of (
      std::array{ "GOMP_task", "GOMP_barrier", "GOMP_loop_end",
                  "GOMP_sections_end", "GOMP_teams_reg", "omp_fulfill_event" },
      [=] (const char *prefix) { return symbol.starts_with (prefix); });
}

/* The start-up code of each object calls this hook of gprof's, once the object
   has been relocated.  A program that is built with -pg has its own.  */
extern "C" void on_object_loaded () asm ("__gmon_start__");

void
on_object_loaded ()
{
  const void *const caller = __builtin_return_address (0);
  without_exceptions ([=] {
    if (const auto found = adopt_private_runtime (caller))
      found->user.rebind ([&] (std::string_view symbol) {
        return is_about_tasks (symbol) ? found->runtime.find (symbol) : nullptr;
      });
  });
}
