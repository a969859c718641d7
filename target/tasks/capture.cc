/* gfortran maps more than the program names: the slot that holds the address of
   a dummy argument, and the bounds and strides of an array.  They lie on the
   stack, where the next call of the procedure puts other values, and would find
   them mapped already.  So each deferred region gets copies of its own.  */

#include "target/tasks/capture.h"
#include "base/stack.h"
#include "target/tasks/job.h"

#include <algorithm>

namespace gomp::target
{

template <typename T>
static T *
duplicate (std::pmr::memory_resource &memory, const T *array, size_t count,
           size_t alignment = alignof (T))
{
  void *copy
      = memory.allocate (std::max<size_t> (count, 1) * sizeof (T), alignment);
  std::copy_n (array, count, static_cast<T *> (copy));
  return static_cast<T *> (copy);
}

static bool
is_mapped (data_environment &env, range host)
{
  std::lock_guard guard (env.lock);
  const mapping *found = env.table.find (host);
  return found && !found->is_stack_slot;
}

/* The counts in a list of dependences are too small to be taken for addresses,
   so the whole list can be searched.  */
static bool
is_named (void **depend, range variable)
{
  if (!depend)
    return false;
  const size_t length
      = depend[0] ? 2 + as_address (depend[0]) : 5 + as_address (depend[1]);
  return std::ranges::count (depend, depend + length,
                             as_pointer (variable.start));
}

/* A bound looks like a scalar under "defaultmap (to)", but it comes with an
   array, whose address is in a pointer.  */
static bool
is_temporary (device &dev, std::span<const map_item> items,
              const map_item &item, void **depend)
{
  const bool is_bound
      = item.what == role::data && item.flags == (map_to | map_implicit)
        && item.where.size () == pointer_size
        && std::ranges::count (items, role::pointer, &map_item::what)
        && !is_named (depend, item.where);
  return (is_bound || item.what == role::pointer)
         && callers_frames ().contains (item.where)
         && stands_alone (items, item) && !is_mapped (dev.env, item.where);
}

/* Whether ITEM is the pointer of a descriptor that is on the device already, as
   it is now.  A region can do without it, and so need not read it later.  In a
   team, a task that the region awaits could still unmap the descriptor.  */
static bool
is_up_to_date (data_environment &env, const map_item &item)
{
  if (item.what != role::descriptor_pointer || item.has (map_always)
      || in_team ())
    return false;
  const uintptr_t value = load_pointer (item.where.start);
  std::lock_guard guard (env.lock);
  const mapping *holder = env.table.find (item.where),
                *target = env.table.pointed_to (value + item.bias);
  return holder && holder->kind == lifetime::counted && target
         && env.table.pointer_is_current (item.where.start,
                                          target->to_device (value));
}

map_list
capture (device &dev, const map_list &maps, std::span<const map_item> items,
         keeping kept, void **depend, std::pmr::memory_resource &memory)
{
  const map_list copy
      = { maps.count, duplicate (memory, maps.addresses, maps.count),
          duplicate (memory, maps.sizes, maps.count),
          duplicate (memory, maps.kinds, maps.count) };

  for (size_t i = 0; i < maps.count; i++)
    if (const map_item &item = items[i]; item.what == role::private_pointer)
      copy.addresses[i] = &copy.addresses[item.parent];
    else if (kept == keeping::temporaries && is_up_to_date (dev.env, item))
      copy.addresses[i] = nullptr;
    else if (item.what == role::private_copy
             || (kept != keeping::private_data
                 && is_temporary (dev, items, item, depend)))
      copy.addresses[i]
          = kept == keeping::no_temporaries
                ? nullptr
                : duplicate (memory, static_cast<char *> (maps.addresses[i]),
                             item.where.size (), item.alignment ());
  return copy;
}

/* Whether HOST is mapped, and not just by a construct that is under way.  */
static bool
is_resident (data_environment &env, range host)
{
  std::lock_guard guard (env.lock);
  const mapping *found = env.table.find (host);
  return found && !found->is_stack_slot
         && !std::ranges::binary_search (env.in_flight, found->written, {},
                                         &transfer::step);
}

static host_use
use_of_local (device &dev, construct_kind kind, const map_item &item)
{
  if (!item.needs_storage ())
    return holds_bias (item.what) && is_mapped (dev.env, item.where)
               ? host_use::until_start
               : host_use::none;
  if ((kind != construct_kind::region && item.has (map_from))
      || (kind == construct_kind::exit_data && item.what == role::data))
    return host_use::until_end;
  if (kind != construct_kind::update && !item.has (map_always)
      && is_resident (dev.env, item.where))
    return host_use::none;
  if (item.has (map_from | map_implicit)
      || (item.has (map_to) && item.where.size () > small_copy))
    return host_use::until_end;
  return item.has (map_to) || item.what == role::pointer ? host_use::until_start
                                                         : host_use::none;
}

host_use
use_of_stack (device &dev, construct_kind kind, std::span<const map_item> items)
{
  const range frames = callers_frames ();
  host_use longest = host_use::none;
  for (const map_item &item : items)
    if (!item.where.empty () && frames.contains (item.where)
        && !is_temporary (dev, items, item, nullptr))
      longest = std::max (longest, use_of_local (dev, kind, item));
  return longest;
}

/* Even a small input must be present.  It could be read at once, but its
   mapping would outlive it, and be taken for that of the next array there.  */
host_use
use_of_memory (device &dev, std::span<const map_item> items, void **depend)
{
  host_use longest = host_use::none;
  for (const map_item &item : items)
    {
      if (is_temporary (dev, items, item, depend)
          || is_up_to_date (dev.env, item))
        continue;
      if (item.needs_storage ()
          && (item.has (map_always) || !is_resident (dev.env, item.where)))
        return host_use::until_end;
      if (holds_bias (item.what) || item.what == role::structure)
        longest = host_use::until_start;
    }
  return longest;
}

} // namespace gomp::target
