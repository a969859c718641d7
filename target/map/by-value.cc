#include "target/map/by-value.h"
#include "base/stack.h"
#include "target/diagnosis.h"
#include "target/map/steps.h"

#include <cstring>

namespace gomp::target
{

static uintptr_t
bytes_of (const map_item &item)
{
  uintptr_t word = 0;
  std::memcpy (&word, as_pointer (item.where.start), item.where.size ());
  return word;
}

/* Whether ITEM is a scalar that would be mapped for this region alone.  A word
   that may be an address is left for translate_if_pointer.  */
static bool
is_passing_local (data_environment &env, const map_item &item)
{
  constexpr unsigned immaterial
      = map_from | map_implicit | map_structured | map_forced;
  if (item.what == role::pointer
          ? item.flags & ~(immaterial | map_to)
          : item.what != role::data || !item.has (map_structured)
                || (item.flags & ~immaterial) != map_to)
    return false;
  return !env.table.find (item.where)
         && std::ranges::none_of (env.awaited_downloads,
                                  [&] (const auto &each) {
                                    return each.second.overlaps (item.where);
                                  })
         && (item.what == role::pointer || item.where.size () < pointer_size
             || !stray_pointers::may_be_pointer (bytes_of (item)));
}

/* Whether ITEM may be a pointer that OpenACC passes as data, which is then
   translated by translate_if_pointer or accept_present_pointer.  */
static bool
may_be_translated (map_table &table, const map_item &item)
{
  return item.what == role::data && item.from_openacc ()
         && item.where.size () == pointer_size
         && (item.flags & (map_to | map_present)) && !table.find (item.where)
         && stray_pointers::may_be_pointer (bytes_of (item));
}

/* The items within FRAMES that no other overlaps or points to.  */
static gomp_offload_entry_set
lone_locals (map_table &table, std::span<const map_item> items, range frames,
             std::pmr::memory_resource *arena)
{
  struct named
  {
    range bytes;
    size_t by;
  };
  gomp_offload_entry_set alone;
  std::pmr::vector<named> all (arena);
  all.reserve (items.size ());
  auto add = [&] (range bytes, size_t by) {
    /* A bare address also matches the data that ends there.  */
    if (bytes.empty ())
      bytes = range::of (bytes.start - 1, 2);
    if (frames.overlaps (bytes))
      all.push_back ({ bytes, by });
  };
  for (size_t i = 0; i < items.size (); i++)
    if (const map_item &item = items[i];
        item.what != role::value && item.what != role::private_copy)
      {
        add (item.where, frames.contains (item.where) ? i : alone.size ());
        if (holds_bias (item.what))
          add (range::of (load_pointer (item.where.start) + item.bias, 1),
               alone.size ());
        else if (may_be_translated (table, item))
          add (range::of (bytes_of (item), 0), alone.size ());
      }

  std::ranges::sort (all, {},
                     [] (const named &each) { return each.bytes.start; });
  uintptr_t reached = 0;
  for (auto each = all.begin (); each != all.end (); ++each)
    {
      if (each->by < alone.size () && reached <= each->bytes.start
          && (each + 1 == all.end () || each->bytes.end <= each[1].bytes.start))
        alone.set (each->by);
      reached = std::max (reached, each->bytes.end);
    }
  return alone;
}

gomp_offload_entry_set
pass_by_value (data_environment &env, std::span<map_item> items,
               const gomp_offload_entry_set &allowed,
               std::pmr::memory_resource *arena)
{
  gomp_offload_entry_set passed;
  if (std::ranges::any_of (items, [] (const map_item &item) {
        return item.what == role::private_pointer
               || item.what == role::redirect;
      }))
    return passed;

  std::optional<gomp_offload_entry_set> alone;
  auto is_alone = [&] (size_t index) {
    if (!alone)
      alone = lone_locals (env.table, items, callers_frames (), arena);
    return alone->test (index);
  };
  for (size_t i = 0; i < std::min (items.size (), allowed.size ());
       i += 1 + items[i].members)
    if (map_item &item = items[i];
        allowed[i] && !item.where.empty () && item.where.size () <= pointer_size
        && (item.what == role::private_copy
            || (env.copies_back.empty () && is_passing_local (env, item)
                && is_alone (i))))
      {
        passed.set (i);
        if (item.what == role::pointer)
          item.what = role::pointer_value;
        else
          item = { .where = range::of (bytes_of (item), 0) };
      }
  return passed;
}

} // namespace gomp::target
