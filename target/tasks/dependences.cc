#include "target/tasks/dependences.h"
#include "base/range.h"
#include "target/openmp/entry-points.h"

namespace gomp::target
{

/* The short form is: total, writes, addresses.  The long one is: zero, total,
   writes, exclusions, reads, addresses, objects.  */
std::span<void *>
entries_of (void **depend)
{
  if (is_empty (depend))
    return {};
  return depend[0] ? std::span (depend + 2, as_address (depend[0]))
                   : std::span (depend + 5, as_address (depend[1]));
}

void
for_each_dependence (void **depend,
                     const std::function<void (dependence)> &visit)
{
  const std::span<void *> entries = entries_of (depend);
  if (entries.empty ())
    return;
  auto count = [&] (int index) { return as_address (depend[index]); };
  const bool is_long = !depend[0];
  const size_t writes = is_long ? count (2) + count (3) : count (1);
  const size_t plain = is_long ? writes + count (4) : entries.size ();

  constexpr uintptr_t object_reads = 1, object_in_set = 5;
  for (size_t i = 0; i < entries.size (); i++)
    if (i < plain)
      visit ({ as_address (entries[i]), i < writes });
    else
      {
        auto [address, kind]
            = static_cast<gomp_depend_object *> (entries[i])->words;
        visit ({ as_address (address), as_address (kind) != object_reads,
                 as_address (kind) == object_in_set });
      }
}

void
append_dependences (void **depend, dependences &to)
{
  for_each_dependence (depend, [&] (dependence each) { to.push_back (each); });
}

bool
names_all_memory (void **depend)
{
  bool found = false;
  for_each_dependence (depend,
                       [&] (dependence each) { found |= each == all_memory; });
  return found;
}

dependences
decode_dependences (void **depend)
{
  dependences all;
  all.reserve (entries_of (depend).size ());
  append_dependences (depend, all);
  return all;
}

std::vector<void *>
with_write (void **depend, uintptr_t address)
{
  const std::span<void *> entries = entries_of (depend);
  if (entries.empty ())
    return { as_pointer (1), as_pointer (1), as_pointer (address) };
  std::vector list (depend, entries.data ());
  /* The number of writes follows the total.  */
  const size_t at_total = depend[0] ? 0 : 1;
  for (size_t count : { at_total, at_total + 1 })
    list[count] = as_pointer (as_address (list[count]) + 1);
  list.push_back (as_pointer (address));
  list.insert (list.end (), entries.begin (), entries.end ());
  return list;
}

void **
depend_on_all_memory ()
{
  static void *list[] = { as_pointer (1), as_pointer (1), nullptr };
  return list;
}

} // namespace gomp::target
