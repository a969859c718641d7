/* Serves the modules that may use a private copy of libgomp.

   compat/waits.cc finds a caller's runtime by its return address.  But a
   callback that ends with a barrier jumps to us, and that address is then in
   another module, which may have another runtime.  So as such a module is
   loaded, its references to those functions are pointed elsewhere.

   A private copy holds none of our tasks, so we need not see its waits at all.
   If the loader has bound the module to one, the references get the values that
   they would have had without us.  Under lazy binding it has not chosen yet.
   The module then gets relays of its own, which tell us who is calling.

   Threads: the loader runs one object's start-up code at a time.  */

#include "target/compat/host-runtime.h"
#include "target/errors.h"

#include <array>
#include <atomic>

using namespace gomp;
using namespace gomp::target;

namespace
{

constexpr std::array wait_names = {
#define WAIT(NAME) std::string_view (#NAME),
#include "target/compat/waits.def"
#undef WAIT
};
using relays = std::array<void *, wait_names.size ()>;

/* For each set of relays, an address in the module that has it.  */
constinit std::array<std::atomic<const void *>, 32> relay_users{};

template <size_t Set, auto Entry, typename Result, typename... Arguments>
void *
relay_to (Result (*) (Arguments...))
{
  return reinterpret_cast<void *> (+[] (Arguments... arguments) {
    relayed_caller = relay_users[Set];
    return Entry (arguments...);
  });
}

template <size_t Set>
relays
relays_of_set ()
{
  return {
#define WAIT(NAME) relay_to<Set, NAME> (NAME),
#include "target/compat/waits.def"
#undef WAIT
  };
}

/* Gives nothing if all the sets are taken.  */
template <size_t... Set>
std::optional<relays>
take_relays (const loaded_object &user, const void *address,
             std::index_sequence<Set...>)
{
  const auto unused
      = std::ranges::find_if (relay_users, [&] (const void *each) {
          return !each || user.holds (each) || !loaded_object::holding (each);
        });
  if (unused == relay_users.end ())
    return std::nullopt;
  *unused = address;
  return std::array{ relays_of_set<Set>... }[unused - relay_users.begin ()]();
}

void
redirect_waits (const private_use &use, const void *address)
{
  std::optional<relays> own;
  bool is_complete = true;
  use.user.rebind ([&] (std::string_view symbol) -> void * {
    const auto name = std::ranges::find (wait_names, symbol);
    if (name == wait_names.end ())
      return nullptr;
    if (use.runtime)
      return use.runtime->find (symbol);
    if (!own)
      own = take_relays (use.user, address,
                         std::make_index_sequence<relay_users.size ()> ());
    is_complete = own.has_value ();
    return own ? (*own)[name - wait_names.begin ()] : nullptr;
  });
  note_redirection (use.user, is_complete);
}

} // namespace

/* The start-up code of each object calls this hook of gprof's, once the object
   has been relocated.  A program that is built with -pg has its own.  */
extern "C" void on_object_loaded () asm ("__gmon_start__");

void
on_object_loaded ()
{
  const void *const caller = __builtin_return_address (0);
  without_exceptions ([=] {
    if (const auto use = find_private_use (caller))
      redirect_waits (*use, caller);
  });
}
