/* "enter data" and "exit data" that only change reference counts.

   Nested procedures often map what their callers have mapped.  Such a construct
   allocates and copies nothing.  If no other step is in flight it waits for
   nothing either, and so needs no plan and no transfer.  */

#include "base/trace.h"
#include "target/map/steps.h"

namespace gomp::target
{

bool
change_counts (data_environment &env, std::span<const map_item> items,
               bool entering)
{
  std::array<mapping *, 16> heads;
  if (items.size () > heads.size () || !env.settings.single_thread_fast_path
      || env.shares_memory || env.may_keep_in_place || observed ()
      || trace::on ())
    return false;

  if (!entering)
    env.before_unmapping ();
  std::lock_guard guard (env.lock);
  if (!env.in_flight.empty () || !env.table.allocatables.empty ())
    return false;
  size_t count = 0;
  for (const map_item &item : items)
    {
      mapping *found = env.table.find (item.where);
      /* There is nothing to attach to a pointer that is not mapped.  */
      if (item.what == (entering ? role::attach : role::detach) && !found
          && !item.bias)
        continue;
      if (item.what != role::data || (item.flags & ~(map_to | map_from))
          || !found || !found->host.contains (item.where)
          || found->kind != lifetime::counted || found->storage->queue
          || found->is_stack_slot || found->is_transient ())
        return false;
      mapping &head = *(heads[count++] = &found->head ());
      if (!entering && head.references <= head.structured + 1)
        return false;
    }

  const serial step = ++env.last_step;
  for (mapping *head : std::span (heads).first (count))
    if (std::exchange (head->counted, step) != step)
      {
        head->references += entering ? 1 : -1;
        head->dynamic
            = std::min (head->dynamic, head->references - head->structured);
      }
  return true;
}

} // namespace gomp::target
