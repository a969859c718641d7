#include "target/compat/host-runtime.h"
#include "base/loaded-object.h"
#include "target/errors.h"
#include "target/program-call.h"

#include <atomic>
#include <dlfcn.h>

namespace gomp::target
{
namespace
{

/* An object, and the runtime that it is known to use.  */
struct binding
{
  loaded_object user, runtime;
  bool is_redirected = false, is_guess = false;
  stock_calls calls{};
  binding *older = nullptr;
  std::atomic<bool> valid = true;
};

constinit std::atomic<const stock_calls *> linked;
constinit std::atomic<bool> found_unlinked;
/* No binding is ever freed, so the list needs no lock.  */
constinit std::atomic<binding *> newest;

const binding *
find_binding (auto is_user)
{
  const binding *each = newest;
  while (each && !(is_user (each->user) && each->valid))
    each = each->older;
  return each;
}

const binding *
binding_at (const void *address)
{
  return find_binding (
      [=] (const loaded_object &each) { return each.holds (address); });
}

const stock_calls &
add (binding &made)
{
#define ENTRY(NODE, NAME)                                                      \
  made.calls.NAME = reinterpret_cast<decltype (made.calls.NAME)> (             \
      made.runtime.find (#NAME));
#include "target/stock.def"
#undef ENTRY
  made.older = newest;
  while (!newest.compare_exchange_weak (made.older, &made))
    continue;
  return made.calls;
}

const stock_calls &
bind (const loaded_object &user, const loaded_object &runtime)
{
  const binding *known
      = find_binding ([&] (const loaded_object &each) { return each == user; });
  return known && !known->is_guess
             ? known->calls
             : add (*new binding{ user, runtime, known != nullptr });
}

/* A module that needs a private copy still uses a runtime that is in the global
   scope already.  Only its relocations tell which it has got.  GUESS may be
   null.  */
const stock_calls &
choose_runtime (const std::optional<loaded_object> &user, const binding *guess)
{
  const std::vector<loaded_object> runtimes = loaded_runtimes ();
  if (runtimes.empty ())
    return stock ();
  for (const loaded_object &each : runtimes)
    if (user
        && (each == *user || user->refers_to (each)
            || (runtimes.size () == 1 && user->needs (each.name ()))))
      return bind (*user, each);
  if (guess)
    return bind (guess->user, guess->runtime);

  /* The call was a jump, or the module has called nothing else as yet.  */
  for (const loaded_object &each : runtimes)
    if (const stock_calls &calls = calls_of (each); calls.omp_get_level ())
      return calls;
  const auto needed
      = std::ranges::find_if (runtimes, [&] (const loaded_object &each) {
          return user && user->needs (each.name ());
        });
  return calls_of (needed == runtimes.end () ? runtimes.front () : *needed);
}

} // namespace

void
find_linked_runtime ()
{
  if (dlvsym (RTLD_NEXT, "GOMP_PLUGIN_target_rev", "GOMP_PLUGIN_1.4"))
    linked = &stock ();
  found_unlinked = !linked;
  /* The program may look for errors of its own.  */
  dlerror ();
}

const stock_calls &
runtime_of (const void *caller)
{
  if (const stock_calls *calls = linked.load (std::memory_order_acquire))
    return *calls;
  const binding *known = binding_at (caller);
  if (known && !known->is_guess)
    return known->calls;
  return *without_exceptions (
      [=] { return &choose_runtime (loaded_object::holding (caller), known); });
}

bool
is_unlinked ()
{
  return found_unlinked;
}

std::vector<loaded_object>
loaded_runtimes ()
{
  return loaded_object::defining ("omp_get_level");
}

const stock_calls &
calls_of (const loaded_object &runtime)
{
  return bind (runtime, runtime);
}

void
note_redirected (const loaded_object &user, const loaded_object &runtime,
                 bool is_guess)
{
  add (*new binding{ user, runtime, true, is_guess });
}

bool
is_redirected (const void *address)
{
  const binding *known = binding_at (address);
  return known && known->is_redirected;
}

const stock_calls &
callers_runtime ()
{
  return runtime_of (program_call::caller ());
}

void
forget_runtime_of (const void *address)
{
  for (binding *each = newest; each; each = each->older)
    if (each->user.holds (address) || each->runtime.holds (address))
      each->valid = false;
  /* A module that is loaded again and again must not lengthen the list.  */
  for (binding *first = newest; first && !first->valid; first = newest)
    newest.compare_exchange_strong (first, first->older);
}

} // namespace gomp::target
