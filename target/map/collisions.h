/* Waiting for a running region whose mappings are in the way.

   Stock runs "nowait" regions at once, so two of them may map sections that
   overlap, such as the halos of two chunks.  One may map a local variable at
   the address where an earlier call had another.  And regions that map two
   sections through one pointer cannot both have the device's copy of that
   pointer.  The later construct then waits, and finds the table as it would
   under stock.

   A construct waits only where going on would be an error, would leave a part
   of its data unmapped or stale, or would change what a running kernel reads.
 */

#ifndef GOMP_TARGET_MAP_COLLISIONS_H
#define GOMP_TARGET_MAP_COLLISIONS_H

#include "target/map/plan.h"

namespace gomp::target
{

/* What a construct is about to do to the table.  */
struct claim
{
  std::span<const map_item> items;
  /* Null for a data directive.  */
  const void *kernel = nullptr;
  bool is_update = false, is_deferred = true;
};

/* A region need not wait for a local that it only copies in.  This gives each
   such one of ITEMS a private copy.  The caller holds the lock.  */
void copy_colliding_locals (data_environment &, std::span<map_item> items);

/* Whether FOUND is a deferred region's local input, which stock would have
   unmapped by now.  Its address may be another variable's, so whatever does not
   wait for it must take it for absent.  */
bool is_leftover (mapping &found);

/* Waits until a construct collides with no region, and tells whether it had to.
   GUARD holds the lock.  */
bool await_colliding_regions (data_environment &, const claim &,
                              std::unique_lock<std::mutex> &guard);

/* The progress thread cannot wait like that, since the region may be in line
   behind it.  So if a construct collides, this keeps RETRY and gives true.  It
   is called when a region has ended, and must bring the construct back here as
   a RETURNING one, which keeps its place.  */
bool put_off_if_colliding (data_environment &, const claim &, bool returning,
                           const std::function<void ()> &retry);

/* Retries the first construct that was put off.  This may release GUARD.  */
void retry_put_off (data_environment &, std::unique_lock<std::mutex> &guard);

} // namespace gomp::target

#endif
