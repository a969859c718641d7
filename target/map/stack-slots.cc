#include "target/map/stack-slots.h"
#include "target/map/steps.h"

namespace gomp::target
{

/* Whether ITEM may stand for SLOT itself.  As a pointer it is translated anew
   in any case.  */
static bool
may_be_slot (map_table &table, const map_item &item, const mapping &slot)
{
  if (item.where != slot.host)
    return false;
  if (item.what == role::pointer || item.has (map_present))
    return true;
  return (item.has (map_to) || !item.has (map_from))
         && table.pointed_to (load_pointer (slot.host.start));
}

void
drop_dead_slots (data_environment &env, std::span<const map_item> items,
                 transfer &work)
{
  if (env.stack_slots.empty ())
    return;
  std::pmr::vector<mapping *> dead (work.arena ());
  for (const map_item &item : items)
    {
      if (!item.needs_storage () || !item.where.overlaps (env.stack_slots))
        continue;
      env.table.for_each_in (item.where, [&] (mapping &slot) {
        if (slot.is_stack_slot && slot.in_regions == 0 && slot.structured == 0
            && !may_be_slot (env.table, item, slot))
          dead.push_back (&slot);
      });
      for (mapping *slot : dead)
        {
          work.follow_readers (*slot);
          work.keep (slot->storage);
          env.table.erase (*slot);
        }
      dead.clear ();
    }
}

} // namespace gomp::target
