#include "target/check/reports.h"

#include "base/loaded-object.h"
#include "base/range.h"
#include "base/support-libraries.h"
#include "base/trace.h"

#include <map>
#include <mutex>
#include <unwind.h>

namespace gomp::target
{

namespace
{

/* Each @ stands for the variable.  */
struct wording
{
  const char *what, *construct, *openmp_remedy, *openacc_remedy;
};

/* In the order of mistake_kind.  */
constexpr wording wordings[] = {
  { "a kernel reads device memory of @ that nothing has written",
    "the kernel is",
    "map it with map(to: @) or map(tofrom: @), or send it with 'target update "
    "to(@)'",
    "map it with copyin(@) or copy(@), or send it with 'update device(@)'" },
  { "a kernel goes beyond the mapped section of @", "the kernel is",
    "widen the section @ in the map clause, or mend the index",
    "widen the section @ in the data clause, or mend the index" },
  { "a section of @ goes beyond the host's object", "the construct is",
    "shorten the section @ in the map clause; it counts elements, not bytes",
    "shorten the section @ in the data clause; it counts elements, not bytes" },
  { "the mapping of @ has outlived its host memory, which is used again",
    "the construct that finds the old mapping is",
    "put 'target exit data map(delete: @)' before the end of that memory",
    "put 'exit data delete(@)' before the end of that memory" },
  { "a kernel reads a copy of @ that the host has changed since",
    "the kernel is",
    "put 'target update to(@)' before the kernel, or give it map(always, to: "
    "@)",
    "put 'update device(@)' before the kernel" },
  { "the host reads old values of @, because a kernel's results were dropped",
    "the kernel is", "end the mapping with map(from: @) or map(tofrom: @)",
    "end the mapping with copyout(@) or copy(@)" },
  { "the host reads old values of @, which a kernel has changed on the device",
    "the kernel is",
    "put 'target update from(@)' before the read, or end the mapping first, "
    "with map(from: @)",
    "put 'update self(@)' before the read, or end the mapping first, with "
    "copyout(@)" },
  { "the host touches @ while an asynchronous construct still uses it",
    "that construct is", "put 'taskwait' before the access, or drop 'nowait'",
    "put 'wait' before the access, or drop 'async'" }
};

std::string
naming (std::string text, const std::string &name)
{
  for (size_t at = 0; (at = text.find ('@', at)) != text.npos;
       at += name.size ())
    text.replace (at, 1, name);
  return text;
}

/* In C and C++, a clause must give a pointer its section.  */
std::string
in_clause (const origin &data)
{
  if (data.name.empty ())
    return "...";
  if (!data.is_pointee)
    return data.name;
  const std::string place = trace::locate_call (data.caller);
  const bool is_fortran = std::tolower (place[place.rfind ('.') + 1]) == 'f';
  return data.name + (is_fortran ? "" : "[...]");
}

/* Never freed.  Each has whether it has been reported.  */
struct known_mistakes
{
  std::mutex lock;
  std::map<mistake, bool> all;

  static known_mistakes &
  get ()
  {
    static auto *only = new known_mistakes;
    return *only;
  }
};

/* The program may have had a library of its language make the access.  */
_Unwind_Reason_Code
find_access (_Unwind_Context *frame, void *found)
{
  int is_exact = 0;
  const uintptr_t next = _Unwind_GetIPInfo (frame, &is_exact);
  void *const code = as_pointer (next - !is_exact);
  const std::optional<loaded_object> object = loaded_object::holding (code);
  if (!object || is_support_library (object->name ()))
    return _URC_NO_REASON;
  *static_cast<void **> (found) = code;
  return _URC_END_OF_STACK;
}

void
report_access (const void *about, bool is_write)
{
  void *code = nullptr;
  _Unwind_Backtrace (find_access, &code);
  static_cast<const mistake *> (about)->report (
      code ? format ("the host %s it at %s",
                     is_write ? "writes or frees" : "reads",
                     trace::locate (code).c_str ())
           : "");
}

} // namespace

bool
mistake::is_reported () const
{
  known_mistakes &known = known_mistakes::get ();
  std::lock_guard guard (known.lock);
  return known.all[{ kind, data, nullptr }];
}

void
mistake::report (const std::string &detail) const
{
  known_mistakes &known = known_mistakes::get ();
  /* One mistake in a mapping shows in every construct that uses it.  */
  if (std::lock_guard guard (known.lock);
      std::exchange (known.all[{ kind, data, nullptr }], true))
    return;

  const wording &words = wordings[size_t (kind)];
  const bool is_named = !data->name.empty ();
  std::string text
      = naming (words.what, is_named ? "'" + data->name + "'" : "some data");
  if (!detail.empty ())
    text += "\n  " + detail;
  if (caller)
    text += format ("\n  %s at %s", words.construct,
                    trace::locate_call (caller).c_str ());
  text += data->caller ? "\n  the data was mapped at "
                             + trace::locate_call (data->caller)
                       : "\n  the data is declared for the device";
  text += "\n  "
          + naming (data->is_openacc ? words.openacc_remedy
                                     : words.openmp_remedy,
                    in_clause (*data));
  check_library->report (text.c_str ());
}

check::watch
mistake::watch (uintptr_t start, uintptr_t end) const
{
  known_mistakes &known = known_mistakes::get ();
  std::lock_guard guard (known.lock);
  return { start,         end,
           nullptr,       false,
           false,         false,
           report_access, &known.all.try_emplace (*this).first->first };
}

} // namespace gomp::target
