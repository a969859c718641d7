/* Giving the devices to libgomp's own device layer while data is mapped.

   Each mapping is entered again in libgomp's table, as often as it is counted
   in ours.  When libgomp allocates for it, the plugin asks us first, and gets
   the memory that the data is in.  So nothing moves, and device addresses that
   the program holds stay valid.  */

#ifndef GOMP_TARGET_HANDOVER_H
#define GOMP_TARGET_HANDOVER_H

#include "target/device.h"

namespace gomp::target
{

/* No claim may be held, by any thread.  */
void hand_over (std::span<device *const>);

/* Ends a data region, with the given ITEMS, that began before the handover.  */
void end_in_stock (const device &, std::span<const map_item> items);

/* As in gomp_offload_client.  */
void *supply_block ();
bool reclaim_block (void *address);

} // namespace gomp::target

#endif
