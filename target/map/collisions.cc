#include "target/map/collisions.h"
#include "target/map/steps.h"
#include "target/program-call.h"

namespace gomp::target
{

/* Whether DATA goes beyond a mapping that will end with the running regions. */
static bool
outgrows (map_table &table, const map_item &data)
{
  mapping *found = table.find (data.where);
  return found && !found->host.contains (data.where)
         && found->head ().in_regions > 0
         && found->head ().in_regions == found->head ().references;
}

/* Whether POINTER is to lead elsewhere than a running region has it lead.  */
static bool
retargets (map_table &table, std::span<const map_item> items,
           const map_item &pointer)
{
  const uintptr_t host = pointer.where.start;
  mapping *holder = table.find (pointer.where);
  if (!holder || holder->head ().in_regions == 0
      || (pointer.what == role::attach && !table.is_attached (host)))
    return false;

  const uintptr_t value = load_pointer (host), section = value + pointer.bias;
  if (const mapping *target = table.holding (section))
    return table.has_noted_pointer (host)
           && !table.pointer_is_current (host, target->to_device (value));
  return std::ranges::any_of (items, [&] (const map_item &data) {
    return data.what == role::data && data.where.start == section
           && !table.find (data.where);
  });
}

static bool
collides (data_environment &env, std::span<const map_item> items,
          const void *kernel)
{
  /* Putting back a duplicate would undo what another kernel has written.  */
  if (kernel && env.has_writable_duplicates)
    return true;
  return std::ranges::any_of (items, [&] (const map_item &item) {
    return item.what == role::data
               ? outgrows (env.table, item)
               : holds_bias (item.what) && retargets (env.table, items, item);
  });
}

bool
await_colliding_regions (data_environment &env, std::span<const map_item> items,
                         const void *kernel,
                         std::unique_lock<std::mutex> &guard)
{
  /* The region that has called the host cannot end meanwhile.  */
  auto may_go_on = [&] {
    return env.running_regions == 0 || reverse_calls_in_progress > 0
           || !collides (env, items, kernel);
  };
  if (may_go_on ())
    return false;
  env.region_ended.wait (guard, may_go_on);
  return true;
}

} // namespace gomp::target
