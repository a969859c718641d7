/* "target update" of one small item.

   If no other step is in flight and no region is running, such a copy has
   nothing to wait for.  It is made under the lock, which saves all the
   bookkeeping.  Other threads then wait for that copy and for the standard
   stream, which their work would follow anyway.  */

#include "target/map/steps.h"

namespace gomp::target
{

result<bool>
update_alone (data_environment &env, const map_list &maps)
{
  const unsigned way = maps.count == 1 ? plain_direction (maps.kinds[0]) : 0;
  if (!way || maps.sizes[0] - 1 >= small_copy || env.shares_memory
      || !env.settings.single_thread_fast_path || env.pending_changes > 0
      || observed ())
    return false;

  const range host = range::of (as_address (maps.addresses[0]), maps.sizes[0]);
  std::lock_guard guard (env.lock);
  if (!env.in_flight.empty () || env.running_regions > 0 || env.returned_on
      || !env.table.allocatables.empty ())
    return false;
  mapping *found = env.table.find (host);
  if (!found || !found->host.contains (host) || found->had_attachment
      || found->is_stack_slot || found->device == found->host.start
      || (way == map_from && !can_write (*found, host)))
    return false;

  found->written = ++env.last_step;
  found->sent_unasked = false;
  void *near = as_pointer (host.start),
       *far = as_pointer (found->to_device (host.start));
  if (way == map_to)
    env.table.forget_pointers (host);
  const bool must_land
      = env.may_know_addresses || found->kind != lifetime::counted;
  env.has_unlanded_update |= way == map_to && !must_land;
  GOMP_CHECK (way == map_from
                  ? download_directly (env, { near, far, host.size () })
              : must_land ? upload_directly (env, { far, near, host.size () })
                          : upload_ahead (env, { far, near, host.size () }));
  return true;
}

} // namespace gomp::target
