/* Stand-ins for the entry points of compat/waits.cc, which tell those who is
   calling.  Each set of them serves one module.

   Threads: only an object's start-up code takes a set.  */

#ifndef GOMP_TARGET_COMPAT_RELAYS_H
#define GOMP_TARGET_COMPAT_RELAYS_H

#include "base/loaded-object.h"

#include <array>

namespace gomp::target
{

inline constexpr std::array wait_names = {
#define WAIT(NAME) std::string_view (#NAME),
#include "target/compat/waits.def"
#undef WAIT
};
using relays = std::array<void *, wait_names.size ()>;

/* Gives nothing if all the sets are taken.  One is USER's for as long as that
   is_redirected.  */
std::optional<relays> take_relays (const loaded_object &user);

/* An address in the module whose relay has made the present call, or null. This
   tells it only once.  */
const void *take_relayed_caller ();

} // namespace gomp::target

#endif
