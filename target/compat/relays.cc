#include "target/compat/relays.h"
#include "target/compat/host-runtime.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace gomp::target
{
namespace
{

/* For each set of relays, an address in the module that has it.  */
constinit std::array<std::atomic<const void *>, 32> relay_users{};
constinit thread_local const void *relayed_caller;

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

template <size_t... Set>
relays
relays_of (size_t set, std::index_sequence<Set...>)
{
  return std::array{ relays_of_set<Set>... }[set]();
}

} // namespace

std::optional<relays>
take_relays (const loaded_object &user)
{
  const auto unused = std::ranges::find_if (relay_users, [] (const void *each) {
    return !each || !is_redirected (each);
  });
  if (unused == relay_users.end ())
    return std::nullopt;
  *unused = user.address ();
  return relays_of (unused - relay_users.begin (),
                    std::make_index_sequence<relay_users.size ()> ());
}

const void *
take_relayed_caller ()
{
  return std::exchange (relayed_caller, nullptr);
}

} // namespace gomp::target
