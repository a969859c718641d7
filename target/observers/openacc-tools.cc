#include "target/observers/openacc-tools.h"

#include "base/loaded-object.h"
#include "target/openacc/profiling.h"
#include "target/program-call.h"

#include <cstdlib>
#include <map>
#include <mutex>
#include <ranges>

namespace gomp::target::openacc
{

namespace
{

/* Never freed, since tools keep the strings.  */
struct source_names
{
  struct call
  {
    std::string file, function;
    int line = -1;
  };

  std::mutex lock;
  std::map<const void *, call> calls;
  /* By the call and the address.  */
  std::map<std::pair<const void *, uintptr_t>, std::string> variables;

  static source_names &
  all ()
  {
    static auto *only = new source_names;
    return *only;
  }

  /* Libraries may be loaded to MAKE an entry, so the lock is not held then.  */
  const auto &
  remembered (auto &known, const auto &key, const auto &make)
  {
    std::unique_lock guard (lock);
    if (const auto found = known.find (key); found != known.end ())
      return found->second;
    guard.unlock ();
    auto made = make ();
    guard.lock ();
    return known.try_emplace (key, std::move (made)).first->second;
  }
};

const char *
or_null (const std::string &text)
{
  return text.empty () ? nullptr : text.c_str ();
}

/* A program may map new addresses without end, and the later ones get no name.
 */
const char *
variable_name (range host)
{
  constexpr unsigned most_names = 4096;
  static constinit std::atomic<unsigned> searches;
  source_names &names = source_names::all ();
  const std::pair key (program_call::caller (),
                       searches < most_names ? host.start : 0);
  return or_null (names.remembered (names.variables, key, [&] {
    searches++;
    return std::string (
        key.second
            ? trace::identify (as_pointer (host.start), host.size ()).name
            : "");
  }));
}

/* As acc_event_t.  */
enum data_event_type
{
  create = 6,
  erase = 7,
  upload_start = 20,
  download_start = 22
};

/* As acc_data_event_info.  The tool may leave data in it for the end.  */
constinit thread_local struct
{
  int event_type, valid_bytes;
  parent parent_construct;
  int implicit;
  void *tool_info;
  const char *var_name;
  size_t bytes;
  const void *host_ptr, *device_ptr;
} data_record = {};

class data_observer final : public observer
{
public:
  bool
  is_active () override
  {
    return profile::current ();
  }

  void
  map (device &, const map_event &event) override
  {
    if (event.what != map_event::found)
      start (event.what == map_event::made ? create : erase, event.host,
             event.device);
  }

  void
  begin_copy (device &, const copy_event &copy) override
  {
    if (!copy.is_temporary)
      start (copy.is_upload ? upload_start : download_start, copy.host,
             copy.device);
  }

  void
  end_copy (device &, const copy_event &copy) override
  {
    data_record.event_type++;
    if (!copy.is_temporary)
      profile::current ()->raise_data (&data_record);
  }

private:
  static void
  start (data_event_type type, range host, uintptr_t device)
  {
    profile &watch = *profile::current ();
    data_record = { type,
                    sizeof data_record,
                    watch.construct,
                    false,
                    nullptr,
                    variable_name (host),
                    host.size (),
                    as_pointer (host.start),
                    as_pointer (device) };
    watch.raise_data (&data_record);
  }
};

void
register_for_tool (int type, acc_prof_callback callback, registration how)
{
  register_callback (type, callback, how, true);
}

void
unregister_for_tool (int type, acc_prof_callback callback, registration how)
{
  register_callback (type, callback, how, false);
}

} // namespace

/* libgomp's own function of that name is a fatal error, and it has called those
   of ACC_PROFLIB already.  */
void
start_linked_tools ()
{
  static constexpr char symbol[] = "acc_register_library";
  using registrar = decltype (&register_for_tool);
  const char *list = secure_getenv ("ACC_PROFLIB");
  auto file_name = [] (const auto &part) {
    const std::string_view path (part.begin (), part.end ());
    return path.substr (path.rfind ('/') + 1);
  };
  for (const loaded_object &each : loaded_object::defining (symbol))
    if (!each.find ("GOACC_parallel_keyed")
        && (!*each.path ()
            || std::ranges::count (
                   std::views::split (std::string_view (list ? list : ""), ';'),
                   file_name (std::string_view (each.path ())), file_name)
                   == 0))
      reinterpret_cast<void (*) (registrar, registrar,
                                 void *(*)(const char *))> (
          each.find (symbol)) (register_for_tool, unregister_for_tool,
                               [] (const char *) -> void * { return nullptr; });
}

void
observe_data ()
{
  add_observer (*new data_observer);
}

source_place
present_place ()
{
  const auto *caller = static_cast<const char *> (program_call::caller ());
  if (!caller)
    return {};
  source_names &names = source_names::all ();
  const source_names::call &known = names.remembered (names.calls, caller, [&] {
    source_names::call made;
    const std::string place = trace::locate_call (caller);
    if (const size_t colon = place.find_last_not_of ("0123456789");
        place[colon] == ':')
      {
        made.function = trace::identify (caller - 1, 1).name;
        made.file = place.substr (0, colon);
        made.line = std::strtol (&place[colon + 1], nullptr, 10);
      }
    return made;
  });
  return { or_null (known.file), or_null (known.function), known.line };
}

} // namespace gomp::target::openacc
