#include "target/map/collisions.h"
#include "target/map/steps.h"
#include "target/program-call.h"
#include "target/tasks/scheduling.h"

namespace gomp::target
{

/* Whether DATA may join FOUND, which a deferred region has made and will not
   copy back.  A local may be another call's by now.  Other data is shared by
   regions that only read the same bytes.  A directive would outlast the
   region, or else leave to it the last reference.  */
static bool
may_share_input (const map_table &table, const claim &wanted,
                 const map_item &data, const mapping &found)
{
  if (found.origin == deferral::local_input || !wanted.kernel)
    return false;
  return data.has (map_always)
         || (data.has (map_to) && !data.has (map_from) && found.filled
             && table.is_as_noted (found, data.where));
}

/* Likewise where that region will copy FOUND back.  It leaves that to whichever
   has the last reference.  But on AMD stock runs a plain region beside that
   one, and they may be waiting for each other.  */
static bool
may_share_output (const data_environment &env, const claim &wanted,
                  const map_item &data, const mapping &found)
{
  return wanted.kernel
         && ((env.stock_defers_regions && !wanted.is_deferred)
             || (data.has (map_from) && data.where.contains (found.host)));
}

static bool
is_in_the_way (data_environment &env, const claim &wanted, const map_item &data)
{
  mapping *found = env.table.find (data.where);
  if (!found || !found->is_transient ())
    return false;
  if (!found->host.contains (data.where))
    return true;
  if (wanted.is_update || data.has (map_present))
    return false;
  if (found->origin == deferral::output
      || found->origin == deferral::joined_output)
    return !may_share_output (env, wanted, data, *found);
  return (found->origin == deferral::input
          || found->origin == deferral::local_input)
         && !may_share_input (env.table, wanted, data, *found);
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
is_on_loan (const data_environment &env, range host)
{
  return std::ranges::any_of (
      env.on_loan, [&] (range lent) { return lent.overlaps (host); });
}

/* Putting back a copy would undo what another kernel has written, which may be
   through any pointer.  So a kernel that works on one runs alone.  */
static bool
must_run_alone (data_environment &env, std::span<const map_item> items)
{
  for (size_t i = 0; i < items.size (); i += 1 + items[i].members)
    if (!gathered (env.table, items, i).empty ())
      return true;
  return env.has_writable_duplicates || !env.on_loan.empty ();
}

static bool
collides (data_environment &env, const claim &wanted)
{
  return (wanted.kernel && must_run_alone (env, wanted.items))
         || std::ranges::any_of (wanted.items, [&] (const map_item &item) {
              if (item.what == role::data)
                return is_on_loan (env, item.where)
                       || is_in_the_way (env, wanted, item);
              return holds_bias (item.what)
                     && retargets (env.table, wanted.items, item);
            });
}

void
copy_colliding_locals (data_environment &env, std::span<map_item> items)
{
  if (env.running_regions == 0)
    return;
  for (size_t i = 0; i < items.size (); i += 1 + items[i].members)
    if (map_item &item = items[i];
        item.what == role::data && item.where.size () <= small_copy
        && (item.flags & ~(map_implicit | map_always)) == map_to)
      if (mapping *found = env.table.find (item.where);
          found && found->origin == deferral::local_input
          && found->is_transient () && found->host.contains (item.where)
          && stands_alone (items, item))
        {
          item.what = role::private_copy;
          item.flags = 0;
        }
}

/* In a team stock defers regions too.  And one that has called the host is
   running under any runtime.  */
bool
is_leftover (mapping &found)
{
  return found.origin == deferral::local_input && found.is_transient ()
         && reverse_calls_in_progress == 0 && !in_team ();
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
