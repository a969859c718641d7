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
  stock_calls calls;
  binding *older;
  std::atomic<bool> valid = true;
};

constinit std::atomic<const stock_calls *> linked;
/* Set once start-up has found that there is no such runtime.  */
constinit std::atomic<bool> is_unlinked;
/* Whether the waits of a private runtime may still come to us.  */
constinit std::atomic<bool> has_other_private_users;
/* The lists only grow, so they need no lock.  The second has the objects whose
   waits have been redirected, and no runtimes.  */
constinit std::atomic<binding *> newest, newest_redirected;

void
push (std::atomic<binding *> &list, binding &added)
{
  added.older = list;
  while (!list.compare_exchange_weak (added.older, &added))
    continue;
}

const binding *
find_binding (const binding *each, auto is_user)
{
  while (each && !(is_user (each->user) && each->valid))
    each = each->older;
  return each;
}

const binding *
binding_at (const binding *list, const void *address)
{
  return find_binding (
      list, [=] (const loaded_object &each) { return each.holds (address); });
}

const stock_calls &
bind (const loaded_object &user, const loaded_object &runtime)
{
  if (const binding *known = find_binding (
          newest, [&] (const loaded_object &each) { return each == user; }))
    return known->calls;
  auto *made = new binding{ user, runtime, {}, nullptr };
#define ENTRY(NODE, NAME)                                                      \
  made->calls.NAME                                                             \
      = reinterpret_cast<decltype (made->calls.NAME)> (runtime.find (#NAME));
#include "target/stock.def"
#undef ENTRY
  push (newest, *made);
  return made->calls;
}

/* A module that needs a private copy still uses a runtime that is in the global
   scope already.  Only its relocations tell which it has got.  */
const stock_calls &
choose_runtime (const std::optional<loaded_object> &user)
{
  const std::vector<loaded_object> runtimes
      = loaded_object::defining ("omp_get_level");
  if (runtimes.empty ())
    return stock ();
  for (const loaded_object &each : runtimes)
    if (user
        && (each == *user || user->refers_to (each)
            || (runtimes.size () == 1 && user->needs (each.name ()))))
      return bind (*user, each);

  /* The call was a jump, or the module has called nothing else as yet.  */
  for (const loaded_object &each : runtimes)
    if (const stock_calls &calls = bind (each, each); calls.omp_get_level ())
      return calls;
  const auto needed
      = std::ranges::find_if (runtimes, [&] (const loaded_object &each) {
          return user && user->needs (each.name ());
        });
  const loaded_object chosen
      = needed == runtimes.end () ? runtimes.front () : *needed;
  return bind (chosen, chosen);
}

} // namespace

void
find_linked_runtime ()
{
  if (dlvsym (RTLD_NEXT, "GOMP_PLUGIN_target_rev", "GOMP_PLUGIN_1.4"))
    linked = &stock ();
  is_unlinked = !linked;
  /* The program may look for errors of its own.  */
  dlerror ();
}

const stock_calls &
runtime_of (const void *caller)
{
  if (const stock_calls *calls = linked.load (std::memory_order_acquire))
    return *calls;
  if (const binding *known = binding_at (newest, caller))
    return known->calls;
  return *without_exceptions (
      [=] { return &choose_runtime (loaded_object::holding (caller)); });
}

/* If the caller's own waits go elsewhere, another module has jumped here.  */
const stock_calls &
runtime_of_wait (const void *caller)
{
  if (const void *relayed = std::exchange (relayed_caller, nullptr))
    return runtime_of (relayed);
  return !has_other_private_users && binding_at (newest_redirected, caller)
             ? stock ()
             : runtime_of (caller);
}

/* Only the loader's own choices count: an object may get a runtime that it does
   not need, from the global scope or from the module that needs it.  */
std::optional<private_use>
find_private_use (const void *address)
{
  const auto user
      = is_unlinked ? loaded_object::holding (address) : std::nullopt;
  if (!user)
    return std::nullopt;
  std::vector<loaded_object> runtimes
      = loaded_object::defining ("omp_get_level");
  auto is_private = [] (const loaded_object &each) {
    return each.name () != "libgomp.so.1";
  };
  if (std::ranges::none_of (runtimes, is_private)
      || std::ranges::count (runtimes, *user) || !user->mentions ("GOMP_"))
    return std::nullopt;

  std::erase_if (runtimes, [&] (const loaded_object &each) {
    return !user->refers_to (each);
  });
  if (runtimes.size () != 1)
    return private_use{ *user, std::nullopt };
  if (!is_private (runtimes[0]))
    return std::nullopt;
  bind (*user, runtimes[0]);
  return private_use{ *user, runtimes[0] };
}

void
note_redirection (const loaded_object &user, bool is_complete)
{
  if (is_complete)
    push (newest_redirected, *new binding{ user, user, {}, nullptr });
  else
    has_other_private_users = true;
}

const stock_calls &
callers_runtime ()
{
  return runtime_of (program_call::caller ());
}

void
forget_runtime_of (const void *address)
{
  for (binding *list : { newest.load (), newest_redirected.load () })
    for (binding *each = list; each; each = each->older)
      if (each->user.holds (address) || each->runtime.holds (address))
        each->valid = false;
}

} // namespace gomp::target
