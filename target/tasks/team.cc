#include "target/tasks/team.h"
#include "base/threads.h"
#include "target/compat/host-runtime.h"
#include "target/device/runtime.h"
#include "target/errors.h"
#include "target/stock.h"
#include "target/tasks/graph.h"
#include "target/tasks/host-tasks.h"
#include "target/tasks/task-groups.h"

#include <future>

namespace gomp::target::team
{
namespace
{

/* Not so if libgomp was built without our devices' plugins, and so numbers the
   devices otherwise than we do.  */
constinit bool has_target_tasks;

/* How many of our tasks libgomp holds.  A finished one counts until a thread of
   its team waits, and one that is cancelled counts for ever.  */
constinit std::atomic<ptrdiff_t> held_tasks;
/* Those of them that it has not started.  */
constinit std::atomic<ptrdiff_t> waiting_tasks;

/* Every barrier uses this, so it must be cheap to reach.  */
[[gnu::tls_model ("initial-exec")]] constinit thread_local struct
{
  task_graph *graph;
  size_t depth;
  /* The tasks that it has made since it last waited for all.  */
  size_t recent_tasks;
  bool has_used_dependences;
  uint64_t marks, awaited_marks;
  const task_graph::task *last_started;
  /* In a wait for a mark, the thread finishes each job that it starts.  libgomp
     would otherwise give it one of the program's tasks meanwhile.  */
  bool finishes_jobs;
} own{};

/* Its address names the task image's one region.  */
void
task_region (void *)
{
  /* At exit libgomp falls back to the host, and the construct is dropped.  */
  if (!exiting ())
    fatal (failure ("a deferred construct has outlived its device"));
}

bool
has_jobs ()
{
  return own.graph && !own.graph->is_idle () && jobs_can_end ();
}

task_graph &
graph ()
{
  if (!own.graph)
    {
      static const thread_exit_hook at_end ([] (void *) {
        if (!jobs_can_end ())
          return;
        own.graph->await_group (0);
        delete std::exchange (own.graph, nullptr);
      });
      at_end.arm ();
      own.graph = new task_graph;
    }
  return *own.graph;
}

void
count_task ()
{
  own.recent_tasks++;
  held_tasks++;
  waiting_tasks++;
}

/* Whether the thread has made LIMIT of COUNT tasks, and each of its team may
 * have.  */
bool
is_crowded (size_t limit, ptrdiff_t count = held_tasks)
{
  return own.recent_tasks >= limit
         && std::cmp_greater_equal (count,
                                    limit * stock ().omp_get_num_threads ());
}

/* No program has these addresses.  */
uintptr_t
mark (uint64_t number, bool is_behind_event)
{
  return (uintptr_t{ 1 } << 62) + 2 * number + is_behind_event;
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

/* The end of a task group respects events.  */
void
await_in_task_group (void **depend)
{
  stock ().GOMP_taskgroup_start ();
  stock ().GOMP_taskwait_depend_nowait (depend);
  end_task_group_unaided ();
}

/* Waits for the jobs that have marks, after the first EARLIER.  */
void
await_marked (uint64_t earlier)
{
  const trace::call_scope programs_own;
  const bool outer = std::exchange (own.finishes_jobs, true);
  for (uint64_t each = earlier, last = own.marks;
       each < last && count_jobs () > 0 && jobs_can_end (); each++)
    {
      const bool has_events = host_tasks::have_events ();
      void *list[]
          = { as_pointer (has_events ? 1 : 2), nullptr,
              as_pointer (mark (each, false)), as_pointer (mark (each, true)) };
      /* A mark follows any task that depends on all memory.  */
      if (has_events && host_tasks::ahead_of (list) == obstacle::event)
        break;
      has_events ? await_in_task_group (list)
                 : stock ().GOMP_taskwait_depend (list);
    }
  own.finishes_jobs = outer;
}

/* The task travels as a launch argument for a type of device that does not
   exist, which everything but start_task ignores.  It may be null.  */
void
make_target_task (task_graph::task *task, int device, void **depend)
{
  void *args[] = { as_pointer (GOMP_TARGET_ARG_DEVICE_MASK
                               | GOMP_TARGET_ARG_SUBSEQUENT_PARAM),
                   task, nullptr };
  count_task ();
  own.last_started = nullptr;
  stock ().GOMP_target_ext (device, task_region, 0, nullptr, nullptr, nullptr,
                            flag_nowait, depend, args);
}

void
make_host_task (std::function<void ()> work, void **depend)
{
  using action = std::function<void ()>;
  auto run = [] (void *data) {
    waiting_tasks--;
    (*static_cast<action *> (data)) ();
    std::destroy_at (static_cast<action *> (data));
    held_tasks--;
  };
  /* libgomp never drops a task whose data has been constructed like this.  */
  auto construct = [] (void *to, void *from) {
    new (to) action (std::move (*static_cast<action *> (from)));
    count_task ();
  };
  callers_runtime ().GOMP_task (
      run, &work, construct, sizeof work, alignof (action), true,
      depend ? task_has_dependences : 0, depend, 0, nullptr);
}

/* libgomp skips each wait for dependences until it has seen a plain one.  */
void
make_plain_dependence (int device)
{
  void *list[] = { as_pointer (1), nullptr, &held_tasks };
  make_target_task (nullptr, device, list);
}

/* libgomp does not say when it drops a cancelled task.  But one whose
   dependences are met is either started or dropped within the call.  */
void
defer_unless_cancelled (task_graph::task &task, int device, void **depend)
{
  if (depend)
    {
      const trace::call_scope programs_own;
      stock ().GOMP_taskwait_depend (depend);
    }
  make_target_task (&task, device, depend);
  if (own.last_started != &task)
    {
      task_graph::discard (task);
      held_tasks--;
      waiting_tasks--;
    }
}

} // namespace

void
register_task_image ()
{
  static const host_function functions[] = { task_region };
  static const void *const host_table[6] = { functions, functions + 1 };

  /* libgomp must count devices for the same requirements.  */
  static uintptr_t data[2];
  data[0] = registry::requirements ();
  for (int type : { OFFLOAD_TARGET_TYPE_NVIDIA_PTX, OFFLOAD_TARGET_TYPE_GCN })
    stock ().GOMP_offload_register_ver (GOMP_OFFLOAD_TASK_IMAGE, host_table,
                                        type, data);
  has_target_tasks = stock ().omp_get_num_devices () == std::ssize (devices ());
}

bool
can_defer (void **depend, obstacle ahead)
{
  /* libgomp corrupts its queues if it releases a task with a priority while a
     thread waits for dependences.  Our tasks would bring that about.  */
  if (stock ().omp_get_max_task_priority () > 0)
    return false;

  /* Nothing would wait for a job whose ordinary task is cancelled.  And
     defer_unless_cancelled must not wait beside an event.  */
  if (stock ().omp_get_cancellation ()
      && (!has_target_tasks || (depend && host_tasks::have_events ())))
    return false;

  /* With over 64 ready tasks for each thread, libgomp defers no more, and so
     makes the creator of a task with "detach" wait for its event.  */
  auto has_room = [=] {
    constexpr size_t most_beside_events = 32;
    return !is_crowded (most_pending_jobs)
           && !(host_tasks::may_ever_have_events ()
                && is_crowded (most_beside_events,
                               held_tasks
                                   - (ahead == obstacle::none
                                          ? 0
                                          : waiting_tasks.load ())));
  };
  if (!has_room () && !host_tasks::exist () && !has_jobs ())
    {
      note_full_wait ();
      stock ().GOMP_taskwait ();
    }
  return has_room ();
}

void
defer (std::unique_ptr<job> work, void **depend)
{
  const int device = work->where ().number;
  const bool is_region = work->is_region ();
  const obstacle ahead = host_tasks::ahead_of (depend);
  /* An ordinary task runs only at a scheduling point, too late for this.  Its
     caller has waited.  */
  const bool starts_now = !has_target_tasks && work->is_urgent ()
                          && ahead <= obstacle::awaited_task;
  dependences needs = decode_dependences (depend);
  /* libgomp overlooks all memory in the long form of a list.  */
  const bool needs_all = std::ranges::count (needs, all_memory);
  if (needs_all)
    depend = depend_on_all_memory ();
  if (has_target_tasks
      && (needs_all
          || (ahead != obstacle::none && stock ().omp_get_cancellation ())))
    make_plain_dependence (device);
  own.has_used_dependences |= !needs.empty ();
  task_groups::note_dependences (depend);
  task_graph::task &task
      = graph ().prepare (std::move (work), std::move (needs), own.depth);

  if (ahead != obstacle::none)
    host_tasks::note_task (
        stock (), depend, is_region ? task_kind::region : task_kind::directive);
  if (stock ().omp_get_cancellation ())
    return defer_unless_cancelled (task, device, depend);

  std::vector<void *> marked;
  if (ahead == obstacle::none || starts_now)
    task_graph::enter (task);
  else if (is_region || ahead != obstacle::pending_task)
    marked = with_write (depend, mark (own.marks++, ahead == obstacle::event));
  void **const list = marked.empty () ? depend : marked.data ();

  if (!has_target_tasks)
    return make_host_task ([&task] { run_to_end (task); }, list);
  make_target_task (&task, device, list);
  if (ahead >= obstacle::pending_task && own.last_started == &task)
    host_tasks::note_awaited (depend);
}

void
defer_on_host (std::function<void ()> work, void **depend)
{
  host_tasks::note_task (callers_runtime (), depend, task_kind::host);
  make_host_task (std::move (work), depend);
}

void
start_task (void **args, void *token)
{
  auto *task = static_cast<task_graph::task *> (args[1]);
  const auto complete = stock ().GOMP_PLUGIN_target_task_completion;
  /* Without a token, libgomp loaded the plugin before we did, and so ignores
     "nowait".  With one, the visit before this call was not the last.  */
  held_tasks += token != nullptr;
  waiting_tasks--;
  own.last_started = task;
  without_exceptions ([&] {
    if (task && token && !own.finishes_jobs)
      return task_graph::demand (*task, token, complete);
    if (task)
      run_to_end (*task);
    if (token)
      complete (token);
  });
}

void
visit_task ()
{
  held_tasks--;
}

/* libgomp's wait is safe if the thread has no other tasks, and frees ours.  */
bool
await (const stock_calls &runtime, void **depend, bool asked)
{
  if (is_empty (depend) || !host_tasks::exist ())
    return false;
  if ((asked && !own.graph) || runtime.GOMP_task != stock ().GOMP_task)
    return host_tasks::note_awaited (depend), false;
  const obstacle ahead = host_tasks::ahead_of (depend);
  const bool has_events = host_tasks::have_events ();
  if (has_jobs () && (has_events || !asked || !stock_defers_regions ()))
    own.graph->await (decode_dependences (depend));
  host_tasks::note_awaited (depend);

  if (ahead == obstacle::none)
    return has_events || (!asked && !is_crowded (most_pending_jobs));
  if (!has_events || ahead == obstacle::event || (asked && !may_be_ahead ()))
    return false;
  await_in_task_group (depend);
  return true;
}

void
await_all (bool even_independent)
{
  if (has_jobs ())
    even_independent ? own.graph->await_group (0)
                     : own.graph->await ({ all_memory });
  await_marked (std::exchange (own.awaited_marks, own.marks));
}

group
begin_group ()
{
  own.depth++;
  return { own.marks };
}

void
end_group (group ended)
{
  if (has_jobs ())
    own.graph->await_group (own.depth);
  await_marked (ended.earlier_marks);
  own.depth--;
}

void
note_full_wait ()
{
  own.recent_tasks = 0;
}

void
end_task_group_unaided ()
{
  if (has_jobs ())
    own.graph->await ({ all_memory });
  const bool outer = std::exchange (own.finishes_jobs, true);
  stock ().GOMP_taskgroup_end ();
  own.finishes_jobs = outer;
}

bool
may_be_ahead ()
{
  return own.has_used_dependences && held_tasks > 0;
}

bool
has_tasks ()
{
  return own.recent_tasks > 0 && held_tasks > 0;
}

} // namespace gomp::target::team
