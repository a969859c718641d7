/* gfortran maps more than the program names: the slot that holds the address of
   a dummy argument, and the bounds and strides of an array.  They lie on the
   stack, where the next call of the procedure puts other values, and would find
   them mapped already.  So each deferred region gets copies of its own.  */

#include "target/capture.h"
#include "target/stack.h"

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

/* Whether OTHER lies in WORD or points to it.  */
static bool
involves (const map_item &other, range word)
{
  const uintptr_t named = holds_bias (other.what)
                              ? load_pointer (other.where.start) + other.bias
                              : other.where.start;
  return other.what != role::value
         && (other.where.meets (word) || word.meets (range::of (named, 1)));
}

/* A bound looks like a scalar under "defaultmap (to)".  */
static bool
is_temporary (device &dev, std::span<const map_item> items,
              const map_item &item)
{
  const bool is_bound = item.what == role::data
                        && item.flags == (map_to | map_implicit)
                        && item.where.size () == pointer_size;
  if (!(is_bound || item.what == role::pointer)
      || !callers_frames ().contains (item.where)
      || std::ranges::any_of (items, [&] (const map_item &other) {
           return &other != &item && involves (other, item.where);
         }))
    return false;
  std::lock_guard guard (dev.env.lock);
  return !dev.env.table.find (item.where);
}

static item_list
items_of (const device &dev, const map_list &maps,
          std::pmr::memory_resource &memory)
{
  item_list items (&memory);
  dev.require (classify (maps, as_address (maps.addresses), items));
  return items;
}

map_list
capture (device &dev, const map_list &maps, keeping kept,
         std::pmr::memory_resource &memory)
{
  const item_list items = items_of (dev, maps, memory);
  const map_list copy
      = { maps.count, duplicate (memory, maps.addresses, maps.count),
          duplicate (memory, maps.sizes, maps.count),
          duplicate (memory, maps.kinds, maps.count) };

  for (size_t i = 0; i < maps.count; i++)
    if (const map_item &item = items[i]; item.what == role::private_pointer)
      copy.addresses[i] = &copy.addresses[item.parent];
    else if (item.what == role::private_copy
             || (kept != keeping::private_data
                 && is_temporary (dev, items, item)))
      copy.addresses[i]
          = kept == keeping::no_temporaries
                ? nullptr
                : duplicate (memory, static_cast<char *> (maps.addresses[i]),
                             item.where.size (), item.alignment ());
  return copy;
}

bool
may_capture_variable (device &dev, const map_list &maps)
{
  arena memory;
  const item_list items = items_of (dev, maps, memory);
  return std::ranges::any_of (items, [&] (const map_item &item) {
    return item.what == role::data && is_temporary (dev, items, item);
  });
}

} // namespace gomp::target
