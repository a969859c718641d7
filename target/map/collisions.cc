#include "target/map/collisions.h"
#include "target/map/steps.h"
#include "target/program-call.h"

namespace gomp::target
{

/* Whether FOUND will end with the running regions.  */
static bool
is_transient (mapping &found)
{
  const mapping &head = found.head ();
  return head.in_regions > 0 && head.in_regions == head.references;
}

/* Whether DATA, and the deferred region that made FOUND, both only read the
   same bytes.  Nothing else shows that they are the same variable.  */
static bool
may_share_input (const map_table &table, const map_item &data,
                 const mapping &found)
{
  return data.has (map_always) || data.has (map_present)
         || (data.has (map_to) && !data.has (map_from) && found.filled
             && table.is_as_noted (found, data.where));
}

static bool
is_in_the_way (map_table &table, const map_item &data, bool is_update)
{
  mapping *found = table.find (data.where);
  if (!found || !is_transient (*found))
    return false;
  return !found->host.contains (data.where)
         || (found->is_deferred_input && !is_update
             && !may_share_input (table, data, *found));
}

/* A kernel that adds members to those of another region would work on a copy
   of all, and put that back over the other's results.  */
static bool
adds_members (map_table &table, std::span<const map_item> items,
              const map_item &structure)
{
  bool shared = false;
  table.for_each_in (structure.where,
                     [&] (mapping &each) { shared |= is_transient (each); });
  return shared
         && std::ranges::any_of (
             items.subspan (&structure - items.data () + 1, structure.members),
             [&] (const map_item &member) {
               return member.needs_storage () && !table.find (member.where);
             });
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
collides (data_environment &env, const claim &wanted)
{
  /* Putting back a duplicate would undo what another kernel has written.  */
  if (wanted.kernel && env.has_writable_duplicates)
    return true;
  return std::ranges::any_of (wanted.items, [&] (const map_item &item) {
    if (item.what == role::data)
      return is_in_the_way (env.table, item, wanted.is_update);
    if (item.what == role::structure)
      return !wanted.is_update && adds_members (env.table, wanted.items, item);
    return holds_bias (item.what) && retargets (env.table, wanted.items, item);
  });
}

bool
await_colliding_regions (data_environment &env, const claim &wanted,
                         std::unique_lock<std::mutex> &guard)
{
  /* The region that has called the host cannot end meanwhile.  */
  auto may_go_on = [&] {
    return env.running_regions == 0 || reverse_calls_in_progress > 0
           || !collides (env, wanted);
  };
  if (may_go_on ())
    return false;
  env.colliding_threads++;
  env.region_ended.wait (guard, may_go_on);
  env.colliding_threads--;
  return true;
}

bool
outgrows_entered_data (data_environment &env, std::span<const map_item> items)
{
  std::lock_guard guard (env.lock);
  return std::ranges::any_of (items, [&] (const map_item &item) {
    mapping *found = item.what == role::data && !item.has (map_implicit)
                         ? env.table.find (item.where)
                         : nullptr;
    return found && !found->host.contains (item.where)
           && !is_transient (*found);
  });
}

/* One construct returns at a time, so that the cost of a backlog is linear.  */
void
retry_put_off (data_environment &env, std::unique_lock<std::mutex> &guard)
{
  if (env.put_off.empty ())
    return;
  const std::function<void ()> retry = std::move (env.put_off.front ());
  env.put_off.pop_front ();
  guard.unlock ();
  retry ();
}

/* A construct that passes here can still meet a region which another thread
   starts meanwhile.  While it waits, the rest are put off, and so cannot take
   up the progress thread's remaining places.  */
bool
put_off_if_colliding (data_environment &env, const claim &wanted,
                      bool returning, const std::function<void ()> &retry)
{
  std::unique_lock guard (env.lock);
  if (env.running_regions > 0
      && (env.colliding_threads > 0 || collides (env, wanted)))
    {
      env.put_off.insert (returning ? env.put_off.begin () : env.put_off.end (),
                          retry);
      return true;
    }
  if (returning)
    retry_put_off (env, guard);
  return false;
}

} // namespace gomp::target
