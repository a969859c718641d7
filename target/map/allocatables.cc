#include "target/map/allocatables.h"
#include "base/stack.h"
#include "target/map/array-descriptor.h"
#include "target/map/steps.h"

namespace gomp::target
{

using allocation = map_table::allocation;

static std::string_view
bytes_of (range host)
{
  return { static_cast<const char *> (as_pointer (host.start)), host.size () };
}

/* All the data of the variable HOLDER, of which PART is some.  HOLDER is an
   array descriptor, or the pointer of a scalar.  Empty if it is neither.  */
static range
data_of (range holder, range part)
{
  if (holder.size () == pointer_size)
    return load_pointer (holder.start) == part.start ? part : range{};
  if (array_descriptor::starting (holder) != holder)
    return {};

  array_descriptor array;
  std::memcpy (&array, as_pointer (holder.start), holder.size ());
  const range all = range::of (as_address (array.base), array.size ());
  return array.is_contiguous () && all.contains (part) ? all : range{};
}

static status
map_whole (data_environment &env, range holder, range data)
{
  const bool is_array = holder.size () > pointer_size;
  const range pointer = range::of (holder.start, pointer_size);
  std::pmr::memory_resource *const memory = std::pmr::new_delete_resource ();
  item_list items (memory);
  items.push_back ({ .where = data,
                     .flags = map_to | map_dynamic,
                     .what = role::data,
                     .log_alignment = 4 });
  items.push_back ({ .where = holder,
                     .flags = map_dynamic,
                     .what = is_array ? role::descriptor : role::pointer });
  if (is_array)
    items.push_back ({ .where = pointer,
                       .parent = 1,
                       .flags = map_dynamic,
                       .what = role::descriptor_pointer });

  transfer work (env, route::direct, memory);
  entry entered (memory);
  GOMP_CHECK (map_enter (env, items, purpose::enter_data, work, entered));
  GOMP_CHECK (work.send ());
  std::lock_guard guard (env.lock);
  env.table.allocatables[holder.start]
      = { data, std::string (bytes_of (holder)), allocation::mapped };
  return {};
}

/* The declared variable that PART belongs to, and all its data; or two empty
   ranges.  GCC may leave the variable out of the construct's items.  */
static std::pair<range, range>
find_owner (const map_table &table, range part)
{
  for (const auto &[start, size] : table.possible_allocatables)
    if (const range holder = range::of (start, size),
        data = data_of (holder, part);
        !data.empty ())
      return { holder, data };
  return {};
}

void
note_fortran_variable (data_environment &env, range host)
{
  constexpr size_t header = offsetof (array_descriptor, dims),
                   dimension = sizeof (array_descriptor::dimension);
  if (host.size () != pointer_size
      && (host.size () <= header || (host.size () - header) % dimension))
    return;
  env.table.possible_allocatables[host.start] = host.size ();
  env.may_have_allocatables = true;
}

/* The variables that must be mapped for ITEMS, each with its data.  */
static std::vector<std::pair<range, range>>
find_needed (map_table &table, std::span<const map_item> items, bool is_update)
{
  std::vector<std::pair<range, range>> needed;
  for (const auto &[start, known] : table.allocatables)
    if (known.state == allocation::moved)
      needed.emplace_back (range::of (start, known.descriptor.size ()),
                           known.data);

  for (const map_item &item : items)
    {
      const bool insists = item.has (is_update ? map_forced : map_present);
      const bool may_discard = !is_update && !item.has (map_from);
      if (item.what != role::data || !(insists || may_discard)
          || callers_frames ().contains (item.where) || table.find (item.where))
        continue;
      const auto [holder, data] = find_owner (table, item.where);
      if (data.empty () || table.find (data))
        continue;
      if (!insists)
        table.allocatables[holder.start]
            = { data, std::string (bytes_of (holder)), allocation::in_doubt };
      else if (!table.allocatables.contains (holder.start)
               || (item.has (map_to) && item.where == data))
        needed.emplace_back (holder, data);
    }
  return needed;
}

status
map_allocatables (data_environment &env, std::span<const map_item> items,
                  bool is_update)
{
  if (!env.may_have_allocatables)
    return {};
  transfer dropping (env, route::direct, std::pmr::new_delete_resource ());
  std::unique_lock guard (env.lock);
  drop_deallocated (env, dropping);
  const auto needed = find_needed (env.table, items, is_update);
  guard.unlock ();
  for (const auto &[holder, data] : needed)
    GOMP_CHECK (map_whole (env, holder, data));
  return {};
}

/* MOVE_ALLOC may have given the data to another declared variable.  */
void
drop_deallocated (data_environment &env, transfer &work)
{
  std::vector<allocation> changed;
  std::erase_if (env.table.allocatables, [&] (const auto &each) {
    const std::string &then = each.second.descriptor;
    if (bytes_of (range::of (each.first, then.size ())) == then)
      return false;
    changed.push_back (each.second);
    return true;
  });
  for (const auto &[data, descriptor, state] : changed)
    if (const auto [holder, owned] = find_owner (env.table, data);
        owned == data)
      env.table.allocatables[holder.start]
          = { data, std::string (bytes_of (holder)),
              state == allocation::in_doubt ? state : allocation::moved };
    else if (mapping *old = env.table.find (data);
             state != allocation::in_doubt && old && old->host == data
             && old->storage && !old->leader && old->references == old->dynamic)
      {
        work.keep (old->storage);
        env.table.erase (*old);
      }
}

} // namespace gomp::target
