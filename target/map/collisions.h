/* Waiting for a running region whose mappings are in the way.

   Stock runs "nowait" regions at once, so two of them may map sections that
   overlap, such as the halos of two chunks.  And regions that map two sections
   through one pointer cannot both have the device's copy of that pointer.  The
   later construct then waits, and finds the table as it would under stock.

   A construct waits only where going on would be an error, would leave a part
   of its data unmapped, or would change what a running kernel reads.  */

#ifndef GOMP_TARGET_MAP_COLLISIONS_H
#define GOMP_TARGET_MAP_COLLISIONS_H

#include "target/map/data-environment.h"
#include "target/map/kinds.h"

namespace gomp::target
{

/* Waits until the construct of ITEMS collides with no region, and tells whether
   it had to.  GUARD holds the lock.  KERNEL is null for a data directive.  */
bool await_colliding_regions (data_environment &,
                              std::span<const map_item> items,
                              const void *kernel,
                              std::unique_lock<std::mutex> &guard);

} // namespace gomp::target

#endif
