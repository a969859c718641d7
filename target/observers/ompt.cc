/* libgomp keeps the host's threads and tasks, so we raise only the events of
   devices, and know nothing when a tool asks about the host.  */

#include "target/observers/ompt.h"

#include "base/loaded-object.h"
#include "base/threads.h"
#include "target/device/runtime.h"
#include "target/errors.h"
#include "target/observers/ompt-tracing.h"
#include "target/openmp/execution.h"
#include "target/program-call.h"

#include <cstring>
#include <dlfcn.h>
#include <ranges>
#include <sched.h>
#include <unistd.h>

namespace gomp::target
{

namespace ompt
{

namespace
{

/* As ompt_start_tool_result_t.  An ompt_data_t is a word.  */
struct tool
{
  int (*initialize) (void *(*look_up) (const char *), int host, uint64_t *data);
  void (*finalize) (uint64_t *data);
  uint64_t data;
};

/* As ompt_scope_endpoint_t and ompt_target_data_op_t.  */
enum endpoint : int
{
  begin = 1,
  end = 2
};
enum operation : int
{
  allocation = 1,
  upload = 2,
  download = 3,
  deletion = 4
};

constinit std::atomic<tool *> the_tool;
constinit std::array<std::atomic<void *>, event_count> callbacks;
constinit std::atomic<uint64_t> last_id;

/* Calls the tool's callback for WHICH, and tells whether it has one.  The
   ARGUMENTS must have just the types of its parameters.  */
template <typename... Types>
bool
raise_event (event which, Types... arguments)
{
  void *const callback = callbacks[which];
  if (callback)
    reinterpret_cast<void (*) (Types...)> (callback) (arguments...);
  return callback;
}

/* What a thread is in.  The tool may store into the words.  */
struct thread_state
{
  bool is_in_openmp;
  /* As ompt_target_t, or zero in a routine.  */
  int kind, device;
  uint64_t thread_data, task_data, target_task_data, target_data, operation_id;
  trace::instant operation_start;
};
constinit thread_local thread_state this_thread = {};

constexpr int nowait_kinds = 8;

uint64_t *
target_task_data ()
{
  return this_thread.kind > nowait_kinds ? &this_thread.target_task_data
                                         : nullptr;
}

record
record_of (event type, trace::instant time)
{
  return {
    type, uint64_t (time), uint64_t (thread_id ()), this_thread.target_data, {}
  };
}

class tool_observer final : public observer
{
public:
  bool
  is_active () override
  {
    return the_tool;
  }
  void
  begin_call (const char *name, const void *) override
  {
    this_thread.is_in_openmp = std::strstr (name, "target");
  }
  void begin_construct (device &, construct_kind, bool nowait) override;
  void end_construct (device &dev) override;
  void map (device &, const map_event &) override;
  void allocate (device &, range, bool frees) override;
  void
  begin_copy (device &dev, const copy_event &copy) override
  {
    raise_copy (dev, copy, begin);
  }
  void
  end_copy (device &dev, const copy_event &copy) override
  {
    raise_copy (dev, copy, end);
  }
  void begin_launch (device &, const launch_event &) override;
  void end_launch (device &, const launch_event &) override;

  void finalize ();

private:
  struct known_device
  {
    explicit known_device (int number) : records (number) {}

    tracer records;
    uint64_t last_image = 0;
  };

  tracer &introduce (device &);
  void raise_construct (device &, endpoint);
  void raise_operation (device &, endpoint, operation, uintptr_t host,
                        range on_device);
  void
  raise_copy (device &dev, const copy_event &copy, endpoint when)
  {
    if (!copy.is_temporary)
      raise_operation (dev, when, copy.is_upload ? upload : download,
                       copy.host.start,
                       range::of (copy.device, copy.host.size ()));
  }

