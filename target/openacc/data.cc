#include "target/openacc/data.h"
#include "target/errors.h"
#include "target/map/allocatables.h"
#include "target/openacc/devices.h"
#include "target/openacc/dropped-update.h"
#include "target/openmp/execution.h"
#include "target/openmp/memory-routines.h"
#include "target/program-call.h"

namespace gomp::target::openacc
{
namespace
{

bool
leaves (directive what)
{
  return what == directive::exit_data || what == directive::exit_scope;
}

/* The GPU on which WHAT is to be done to ITEMS, or null.  A destructor may free
   its data after exit has stopped the device.  */
device *
gpu_for (accelerator &where, directive what, std::span<const map_item> items)
{
  const bool needless
      = leaves (what)
        && (dying () || std::ranges::none_of (items, [] (const map_item &item) {
              return item.has (map_from);
            }));
  return needless ? where.gpu_if_alive () : where.gpu ();
}

/* Takes ITEMS through one step.  Those that enter leave their device addresses
   in ENTERED.  */
void
take_step (device &gpu, async_queue *on, directive what,
           std::span<map_item> items, const profile &watch, entry &entered)
{
  transfer work (gpu.env, on, entered.addresses.get_allocator ().resource ());
  if (gpu.env.shares_memory)
    allow_absence (items, what);
  if (!leaves (what))
    gpu.require (map_allocatables (gpu.env, items, what == directive::update));
  if (what == directive::update)
    gpu.require (map_update (gpu.env, items, work));
  else if (leaves (what))
    gpu.require (map_exit (gpu.env, items, work));
  else
    gpu.require (map_enter (gpu.env, items,
                            what == directive::data ? purpose::data_region
                                                    : purpose::enter_data,
                            work, entered, { .observed = bool (watch) }));
  gpu.require (work.send ());
}

/* GCC tells us of no end to a "declare present", so it is not counted.  */
void
check_present (device &gpu, item_list &items)
{
  std::erase_if (items, [&] (const map_item &item) {
    if (item.needs_storage () && item.has (map_present)
        && !gpu.env.shares_memory
        && !look_up (gpu, as_pointer (item.where.start), false,
                     item.where.size ()))
      gpu.fail (not_present (gpu.env, item.where));
    return item.has (map_present);
  });
}

struct events
{
  event raised;
  parent construct;
};

events
events_of (directive what)
{
  switch (what)
    {
    case directive::enter_data:
      return { event::enter_data, parent::enter_data };
    case directive::exit_data:
      return { event::exit_data, parent::exit_data };
    case directive::update:
      return { event::update, parent::update };
    default:
      return { leaves (what) ? event::exit_data : event::enter_data,
               parent::declare };
    }
}

/* Does WHAT to ITEM for a routine.  Gives its device address if it enters.  */
void *
move_item (directive what, map_item item, int async)
{
  accelerator &where = current ();
  check_async (async);
  item.flags |= map_dynamic;
  device *gpu = gpu_for (where, what, { &item, 1 });
  if (!gpu || !item.where.start)
    return as_pointer (item.where.start);
  if (item.what == role::position)
    {
      if (void *within = look_up (*gpu, as_pointer (item.where.start), true);
          within || what == directive::update)
        return within;
      std::lock_guard guard (gpu->env.lock);
      if (leaves (what))
        gpu->env.table.drop_empty_data (item);
      else
        gpu->env.table.add_empty_data (item);
      return nullptr;
    }

  const profile watch = where.start_profile (async);
  arena memory;
  entry entered (&memory);
  take_step (*gpu, where.queues ().obtain (async), what, { &item, 1 }, watch,
             entered);
  return entered.addresses.empty () ? nullptr
                                    : as_pointer (entered.addresses[0]);
}

map_item
item_at (void *host, size_t size, unsigned flags, role what = role::data)
{
  return { .where = range::of (as_address (host), size),
           .flags = uint16_t (flags),
           .what = size ? what : role::position };
}

item_list
items_of (const map_list &maps, directive what, arena &memory)
{
  item_list items (&memory);
  if (status read = read_clauses (maps, what, items); !read.ok ())
    fatal (read);
  return items;
}

struct open_region
{
  open_region *outer;
  accelerator &where;
  parent construct;
  bool on_host;
  std::vector<map_item> items{};
};

thread_local open_region *innermost_region;

} // namespace

void
move_data (directive what, const map_list &maps, const conditions &when)
{
  const auto [raised, construct] = events_of (what);
  accelerator &where = current (construct);
  profile watch = where.start_profile (when.async);
  const profile::span whole (watch, raised, construct);
  if (when.on_host || where.is_host ())
    return watch.set_host ();

  arena memory;
  item_list items = items_of (maps, what, memory);
  if (device *gpu = gpu_for (where, what, items))
    {
      if (what == directive::update && maps.count == 0)
        make_up_for_dropped_update (*gpu);
      if (what == directive::enter_scope)
        check_present (*gpu, items);
      entry entered (&memory);
      where.queues ().wait_clause (when.waits, when.async);
      take_step (*gpu, where.queues ().obtain (when.async), what, items, watch,
                 entered);
    }
}

void
open_data_region (const map_list &maps, bool on_host)
{
  arena memory;
  item_list items = items_of (maps, directive::data, memory);
  const parent construct
      = std::ranges::count (items, role::lookup, &map_item::what)
            ? parent::host_data
            : parent::data;
  accelerator &where = current (construct);
  profile watch = where.start_profile ();
  const profile::span entering (watch, event::enter_data, construct);

  auto region = std::make_unique<open_region> (
      innermost_region, where, construct, on_host || where.is_host ());
  if (region->on_host)
    watch.set_host ();
  else
    {
      entry entered (&memory);
      take_step (*where.gpu (), nullptr, directive::data, items, watch,
                 entered);
      for (size_t i = 0; i < items.size (); i++)
        if (items[i].what == role::lookup)
          maps.addresses[i] = as_pointer (entered.addresses[i]);
      region->items.assign (items.begin (), items.end ());
    }
  where.open_data_regions++;
  innermost_region = region.release ();
}

void
close_data_region ()
{
  if (!innermost_region)
    return;
  const std::unique_ptr<open_region> region (innermost_region);
  innermost_region = region->outer;

  accelerator &where = region->where;
  profile watch = where.start_profile ();
  const profile::span leaving (watch, event::exit_data, region->construct);
  if (device *gpu = region->on_host ? nullptr : where.gpu_if_alive ())
    end_data_region (*gpu, region->items);
  where.open_data_regions--;
}

void *
enter (void *host, size_t size, unsigned flags, int async)
{
  if (!host && size)
    fatal (failure ("[%p,+%zu] is a bad range", host, size));
  return move_item (directive::enter_data, item_at (host, size, flags), async);
}

void
leave (void *host, size_t size, unsigned flags, int async)
{
  move_item (directive::exit_data, item_at (host, size, flags), async);
}

void
update (void *host, size_t size, unsigned flags, int async)
{
  move_item (directive::update, item_at (host, size, flags | map_forced),
             async);
}

void
attach (void **pointer, int async)
{
  move_item (directive::enter_data,
             item_at (pointer, pointer_size, 0, role::attach), async);
}

void
detach (void **pointer, unsigned flags, int async)
{
  move_item (directive::exit_data,
             item_at (pointer, pointer_size, flags, role::detach), async);
}

} // namespace gomp::target::openacc
