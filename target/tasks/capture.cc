/* gfortran maps more than the program names: the slot that holds the address of
   a dummy argument, and the bounds and strides of an array.  They lie on the
   stack, where the next call of the procedure puts other values, and would find
   them mapped already.  So each deferred region gets copies of its own.  */

#include "target/tasks/capture.h"
#include "base/stack.h"
#include "target/map/forecast.h"
#include "target/tasks/host-tasks.h"
#include "target/tasks/scheduling.h"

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
        && !std::ranges::count (entries_of (depend),
                                as_pointer (item.where.start));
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

/* Whether ITEM would attach or detach a local pointer that is not mapped, nor
   going to be.  That does nothing now, but later the place may be another
   variable's.  */
static bool
is_idle_attachment (data_environment &env, std::span<const map_item> items,
                    const map_item &item)
{
  return (item.what == role::attach || item.what == role::detach)
         && callers_frames ().contains (item.where)
         && !(in_team () && host_tasks::exist ()) && stands_alone (items, item)
         && !is_mapped_or_forecast (env, item.where);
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
    else if ((kept == keeping::temporaries && is_up_to_date (dev.env, item))
             || (kept == keeping::no_temporaries
                 && is_idle_attachment (dev.env, items, item)))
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

/* The mangled name of a lambda's type starts with "Ul", and ends with an
   underscore before "cl", the name of its operator.  Template arguments may
   follow.  */
static bool
is_in_lambda (device &dev, void *kernel)
{
  const std::string_view name = dev.env.calls.kernel_name (kernel);
  const size_t type = name.find ("Ul");
  return name.starts_with ("_Z")
         && (name.find ("_clE", type) != name.npos
             || name.find ("_clI", type) != name.npos);
}

host_use
use_of_stack (device &dev, const construct &what,
              std::span<const map_item> items)
{
  const range locals = possible_locals ();
  const bool has_closure = what.kernel && is_in_lambda (dev, what.kernel);
  auto may_vanish = [&] (const map_item &item) {
    return (locals.contains (item.where)
            && !is_temporary (dev, items, item, nullptr))
           || (has_closure && item.has (map_to) && !item.has (map_from));
  };
  host_use longest = host_use::none;
  for (const map_item &item : items)
    if (!item.where.empty () && may_vanish (item))
      longest = std::max (longest, use_of_local (dev, what.kind, item));
  return longest;
}

bool
has_stack_descriptors (device &dev, std::span<const map_item> items,
                       void **depend)
{
  const range locals = possible_locals ();
  return std::ranges::any_of (items, [&] (const map_item &item) {
    return item.what != role::data && locals.contains (item.where)
           && !is_temporary (dev, items, item, depend);
  });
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

/* The list has libgomp's short form, with the writes first.  */
void **
depend_on_data (device &dev, std::span<const map_item> items, bool even_present,
                std::pmr::memory_resource &memory)
{
  void **const list
      = std::pmr::polymorphic_allocator<void *> (&memory).allocate (
          2 + items.size ());
  size_t count = 0;
  auto add = [&] (bool written) {
    for (const map_item &item : items)
      if (item.what == role::data && item.has (map_from) == written
          && (even_present || item.has (map_always)
              || !is_mapped (dev.env, item.where))
          && !is_temporary (dev, items, item, nullptr))
        list[2 + count++] = as_pointer (item.where.start);
    return as_pointer (count);
  };
  list[1] = add (true);
  list[0] = add (false);
  return count ? list : nullptr;
}

} // namespace gomp::target
