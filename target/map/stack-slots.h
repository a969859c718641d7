/* The stack slots that "enter data" maps.

   GCC maps the slot that holds the address of a dummy argument, an associate
   name or a reference.  Later regions of the procedure may need that mapping.
   But nothing ends it when the procedure returns, and it would be taken for the
   mapping of the next variable at that address.  */

#ifndef GOMP_TARGET_MAP_STACK_SLOTS_H
#define GOMP_TARGET_MAP_STACK_SLOTS_H

#include "target/transfer/transfer.h"

namespace gomp::target
{

/* The caller of these holds the lock.  */

/* "enter data" has MADE a mapping for ITEM.  */
void note_if_stack_slot (map_table &, const map_item &item, mapping &made);

/* Erases the mappings of the slots whose place ITEMS have taken.  */
void drop_dead_slots (data_environment &, std::span<const map_item> items,
                      transfer &);

} // namespace gomp::target

#endif
