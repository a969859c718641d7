#include "target/diagnosis.h"
#include "base/host-pages.h"
#include "target/device/runtime.h"
#include "target/host-pointers.h"
#include "target/program-call.h"

#include <charconv>
#include <cstdio>

namespace gomp::target
{

/* Tracing.  */

static void
trace_reference (const data_environment &env, trace::kind what,
                 const char *text, range host, const mapping &found)
{
  host = host.empty () ? host : host.clipped_to (found.host);
  trace::note ({ .what = what,
                 .type = env.calls.get_type (),
                 .ord = env.ord,
                 .text = text,
                 .src = as_pointer (host.start),
                 .dst = as_pointer (found.to_device (host.start)),
                 .bytes = host.size () });
}

void
trace_map (const data_environment &env, const map_item &item,
           const mapping &found, bool is_new)
{
  std::string text = item.has (map_always) ? "always," : "";
  text += item.has (map_to | map_from) ? "tofrom"
          : item.has (map_to)          ? "to"
          : item.has (map_from)        ? "from"
                                       : "alloc";
  text += is_new ? ",new" : ",present";
  trace_reference (env, trace::kind::map, text.c_str (), item.where, found);
}

void
trace_unmap (const data_environment &env, const map_item &item,
             const mapping &found, bool is_last)
{
  trace_reference (env, trace::kind::unmap, is_last ? "last" : "kept",
                   item.where, found);
}

void
trace_association (const data_environment &env, const mapping &found, bool made)
{
  if (trace::on ())
    trace_reference (env, made ? trace::kind::map : trace::kind::unmap,
                     made ? "associate,new" : "last", found.host, found);
}

/* Errors.  They are found under the table's lock, where no library may be
   loaded.  So a place or a variable first goes into a message as one of these
   marks and an address.  */

static constexpr std::string_view place_mark = " at return address 0x",
                                  variable_mark = " of the variable at 0x";

static std::string
place_of (const void *caller)
{
  return caller ? std::string (place_mark) + format ("%lx", as_address (caller))
                : "";
}

std::string
asked_for (range bytes)
{
  return format ("\n  these %sbytes%s%lx were asked for%s",
                 bytes.empty () ? "" : format ("%zu ", bytes.size ()).c_str (),
                 std::string (variable_mark).c_str (), bytes.start,
                 place_of (program_call::caller ()).c_str ());
}

status
conflict (const status &failure, range asked, const mapping &found)
{
  return failure.adding (format ("%s\n  those %zu bytes %s%s",
                                 asked_for (asked).c_str (), found.host.size (),
                                 found.kind == lifetime::declared
                                     ? "are a variable declared for the device"
                                     : "were mapped",
                                 found.kind == lifetime::declared
                                     ? ""
                                     : place_of (found.caller).c_str ()));
}

/* MESSAGE, with WORDS (ADDRESS) in place of each MARK and its address.  */
static std::string
replace_marks (std::string_view message, std::string_view mark,
               const auto &words)
{
  std::string text;
  for (size_t at; (at = message.find (mark)) != message.npos;)
    {
      uintptr_t address = 0;
      const char *end = std::from_chars (message.begin () + at + mark.size (),
                                         message.end (), address, 16)
                            .ptr;
      text.append (message.substr (0, at))
          .append (words (as_pointer (address)));
      message = { end, message.end () };
    }
  return text.append (message);
}

std::string
with_sources (std::string_view message)
{
  std::string text (message);
  /* GCC's tests, which have no lines, expect nothing after some messages.  */
  if (program_call::caller () && message.find (place_mark) == message.npos)
    if (const std::string place = trace::locate_call (program_call::caller ());
        place.find ("+0x") == place.npos)
      text += "\n  the program is at " + place;
  text = replace_marks (text, place_mark, [] (const void *caller) {
    return " at " + trace::locate_call (caller);
  });
  return replace_marks (text, variable_mark, [] (const void *address) {
    const trace::identity found = trace::identify (address, SIZE_MAX / 2);
    return *found.name ? format (" of '%s'", found.name) : "";
  });
}

/* Faults.  */

namespace
{

struct region_strays
{
  const void *arguments;
  /* Ended by a zero, if there are fewer.  */
  std::array<uintptr_t, 8> first;
};

constinit std::mutex strays_lock;
constinit std::array<region_strays, 32> latest_strays = {};
constinit size_t strays_noted;

} // namespace

void
stray_pointers::remember (const void *arguments,
                          std::span<const uintptr_t> strays)
{
  std::lock_guard guard (strays_lock);
  auto *entry
      = std::ranges::find (latest_strays, arguments, &region_strays::arguments);
  if (entry == latest_strays.end () && strays.empty ())
    return;
  if (entry == latest_strays.end ())
    entry = &latest_strays[strays_noted++ % latest_strays.size ()];
  *entry = { arguments, {} };
  std::copy_n (strays.begin (), std::min (strays.size (), entry->first.size ()),
               entry->first.begin ());
  s_any.store (true, std::memory_order_relaxed);
}

std::string
stray_pointers::describe (const void *arguments)
{
  std::lock_guard guard (strays_lock);
  const auto *entry
      = std::ranges::find (latest_strays, arguments, &region_strays::arguments);
  std::string lines;
  if (entry == latest_strays.end ())
    return lines;
  for (uintptr_t word : entry->first)
    if (const std::string code = as_host_code (word & ~(unsure | present));
        !code.empty ())
      lines += "\n    it was given " + code;
    else if (word & present)
      lines += format (
          "\n    it was given the host's address of mapped data: %#lx%s; if "
          "that "
          "is a pointer p, add present(p[:1]) in OpenACC, or map(p[:0]) in "
          "OpenMP, in place of any other clause for p",
          word & ~(unsure | present),
          as_variable (word & ~(unsure | present)).c_str ());
    else if (word & unsure ? is_readable (word & ~unsure) : word != 0)
      lines
          += format ("\n    it was given a pointer that is not mapped: %#lx%s; "
                     "unless that is a device address, map what it points to, "
                     "or if only a section of that is mapped, name the section "
                     "in the region, as in present(p[8:8])",
                     word & ~unsure, as_variable (word & ~unsure).c_str ());
  return lines;
}

/* The host's version of a region has its line.  */
static std::string
source_of_kernel (device &dev, const void *kernel)
{
  for (const image_record &image : registry::images_for (dev.type))
    for (uintptr_t function : image.functions ())
      if (dev.kernel_for (reinterpret_cast<host_function> (function)) == kernel)
        return "\n    it is the region at "
               + trace::locate (as_pointer (function));
  return {};
}

void
describe_launch (int type, int ord, const void *kernel, const void *arguments,
                 char *text, size_t size)
{
  if (!kernel || stock_in_charge ())
    return;
  for (device *dev : devices ())
    if (dev->type == type && dev->env.ord == ord)
      {
        notify<&observer::fault> (*dev);
        std::snprintf (text, size, "%s%s%s",
                       source_of_kernel (*dev, kernel).c_str (),
                       stray_pointers::describe (arguments).c_str (),
                       host_pointers_in (dev->env).c_str ());
      }
}

} // namespace gomp::target
