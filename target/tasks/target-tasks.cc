#include "target/tasks/target-tasks.h"
#include "target/compat/host-runtime.h"
#include "target/device/runtime.h"
#include "target/errors.h"
#include "target/stock.h"

#include <future>

namespace gomp::target::target_tasks
{
namespace
{

constinit bool has_same_devices;

/* How many libgomp holds, and how many of those it has not started.  One that
   is cancelled after its call counts for ever.  */
constinit std::atomic<ptrdiff_t> held, unstarted;

/* Every barrier uses this, so it must be cheap to reach.  */
[[gnu::tls_model ("initial-exec")]] constinit thread_local struct
{
  size_t recent;
  bool has_started_one, finishes_jobs;
} own{};

/* Its address names the image's one region.  */
void
task_region (void *)
{
  /* At exit libgomp falls back to the host, and the construct is dropped.  */
  if (!exiting ())
    fatal (failure ("a deferred construct has outlived its device"));
}

void
count_one ()
{
  own.recent++;
  held++;
  unstarted++;
}

void
run_to_end (task_graph::task &task)
{
  auto *done = new std::promise<void>;
  const std::future<void> ended = done->get_future ();
  task_graph::demand (task, done, [] (void *promise) {
    std::unique_ptr<std::promise<void>> (static_cast<decltype (done)> (promise))
        ->set_value ();
  });
  ended.wait ();
}

/* TASK, which may be null, travels as a launch argument for a type of device
   that does not exist.  Everything but start ignores that.  */
bool
make_region (task_graph::task *task, int device, void **depend)
{
  void *args[] = { as_pointer (GOMP_TARGET_ARG_DEVICE_MASK
                               | GOMP_TARGET_ARG_SUBSEQUENT_PARAM),
                   task, nullptr };
  count_one ();
  own.has_started_one = false;
  const bool outer = std::exchange (own.finishes_jobs, false);
  stock ().GOMP_target_ext (device, task_region, 0, nullptr, nullptr, nullptr,
                            flag_nowait, depend, args);
  own.finishes_jobs = outer;
  return own.has_started_one;
}

} // namespace

void
register_image ()
{
  static const host_function functions[] = { task_region };
  static const void *const host_table[6] = { functions, functions + 1 };

  /* libgomp must count devices for the same requirements.  */
  static uintptr_t data[2];
  data[0] = registry::requirements ();
  for (int type : { OFFLOAD_TARGET_TYPE_NVIDIA_PTX, OFFLOAD_TARGET_TYPE_GCN })
    stock ().GOMP_offload_register_ver (GOMP_OFFLOAD_TASK_IMAGE, host_table,
                                        type, data);
  has_same_devices = stock ().omp_get_num_devices () == std::ssize (devices ());
}

bool
are_available ()
{
  return has_same_devices;
}

bool
make (task_graph::task &task, int device, void **depend)
{
  if (has_same_devices)
    return make_region (&task, device, depend);
  make_ordinary ([&task] { run_to_end (task); }, depend);
  return false;
}

void
make_unless_cancelled (task_graph::task &task, int device, void **depend)
{
  if (make_region (&task, device, depend))
    return;
  task_graph::discard (task);
  held--;
  unstarted--;
}

void
make_plain_dependence (int device)
{
  void *list[] = { as_pointer (1), nullptr, &held };
  if (has_same_devices)
    make_region (nullptr, device, list);
}

/* It is a region for the host.  */
void
make_empty (void **depend)
{
  void *no_args[] = { nullptr };
  stock ().GOMP_target_ext (
      host_device_clause, [] (void *) {}, 0, nullptr, nullptr, nullptr,
      flag_nowait, depend, no_args);
}

/* The group's end runs only the task that asks.  */
bool
is_team_full ()
{
  static constinit thread_local bool has_run;
  has_run = false;
  stock ().GOMP_taskgroup_start ();
  stock ().GOMP_task ([] (void *) { has_run = true; }, &held, nullptr, 0, 1,
                      true, 0, nullptr, 0, nullptr);
  const bool ran_at_once = has_run;
  stock ().GOMP_taskgroup_end ();
  return ran_at_once;
}

/* The first task follows all earlier ones, and the second follows that.  */
void
await_all_memory ()
{
  void *any[] = { as_pointer (1), as_pointer (1), &unstarted };
  make_empty (depend_on_all_memory ());
  make_empty (any);
  stock ().GOMP_taskwait_depend (any);
}

void
await_without_skipping (void **depend)
{
  make_empty (with_write (nullptr, as_address (&unstarted)).data ());
  stock ().GOMP_taskwait_depend (
      with_write (depend, as_address (&unstarted)).data ());
}

void
make_ordinary (std::function<void ()> work, void **depend)
{
  using action = std::function<void ()>;
  auto run = [] (void *data) {
    unstarted--;
    (*static_cast<action *> (data)) ();
    std::destroy_at (static_cast<action *> (data));
    held--;
  };
  /* libgomp never drops a task whose data has been constructed like this.  */
  auto construct = [] (void *to, void *from) {
    new (to) action (std::move (*static_cast<action *> (from)));
    count_one ();
  };
  callers_runtime ().GOMP_task (
      run, &work, construct, sizeof work, alignof (action), true,
      depend ? task_has_dependences : 0, depend, 0, nullptr);
}

void
start (void **args, void *token)
{
  auto *task = static_cast<task_graph::task *> (args[1]);
  const auto complete = stock ().GOMP_PLUGIN_target_task_completion;
  /* Without a token, libgomp loaded the plugin before we did, and so ignores
     "nowait".  With one, the visit before this call was not the last.  */
  held += token != nullptr;
  unstarted--;
  without_exceptions ([&] {
    if (task && token && !own.finishes_jobs)
      return task_graph::demand (*task, token, complete);
    if (task)
      run_to_end (*task);
    if (token)
      complete (token);
  });
  own.has_started_one = true;
}

void
visit ()
{
  held--;
}

finishing_jobs::finishing_jobs (bool is_wanted)
    : m_outer (
          std::exchange (own.finishes_jobs, is_wanted || own.finishes_jobs))
{
}

finishing_jobs::~finishing_jobs () { own.finishes_jobs = m_outer; }

void
note_full_wait ()
{
  own.recent = 0;
}

bool
any_held ()
{
  return held > 0;
}

bool
any_recent ()
{
  return own.recent > 0 && any_held ();
}

bool
are_crowded (size_t limit, bool only_started)
{
  return own.recent >= limit
         && std::cmp_greater_equal (
             held - (only_started ? unstarted.load () : 0),
             limit * stock ().omp_get_num_threads ());
}

} // namespace gomp::target::target_tasks
