/* Serves the modules that use a private copy of libgomp.

   compat/waits.cc finds a caller's runtime by its return address.  But a
   callback that ends with a barrier jumps to us, and that address is then in
   another module, which may have another runtime.  So as such a module is
   loaded, its references to those functions are pointed elsewhere.

   A private copy holds none of our tasks, so we need not see its waits at all.
   If the loader has bound the module to one, the references get the values that
   they would have had without us.  Under lazy binding it has not chosen yet,
   and may still find another runtime first.  The module then gets relays of its
   own, which tell us who is calling.

   The same hook points a module that would bind past us back to our waits.

   Threads: any.  The loader runs one object's start-up code at a time.  */

#ifndef GOMP_TARGET_COMPAT_PRIVATE_RUNTIME_H
#define GOMP_TARGET_COMPAT_PRIVATE_RUNTIME_H

#include "target/stock.h"

namespace gomp::target
{

/* The runtime for an entry point of compat/waits.cc, which calls this once with
   its return address.  */
const stock_calls &runtime_of_wait (const void *caller);

} // namespace gomp::target

#endif
