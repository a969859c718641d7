#include "trace/source.h"

#include "base/kernel-names.h"
#include "base/processor.h"
#include "base/status.h"
#include "base/support-libraries.h"
#include "trace/debug-info.h"

#include <cerrno>
#include <link.h>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <sys/auxv.h>
#include <unwind.h>

namespace gomp::trace
{
namespace
{

struct object_file
{
  /* Empty for the program itself.  */
  const char *path;
  /* What the loader has added to the file's addresses.  */
  uintptr_t bias;

  std::string_view
  name () const
  {
    std::string_view whole = *path ? path : program_invocation_short_name;
    return whole.substr (whole.rfind ('/') + 1);
  }
};

/* Calls VISIT on each loaded object until it gives true.  Unlike dladdr, this
   does not wait for a thread that is running a library's constructors.  */
template <typename Visit>
void
find_object (Visit visit)
{
  dl_iterate_phdr (
      [] (dl_phdr_info *object, size_t, void *data) {
        return int ((*static_cast<Visit *> (data)) (*object));
      },
      &visit);
}

std::optional<object_file>
object_at (uintptr_t address)
{
  std::optional<object_file> found;
  find_object ([&] (const dl_phdr_info &object) {
    for (const auto &segment : std::span (object.dlpi_phdr, object.dlpi_phnum))
      if (segment.p_type == PT_LOAD
          && address - object.dlpi_addr - segment.p_vaddr < segment.p_memsz)
        found = { object.dlpi_name, object.dlpi_addr };
    return found.has_value ();
  });
  return found;
}

/* What has been looked up, until a library is unloaded.  It is bounded by the
   size of the program's code.  */
struct knowledge
{
  std::mutex lock;
  unsigned long long unloads = 0;
  std::map<std::string, debug_info> files;
  std::map<uintptr_t, std::string> sources;

  void
  forget_if_stale ()
  {
    find_object ([this] (const dl_phdr_info &object) {
      if (std::exchange (unloads, object.dlpi_subs) != object.dlpi_subs)
        {
          files.clear ();
          sources.clear ();
        }
      return true;
    });
  }

  debug_info &
  about (const object_file &object)
  {
    const char *path = *object.path ? object.path : "/proc/thread-self/exe";
    return files.try_emplace (path, path).first->second;
  }

  std::string
  look_up (uintptr_t code)
  {
    std::optional<object_file> object = object_at (code);
    if (!object)
      return format ("%#lx", code);
    uintptr_t offset = code - object->bias;
    if (std::string line = about (*object).line_at (offset); !line.empty ())
      return line;

    std::string place
        = std::string (object->name ()) + format ("+%#lx", offset);
    std::string function = about (*object).symbol_at (offset).name;
    return function.empty () ? place
                             : place + " in " + readable_name (function);
  }
};

/* Never freed, since exit handlers may still offload.  */
knowledge &
known ()
{
  static knowledge *all = new knowledge;
  return *all;
}

_Unwind_Reason_Code
look_at_frame (_Unwind_Context *frame, void *found)
{
  uintptr_t address = _Unwind_GetIP (frame);
  std::optional<object_file> object = object_at (address - 1);
  if (!object || is_runtime_library (object->name ()))
    return _URC_NO_REASON;
  if (!is_support_library (object->name ()))
    *static_cast<uintptr_t *> (found) = address;
  return _URC_END_OF_STACK;
}

/* The unwinder gives each frame's stack pointer, which is the base of the frame
   that it has called.  */
_Unwind_Reason_Code
record_frame (_Unwind_Context *context, void *data)
{
  constexpr size_t most_frames = 64;
  auto &frames = *static_cast<std::vector<frame> *> (data);
  const uintptr_t stack = _Unwind_GetCFA (context);
  if (!frames.empty ())
    frames.back ().base = stack;
  frame &added = frames.emplace_back (_Unwind_GetIP (context) - 1);
  added.registers[stack_register] = stack;
  for (int number : kept_registers)
    added.registers[number] = _Unwind_GetGR (context, number);
  return frames.size () < most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The innermost frame is searched first, and static variables last.  HOME is
   the object that WANTED lies in.  */
bool
search_variables (knowledge &all, sought &wanted,
                  std::optional<object_file> home)
{
  std::vector<frame> frames;
  _Unwind_Backtrace (record_frame, &frames);
  std::vector<object_file> objects = { home.value_or (
      object_at (getauxval (AT_ENTRY)).value_or (object_file{ "", 0 })) };
  for (const frame &each : frames)
    if (const std::optional<object_file> object = object_at (each.code);
        object && !is_support_library (object->name ()))
      {
        if (all.about (*object).search_frame (each, object->bias, wanted))
          return true;
        if (std::ranges::count (objects, object->bias, &object_file::bias) == 0)
          objects.push_back (*object);
      }
  return std::ranges::any_of (objects, [&] (const object_file &object) {
    return all.about (object).search_statics (object.bias, wanted);
  });
}

/* A suffix tells apart the static variables of functions.  */
std::string
name_in_source (const debug_info::symbol &found)
{
  return readable_name (found.is_function
                            ? found.name
                            : found.name.substr (0, found.name.find ('.')));
}

} // namespace

std::string
source_of (const void *code)
{
  knowledge &all = known ();
  std::lock_guard guard (all.lock);
  all.forget_if_stale ();
  auto [place, is_new]
      = all.sources.try_emplace (reinterpret_cast<uintptr_t> (code));
  if (is_new)
    place->second = all.look_up (place->first);
  return place->second;
}

std::string
source_of_call (const void *caller)
{
  return caller ? source_of (static_cast<const char *> (caller) - 1) : "";
}

std::string
variable_at (const void *address)
{
  auto value = reinterpret_cast<uintptr_t> (address);
  std::optional<object_file> object = object_at (value);
  if (!object)
    return {};
  knowledge &all = known ();
  std::lock_guard guard (all.lock);
  all.forget_if_stale ();

  return name_in_source (all.about (*object).symbol_at (value - object->bias));
}

identity
identity_of (range bytes)
{
  const std::optional<object_file> object = object_at (bytes.start);
  knowledge &all = known ();
  std::lock_guard guard (all.lock);
  all.forget_if_stale ();

  debug_info::symbol symbol;
  if (object)
    symbol = all.about (*object).symbol_at (bytes.start - object->bias);
  identity found;
  sought wanted = { bytes, name_in_source (symbol) };
  if (symbol.is_function)
    found.what = identity::function;
  else if (symbol.name.starts_with ("_ZTV")
           || symbol.name.find ("_MOD___vtab_") != std::string::npos)
    found.what = identity::virtual_table;
  else if (search_variables (all, wanted, object) || !wanted.name.empty ())
    found.what = wanted.is_pointee ? identity::pointee : identity::variable;
  if (object && !symbol.name.empty ())
    wanted.extent
        = range::of (object->bias + symbol.extent.start, symbol.extent.size ());
  found.start = wanted.extent.start;
  found.end = wanted.extent.end;
  wanted.name.copy (found.name, sizeof found.name - 1);
  return found;
}

const void *
find_caller ()
{
  uintptr_t found = 0;
  _Unwind_Backtrace (look_at_frame, &found);
  return reinterpret_cast<const void *> (found);
}

} // namespace gomp::trace
