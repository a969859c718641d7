/* The device's memory cannot be read after a fault, so the search for pointers
   is made in the host's copies.  */

#include "target/host-pointers.h"

#include "base/host-pages.h"
#include "base/loaded-object.h"
#include "base/trace.h"
#include "target/diagnosis.h"
#include "target/map/steps.h"

#include <thread>

namespace gomp::target
{

std::string
as_host_code (uintptr_t address)
{
  if (!loaded_object::holding (as_pointer (address)))
    return {};
  const trace::identity found = trace::identify (as_pointer (address), 1);
  if (found.what == trace::identity::function && found.start == address)
    return format ("the host's address of the function '%s'; to call that "
                   "through a pointer, name it in 'declare target indirect'",
                   found.name);
  if (found.what == trace::identity::virtual_table)
    return format ("the host's table of virtual functions (%s); construct the "
                   "object in a region, or make no virtual call",
                   found.name);
  return {};
}

std::string
as_variable (uintptr_t address)
{
  const trace::identity found
      = trace::identify (as_pointer (address), SIZE_MAX / 2);
  return *found.name ? format (" ('%s')", found.name) : "";
}

namespace
{

struct held_pointer
{
  mapping holder;
  uintptr_t place, value;
};

/* Pointers lie in structures, so the start of a large array speaks for the
   rest.  */
void
find_pointers (map_table &table, const mapping &holder,
               std::vector<held_pointer> &found)
{
  /* A pointer that no OpenACC clause names is among the stray pointers.  */
  if (holder.structured && holder.host.size () == pointer_size
      && (holder.in_regions == holder.references
          || table.holding (load_pointer (holder.host.start))))
    return;

  constexpr size_t most_bytes = 4096, most_of_one = 3;
  const range start = readable_part (
      holder.host.clipped_to (range::of (holder.host.start, most_bytes)));
  const size_t limit = found.size () + most_of_one;
  for (uintptr_t place = align_up (start.start, pointer_size);
       place + pointer_size <= start.end && found.size () < limit;
       place += pointer_size)
    if (const uintptr_t value = load_pointer (place);
        (stray_pointers::may_be_pointer (value) || value % pointer_size == 0)
        && value >> 16 && is_readable (value) && !table.is_attached (place)
        && !table.find_on_device (range::of (value, 1))
        && !(holder.has_translations && table.pointed_to (value)))
      found.push_back ({ holder, place, value });
}

/* The data that constructs have named last comes first.  The caller itself may
   hold the lock, and then nothing is found.  */
std::vector<held_pointer>
latest_pointers (data_environment &env)
{
  constexpr size_t most_mappings = 256, most_pointers = 4;
  std::unique_lock guard (env.lock, std::defer_lock);
  for (int tries = 0; tries < 50 && !guard.try_lock (); tries++)
    std::this_thread::sleep_for (std::chrono::milliseconds (1));
  std::vector<held_pointer> found;
  if (!guard || env.shares_memory)
    return found;

  std::vector<const mapping *> all;
  for (const mapping &each : env.table.mappings ())
    if (each.written && each.kind != lifetime::associated)
      all.push_back (&each);
  std::ranges::stable_sort (all, std::greater (), [] (const mapping *each) {
    return (each->leader ? each->leader : each)->counted;
  });
  all.resize (std::min (all.size (), most_mappings));
  for (const mapping *each : all)
    if (found.size () < most_pointers && is_readable (each->host.start))
      find_pointers (env.table, *each, found);
  return found;
}

} // namespace

std::string
host_pointers_in (data_environment &env)
{
  std::string lines;
  for (const auto &[holder, place, value] : latest_pointers (env))
    {
      const std::string code = as_host_code (value);
      trace::identity named
          = trace::identify (as_pointer (place), pointer_size);
      if (!*named.name)
        named = trace::identify (as_pointer (holder.host.start),
                                 holder.host.size ());
      lines += "\n    "
               + (*named.name ? format ("'%s'", named.name)
                              : format ("the data at %#lx", place));
      if (holder.caller)
        lines += ", mapped at " + trace::locate_call (holder.caller) + ",";
      lines += " holds "
               + (code.empty ()
                      ? format ("a host pointer, %#lx; if the kernel follows "
                                "that, map what it points to as well, in a "
                                "clause that names the member",
                                value)
                      : code);
    }
  return lines;
}

} // namespace gomp::target
