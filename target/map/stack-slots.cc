#include "target/map/stack-slots.h"
#include "base/stack.h"
#include "target/map/steps.h"

#include <unwind.h>

namespace gomp::target
{

/* The start of the function whose frame holds ADDRESS, or zero if unknown.  */
static uintptr_t
owner_of (uintptr_t address)
{
  struct search
  {
    uintptr_t address, last = 0, owner = 0;
  } state{ address };
  auto visit = [] (_Unwind_Context *frame, void *data) {
    auto &[address, last, owner] = *static_cast<search *> (data);
    /* This is the lowest address of FRAME.  */
    if (_Unwind_GetCFA (frame) > address)
      return owner = last, _URC_END_OF_STACK;
    last = _Unwind_GetRegionStart (frame);
    return _URC_NO_REASON;
  };
  if (callers_frames ().contains (range::of (address, pointer_size)))
    _Unwind_Backtrace (visit, &state);
  return state.owner;
}

void
note_if_stack_slot (map_table &table, const map_item &item, mapping &made)
{
  if (item.what != role::pointer || made.leader
      || !callers_frames ().contains (made.host))
    return;
  made.is_stack_slot = true;
  table.slot_owners[made.host.start] = owner_of (made.host.start);
}

/* Whether ITEM may stand for SLOT itself.  As a pointer it is translated anew
   in any case.  A variable that has no value yet may still hold the slot's.  */
static bool
may_be_slot (map_table &table, const map_item &item, const mapping &slot)
{
  const uintptr_t address = slot.host.start;
  if (item.where != slot.host)
    return false;
  if (item.what == role::pointer || item.has (map_present))
    return true;
  if ((item.has (map_from) && !item.has (map_to))
      || !table.pointed_to (load_pointer (address)))
    return false;
  const uintptr_t then = table.slot_owners[address], now = owner_of (address);
  return !then || !now || then == now;
}

void
drop_dead_slots (data_environment &env, std::span<const map_item> items,
                 transfer &work)
{
  const auto &slots = env.table.slot_owners;
  for (const map_item &item : items)
    {
      if (slots.empty ())
        return;
      if (!item.needs_storage () || item.where.end <= slots.begin ()->first)
        continue;
      std::pmr::vector<mapping *> dead (work.arena ());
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
    }
}

} // namespace gomp::target
