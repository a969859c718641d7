#include "target/map/allocatables.h"
#include "target/map/array-descriptor.h"
#include "target/map/steps.h"

namespace gomp::target
{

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
      = { data, std::string (bytes_of (holder)) };
  return {};
}

/* The declared variable that PART belongs to, and all its data; or two empty
   ranges.  GCC may leave the variable out of the construct's items.  */
static std::pair<range, range>
find_owner (const map_table &table, range part)
{
  for (const mapping &each : table.mappings ())
    if (each.kind == lifetime::declared)
      if (const range data = data_of (each.host, part); !data.empty ())
        return { each.host, data };
  return {};
}

status
map_allocatables (data_environment &env, std::span<const map_item> items,
                  map_flag insists)
{
  if (!env.has_fortran_variables)
    return {};
  transfer dropping (env, route::direct, std::pmr::new_delete_resource ());
  std::unique_lock guard (env.lock);
  drop_deallocated (env, dropping);
  for (const map_item &item : items)
    if (item.what == role::data && item.has (insists)
        && !env.table.find (item.where))
      if (const auto [holder, data] = find_owner (env.table, item.where);
          !data.empty () && !env.table.find (data))
        {
          guard.unlock ();
          GOMP_CHECK (map_whole (env, holder, data));
          guard.lock ();
        }
  return {};
}

void
drop_deallocated (data_environment &env, transfer &work)
{
  std::vector<range> freed;
  std::erase_if (env.table.allocatables, [&] (const auto &each) {
    const auto &[data, descriptor] = each.second;
    if (bytes_of (range::of (each.first, descriptor.size ())) == descriptor)
      return false;
    freed.push_back (data);
    return true;
  });
  for (range data : freed)
    if (mapping *old = env.table.find (data);
        old && old->host == data && old->storage && !old->leader
        && old->references == old->dynamic)
      {
        work.keep (old->storage);
        env.table.erase (*old);
      }
}

} // namespace gomp::target