  /* Held while a device is introduced, so that no event overtakes that.  */
  std::recursive_mutex m_lock;
  std::map<int, known_device> m_devices;
};

tool_observer &
the_observer ()
{
  static auto *only = new tool_observer;
  return *only;
}

tracer &
tool_observer::introduce (device &dev)
{
  constexpr const char *no_text = nullptr;
  constexpr void *nowhere = nullptr;
  std::lock_guard guard (m_lock);
  auto [place, is_new] = m_devices.try_emplace (dev.number, dev.number);
  known_device &known = place->second;
  if (is_new)
    raise_event (
        device_initialize, dev.number,
        dev.env.calls.openacc_get_property (dev.env.ord, GOACC_PROPERTY_NAME)
            .ptr,
        &known.records, &tracer::look_up, no_text);
  if (known.last_image != registry::generation ())
    for (const uint64_t seen
         = std::exchange (known.last_image, registry::generation ());
         const image_record &image : registry::images_for (dev.type))
      if (const auto object = loaded_object::holding (image.data);
          object && image.generation > seen)
        raise_event (device_load, dev.number,
                     *object->path () ? object->path ()
                                      : program_invocation_name,
                     int64_t{ -1 }, as_pointer (-1), size_t{ 0 },
                     image.device_code (), nowhere, image.generation);
  return known.records;
}

void
tool_observer::raise_construct (device &dev, endpoint when)
{
  thread_state &self = this_thread;
  const void *const caller = program_call::caller ();
  tracer &records = introduce (dev);
  if (!raise_event (target_emi, self.kind, when, dev.number, &self.task_data,
                    target_task_data (), &self.target_data, caller))
    {
      self.target_data = when == begin ? ++last_id : self.target_data;
      raise_event (target_event, self.kind, when, dev.number, &self.task_data,
                   self.target_data, caller);
    }
  record made = record_of (target_event, trace::now ());
  made.construct = { self.kind,        when,  dev.number, self.task_data,
                     self.target_data, caller };
  records.add (made, target_emi);
}

void
tool_observer::begin_construct (device &dev, construct_kind kind, bool nowait)
{
  thread_state &self = this_thread;
  self.kind = 1 + int (kind) + (nowait ? nowait_kinds : 0);
  self.device = dev.number;
  self.is_in_openmp = true;
  self.target_task_data = self.target_data = 0;
  raise_construct (dev, begin);
}

void
tool_observer::end_construct (device &dev)
{
  raise_construct (dev, end);
  this_thread.kind = 0;
  this_thread.target_data = 0;
}

/* A deletion has the device's memory as its source, and no destination.  */
void
tool_observer::raise_operation (device &dev, endpoint when, operation what,
                                uintptr_t host, range on_device)
{
  thread_state &self = this_thread;
  if (!self.is_in_openmp)
    return;
  tracer &records = introduce (dev);
  std::pair from (as_pointer (host), int (devices ().size ())),
      to (as_pointer (on_device.start), dev.number);
  if (what == deletion)
    from = { nullptr, -1 };
  if (what == download || what == deletion)
    std::swap (from, to);

  const void *const caller = program_call::caller ();
  const trace::instant ended = trace::now ();
  if (when == begin)
    self.operation_id = ++last_id;
  if (!raise_event (data_op_emi, when, target_task_data (), &self.target_data,
                    &self.operation_id, what, from.first, from.second, to.first,
                    to.second, on_device.size (), caller)
      && when == begin)
    raise_event (data_op, self.target_data, self.operation_id, what, from.first,
                 from.second, to.first, to.second, on_device.size (), caller);
  if (when == begin)
    {
      self.operation_start = trace::now ();
      return;
    }
  record made = record_of (data_op, self.operation_start);
  made.operation = { self.operation_id,
                     what,
                     from.first,
                     from.second,
                     to.first,
                     to.second,
                     on_device.size (),
                     uint64_t (ended),
                     caller };
  records.add (made, data_op_emi);
}

/* Several items share one allocation, so none has a time of its own.  */
void
tool_observer::map (device &dev, const map_event &event)
{
  if (event.what != map_event::found)
    for (endpoint when : { begin, end })
      raise_operation (
          dev, when, event.what == map_event::made ? allocation : deletion,
          event.host.start, range::of (event.device, event.host.size ()));
}

void
tool_observer::allocate (device &dev, range block, bool frees)
{
  for (endpoint when : { begin, end })
    raise_operation (dev, when, frees ? deletion : allocation, 0, block);
}

unsigned
teams_asked (const launch_event &launch)
{
  return launch.teams == launch_args::no_teams ? 1 : std::max (launch.teams, 0);
}

void
tool_observer::begin_launch (device &, const launch_event &launch)
{
  thread_state &self = this_thread;
  self.operation_id = ++last_id;
  if (self.is_in_openmp
      && !raise_event (submit_emi, begin, &self.target_data, &self.operation_id,
                       teams_asked (launch)))
    raise_event (submit, self.target_data, self.operation_id,
                 teams_asked (launch));
}

void
tool_observer::end_launch (device &dev, const launch_event &launch)
{
  thread_state &self = this_thread;
  if (!self.is_in_openmp)
    return;
  raise_event (submit_emi, end, &self.target_data, &self.operation_id,
               teams_asked (launch));
  record made = record_of (submit, launch.timing.start);
  made.kernel
      = { self.operation_id, teams_asked (launch),
          unsigned (launch.timing.teams), uint64_t (launch.timing.end) };
  introduce (dev).add (made, submit_emi);
}

void
tool_observer::finalize ()
{
  tool *const ending = the_tool.exchange (nullptr);
  if (!ending || in_forked_child ())
    return;
  std::lock_guard guard (m_lock);
  for (auto &[number, known] : m_devices)
    {
      known.records.flush ();
      raise_event (device_finalize, number);
    }
  if (ending->finalize)
    ending->finalize (&ending->data);
}

int
set_callback (unsigned which, void *callback)
{
  if (which == 0 || which >= event_count)
    return set_error;
  if (std::ranges::count (std::array{ target_event, data_op, submit,
                                      device_initialize, device_finalize,
                                      device_load, target_emi, data_op_emi,
                                      submit_emi },
                          event (which))
      == 0)
    return set_never;
  callbacks[which] = callback;
  return set_always;
}

int
get_target_info (uint64_t *number, uint64_t *target_id, uint64_t *operation_id)
{
  *number = this_thread.device;
  *target_id = this_thread.target_data;
  *operation_id = this_thread.operation_id;
  return this_thread.kind != 0;
}

void *
look_up (const char *name)
{
  constexpr int undefined_state = 0x102;
  constexpr auto nothing = [] { return 0; };
  return find_entry_point (
      name,
      { { "ompt_set_callback", set_callback },
        { "ompt_get_callback",
          [] (unsigned which, void **callback) {
            return int (which < event_count && (*callback = callbacks[which]));
          } },
        { "ompt_get_num_devices",
          [] { return in_charge () ? int (devices ().size ()) : 0; } },
        { "ompt_get_unique_id", [] { return ++last_id; } },
        { "ompt_finalize_tool", [] { the_observer ().finalize (); } },
        { "ompt_get_target_info", get_target_info },
        { "ompt_get_thread_data", [] { return &this_thread.thread_data; } },
        { "ompt_get_num_procs",
          [] { return int (sysconf (_SC_NPROCESSORS_ONLN)); } },
        { "ompt_get_proc_id", [] { return sched_getcpu (); } },
        { "ompt_get_state", [] { return undefined_state; } },
        { "ompt_get_place_num", [] { return -1; } },
        { "ompt_enumerate_states", nothing },
        { "ompt_enumerate_mutex_impls", nothing },
        { "ompt_get_num_places", nothing },
        { "ompt_get_place_proc_ids", nothing },
        { "ompt_get_partition_place_nums", nothing },
        { "ompt_get_parallel_info", nothing },
        { "ompt_get_task_info", nothing },
        { "ompt_get_task_memory", nothing } });
}

constexpr char start_symbol[] = "ompt_start_tool";

/* HPCToolkit and Score-P end the process if they are refused the host's events.
 */
tool *
ask_tool (void *start)
{
  constexpr unsigned openmp_5_1 = 202011;
  const std::optional<loaded_object> home
      = start ? loaded_object::holding (start) : std::nullopt;
  if (!home || home->mentions ("hpcrun_") || home->mentions ("SCOREP_")
      || std::strstr (home->path (), "libhpcrun"))
    return nullptr;
  return reinterpret_cast<tool *(*)(unsigned, const char *)> (start) (
      openmp_5_1, PACKAGE_STRING);
}

tool *
find_tool ()
{
  for (const loaded_object &each : loaded_object::defining (start_symbol))
    if (tool *found = ask_tool (each.find (start_symbol)))
      return found;
  const char *list = secure_getenv ("OMP_TOOL_LIBRARIES");
  for (const auto part :
       std::views::split (std::string_view (list ? list : ""), ':'))
    if (const std::string path (part.begin (), part.end ()); path.empty ())
      continue;
    else if (void *library = dlopen (path.c_str (), RTLD_LAZY); !library)
      warn (format ("cannot load a tool of OMP_TOOL_LIBRARIES: %s", dlerror ())
                .c_str ());
    else if (tool *found = ask_tool (dlsym (library, start_symbol)))
      return found;
  return nullptr;
}

} // namespace

} // namespace ompt

/* LLVM's runtime starts the tool itself.  */
bool
start_ompt ()
{
  using namespace ompt;
  if (!switch_form::parse (normalized (secure_getenv ("OMP_TOOL")))
           .value_or (true)
      || !loaded_object::defining ("__kmpc_fork_call").empty ())
    return false;
  tool *const found = find_tool ();
  if (!found)
    return false;
  if (!in_charge ()
      || !found->initialize (look_up, devices ().size (), &found->data))
    return false;
  the_tool = found;
  watch_for_fork ();
  std::atexit ([] { the_observer ().finalize (); });
  add_observer (the_observer ());
  return true;
}

} // namespace gomp::target
