#include "target/compat/private-runtime.h"
#include "target/compat/host-runtime.h"
#include "target/compat/relays.h"
#include "target/device/registry.h"
#include "target/errors.h"
#include "target/tasks/host-tasks.h"

#include <atomic>
#include <dlfcn.h>

using namespace gomp;
using namespace gomp::target;

namespace
{

constinit std::atomic<bool> has_redirected;

/* Calls VISIT with each reference of USER's that comes to our waits, or will
   once it is bound, and with the index of that wait.  */
void
for_each_wait (const loaded_object &user, const auto &visit)
{
  static const auto self = loaded_object::holding (&has_redirected);
  /* LLVM's runtime gives its symbols a version that we do not have.  */
  if (std::ranges::count (user.needed_versions (""), "VERSION"))
    return;
  user.for_each_reference ([&] (void *&entry, std::string_view symbol) {
    if (const auto name = std::ranges::find (wait_names, symbol);
        name != wait_names.end () && self && user != self
        && (self->holds (entry) || user.holds (entry)))
      visit (entry, name - wait_names.begin ());
  });
}

bool
calls_our_waits (const loaded_object &user)
{
  bool found = false;
  for_each_wait (user, [&] (void *, size_t) { found = true; });
  return found;
}

/* The runtime that the loader has bound USER to, if that is only one.  */
std::optional<loaded_object>
bound_runtime (const loaded_object &user, std::vector<loaded_object> runtimes)
{
  std::erase_if (runtimes, [&] (const loaded_object &each) {
    return !user.refers_to (each);
  });
  return runtimes.size () == 1 ? std::optional (runtimes[0]) : std::nullopt;
}

std::optional<loaded_object>
local_runtime (const loaded_object &user)
{
  return user.first_in_scope (
      [] (const loaded_object &each) { return each.find ("omp_get_level"); });
}

/* The one that it would choose now.  This takes the loader's lock.  */
std::optional<loaded_object>
likely_runtime (const loaded_object &user)
{
  if (const void *global = dlsym (RTLD_DEFAULT, "omp_get_level"))
    return loaded_object::holding (global);
  dlerror ();
  return local_runtime (user);
}

bool
is_private (const loaded_object &runtime)
{
  return runtime.name () != "libgomp.so.1";
}

void
redirect_waits (const loaded_object &user)
{
  const std::vector<loaded_object> runtimes = loaded_runtimes ();
  if (std::ranges::none_of (runtimes, is_private)
      || std::ranges::count (runtimes, user) || !user.mentions ("GOMP_"))
    return;
  const auto bound = bound_runtime (user, runtimes),
             runtime = bound ? bound : likely_runtime (user);
  if (!runtime || !is_private (*runtime))
    return;

  std::optional<relays> own;
  if (!bound && calls_our_waits (user))
    {
      own = take_relays (user);
      if (!own)
        return;
    }
  note_redirected (user, *runtime, !bound);
  has_redirected = true;
  user.with_writable_references ([&] {
    for_each_wait (user, [&] (void *&entry, size_t wait) {
      if (void *target = own ? (*own)[wait] : runtime->find (wait_names[wait]))
        entry = target;
    });
  });
}

/* A module that is opened with RTLD_DEEPBIND would reach the system's libgomp
   past us, and jobs would not follow its tasks.  */
void
catch_waits (const loaded_object &user)
{
  if (!user.mentions ("GOMP_task"))
    return;
  const auto runtime = local_runtime (user);
  if (!runtime || runtime == user || is_private (*runtime)
      || runtime != likely_runtime (user))
    return;
  user.with_writable_references ([&] {
    user.for_each_reference ([&] (void *&entry, std::string_view symbol) {
      if (std::ranges::count (wait_names, symbol)
          && (runtime->holds (entry) || user.holds (entry)))
        if (void *global = dlsym (RTLD_DEFAULT, std::string (symbol).c_str ()))
          entry = global;
    });
  });
}

/* The runtime of all the modules that call our waits directly, or null.  */
const stock_calls *
runtime_of_others ()
{
  const std::vector<loaded_object> runtimes = loaded_runtimes ();
  std::optional<loaded_object> common;
  const auto odd_one = loaded_object::first ([&] (const loaded_object &each) {
    if (is_redirected (each.address ()) || std::ranges::count (runtimes, each)
        || !calls_our_waits (each))
      return false;
    const auto bound = bound_runtime (each, runtimes),
               runtime = bound ? bound : local_runtime (each);
    common = common ? common : runtime;
    return !runtime || runtime != common;
  });
  return common && !odd_one ? &calls_of (*common) : nullptr;
}

} // namespace

/* If the caller's own waits go elsewhere, another module has jumped here.  */
const stock_calls &
gomp::target::runtime_of_wait (const void *caller)
{
  if (!has_redirected)
    return runtime_of (caller);
  if (const void *relayed = take_relayed_caller ())
    return runtime_of (relayed);
  if (!is_redirected (caller))
    return runtime_of (caller);

  static constinit thread_local uint64_t loads_seen;
  static constinit thread_local const stock_calls *others;
  if (const uint64_t loads = objects_loaded ();
      std::exchange (loads_seen, loads) != loads)
    others = without_exceptions (runtime_of_others);
  return others ? *others : runtime_of (caller);
}

/* The start-up code of each object calls this hook of gprof's, once the object
   has been relocated.  A program that is built with -pg has its own.  */
extern "C" void on_object_loaded () asm ("__gmon_start__");

void
on_object_loaded ()
{
  const void *const caller = __builtin_return_address (0);
  const bool has_device_code = registry::generation () > 0;
  if (!is_unlinked () && !has_device_code)
    return;
  forget_runtime_of (caller);
  without_exceptions ([=] {
    const auto user = loaded_object::holding (caller);
    if (user && has_device_code)
      {
        catch_waits (*user);
        host_tasks::inspect_object (*user);
      }
    if (user && is_unlinked ())
      redirect_waits (*user);
  });
}
