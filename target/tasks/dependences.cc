#include "target/tasks/dependences.h"
#include "base/range.h"
#include "target/openmp/entry-points.h"

#include <span>

namespace gomp::target
{

/* The short form is: total, writes, addresses.  The long one is: zero, total,
   writes, exclusions, reads, addresses, objects.  */
dependences
decode_dependences (void **depend)
{
  if (is_empty (depend))
    return {};
  auto count = [&] (int index) { return as_address (depend[index]); };
  const bool is_long = !depend[0];
  const size_t total = count (is_long);
  const size_t writes = is_long ? count (2) + count (3) : count (1);
  const size_t plain = is_long ? writes + count (4) : total;

  constexpr uintptr_t object_reads = 1;
  dependences all;
  all.reserve (total);
  for (void *entry : std::span (depend + (is_long ? 5 : 2), total))
    if (all.size () < plain)
      all.push_back ({ as_address (entry), all.size () < writes });
    else
      {
        auto [address, kind] = static_cast<gomp_depend_object *> (entry)->words;
        all.push_back (
            { as_address (address), as_address (kind) != object_reads });
      }
  return all;
}

std::vector<void *>
with_write (void **depend, uintptr_t address)
{
  const size_t total = !depend[0], header = depend[0] ? 2 : 5;
  std::vector list (depend, depend + header + as_address (depend[total]));
  list.insert (list.begin () + header, as_pointer (address));
  for (size_t count : { total, total + 1 })
    list[count] = as_pointer (as_address (list[count]) + 1);
  return list;
}

void **
depend_on_all_memory ()
{
  static void *list[] = { as_pointer (1), as_pointer (1), nullptr };
  return list;
}

} // namespace gomp::target
