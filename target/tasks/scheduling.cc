#include "target/tasks/scheduling.h"
#include "base/libgomp-version.h"
#include "base/stack.h"
#include "base/threads.h"
#include "target/compat/host-runtime.h"
#include "target/device/runtime.h"
#include "target/errors.h"
#include "target/stock.h"
#include "target/tasks/team-tasks.h"
#include "target/tasks/teamless.h"

#include <future>

namespace gomp::target
{
namespace
{

/* The last job that libgomp has started on this thread.  */
constinit thread_local const job *last_started;

constinit thread_local job_group *innermost_group;

/* Its address names the task image's one region.  */
void
task_region (void *)
{
  /* At exit libgomp falls back to the host, and the construct is dropped.  */
  if (!exiting ())
    fatal (failure ("a deferred construct has outlived its device"));
}

/* Not so if libgomp was built without our devices' plugins, and so numbers the
   devices otherwise than we do.  */
constinit bool has_target_tasks;

/* Launches WORK, and gives its end.  */
std::shared_future<void>
launch_with_future (job &work)
{
  auto *done = new std::promise<void>;
  std::shared_future<void> finished = done->get_future ();
  work.launch (done, [] (void *promise) {
    std::unique_ptr<std::promise<void>> (static_cast<decltype (done)> (promise))
        ->set_value ();
  });
  return finished;
}

/* An ordinary task stands for WORK, and holds the thread that runs it until
   WORK has finished.  It runs only at a scheduling point, so WORK starts ahead
   of it if it can, or must.  */
void
defer_without_target_task (job *work, void **depend)
{
  if (depend && !(work->is_urgent () && may_wait_for (depend)))
    return defer_on_host ([=] { launch_with_future (*work).wait (); }, depend);
  await_dependences (depend);
  defer_on_host ([finished = launch_with_future (*work)] { finished.wait (); },
                 depend);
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
in_team ()
{
  return callers_runtime ().omp_get_level () > 0;
}

/* A deferred region's calls of the host run on a thread of the plugin's.  */
static bool
needs_own_stack ()
{
  return (registry::requirements () & GOMP_REQUIRES_REVERSE_OFFLOAD)
         && std::min (thread_stack ().size (), unlimited_stack_size)
                > program_stack_size ();
}

/* If no job is left, the wait only has libgomp free the finished tasks.  */
static bool
make_room_in_team ()
{
  if (!team_tasks::has_room () && !team_tasks::has_host_tasks ()
      && count_jobs () == 0)
    await_child_tasks ();
  return team_tasks::has_room ();
}

bool
can_defer (device &dev, void **depend)
{
  /* A private copy of libgomp knows nothing of our tasks, and a later one may
     wait for tasks in ways that we do not see.  */
  if (!dev.env.settings.nowait || takes_no_more_jobs ()
      || stock ().gcc > newest_gcc
      || callers_runtime ().GOMP_task != stock ().GOMP_task
      || stock ().omp_in_final () || needs_own_stack ())
    return false;
  if (backlog_is_full () && may_wait_for (depend))
    return false;
  if (!in_team ())
    return teamless::can_defer ();
  if (!make_room_in_team () && !(depend && team_tasks::has_host_tasks ()))
    return false;
  /* Nothing would wait for a job whose ordinary task is cancelled.  */
  return has_target_tasks || !stock ().omp_get_cancellation ();
}

/* Outside a team, every task has ended before its thread goes on.  */
bool
may_wait_for (void **depend)
{
  return !depend || !team_tasks::has_events () || !in_team ();
}

bool
may_wait_as_stock_does (void **depend)
{
  return may_wait_for (depend)
         || (count_jobs () == 0 && !team_tasks::may_lead_to_event (depend));
}

bool
may_be_dropped_unseen (void **depend)
{
  return !may_wait_for (depend) && stock ().omp_get_cancellation ();
}

void
defer (std::unique_ptr<job> work, void **depend)
{
  if (!in_team ())
    {
      /* Something else may have made a team, whose tasks can be pending.  */
      if (depend)
        stock ().GOMP_taskwait_depend (depend);
      return teamless::defer (std::move (work), depend);
    }

  /* libgomp frees a finished task only when a thread of the team waits.  */
  if (team_tasks::pending () > most_pending_jobs
      && !team_tasks::has_host_tasks ())
    await_child_tasks ();
  team_tasks::note_target_task (depend);
  /* Stock leaves a directive behind a host task pending, and so may we.  */
  std::vector<void *> marked;
  if (!is_empty (depend)
      && (work->is_region () || !team_tasks::has_host_tasks ()))
    {
      marked = team_tasks::marked (depend);
      depend = marked.data ();
    }
  if (innermost_group)
    innermost_group->add (*work);
  if (!has_target_tasks)
    return defer_without_target_task (work.release (), depend);

  /* A task whose dependences are met is either started or dropped within the
     call to libgomp, so we can tell which.  */
  const bool decided_at_once = !depend || stock ().omp_get_cancellation ();
  if (depend && decided_at_once && !await_dependences (depend))
    return;

  /* The job travels as a launch argument for a type of device that does not
     exist, which everything but start_task ignores.  */
  job *given = work.release ();
  void *args[] = { as_pointer (GOMP_TARGET_ARG_DEVICE_MASK
                               | GOMP_TARGET_ARG_SUBSEQUENT_PARAM),
                   given, nullptr };
  last_started = nullptr;
  stock ().GOMP_target_ext (given->where ().number, task_region, 0, nullptr,
                            nullptr, nullptr, flag_nowait, depend, args);
  if (decided_at_once && last_started != given)
    delete given;
}

void
start_task (void **args, void *token)
{
  job *work = static_cast<job *> (args[1]);
  if (token && !team_tasks::is_awaiting_marked ())
    work->launch (token, stock ().GOMP_PLUGIN_target_task_completion);
  else
    {
      /* Without a token, libgomp loaded the plugin before we did, and so
         ignores "nowait".  */
      launch_with_future (*work).wait ();
      if (token)
        stock ().GOMP_PLUGIN_target_task_completion (token);
    }
  last_started = work;
}

void
defer_on_host (std::function<void ()> work, void **depend)
{
  teamless::await (depend);
  team_tasks::note_target_task (depend);
  using action = std::function<void ()>;
  auto run = [] (void *data) {
    (*static_cast<action *> (data)) ();
    std::destroy_at (static_cast<action *> (data));
  };
  /* libgomp never drops a task whose data has been constructed like this.  */
  auto construct = [] (void *to, void *from) {
    new (to) action (std::move (*static_cast<action *> (from)));
  };
  callers_runtime ().GOMP_task (
      run, &work, construct, sizeof work, alignof (action), true,
      depend ? task_has_dependences : 0, depend, 0, nullptr);
}

/* An undeferred task waits for its dependences, and is skipped if cancelled
   before that.  A second one tells whether those tasks have cancelled it.  */
bool
await_dependences (void **depend)
{
  if (!depend && !callers_runtime ().omp_get_cancellation ())
    return true;
  const trace::call_scope programs_own;
  teamless::await (depend);
  bool ran = false;
  callers_runtime ().GOMP_task (
      [] (void *flag) { *static_cast<bool *> (flag) = true; }, &ran, nullptr,
      sizeof ran, alignof (bool), false, depend ? task_has_dependences : 0,
      depend, 0, nullptr);
  return ran && (!depend || await_dependences (nullptr));
}

void
await_earlier_jobs ()
{
  if (!in_team ())
    teamless::await_all ();
  else if (team_tasks::pending () > 0 && may_wait_for (depend_on_all_memory ()))
    await_dependences (depend_on_all_memory ());
}

job_group::job_group ()
    : m_outer (std::exchange (innermost_group, this)),
      m_earlier_tasks (team_tasks::made ())
{
}

job_group::~job_group () { innermost_group = m_outer; }

void
job_group::add (job &work)
{
  if (!m_under_way)
    m_under_way = std::make_shared<std::atomic<size_t>> ();
  work.count_in (m_under_way);
}

void
job_group::await () const
{
  if (!m_under_way || !await_jobs (*m_under_way)
      || m_under_way.use_count () == 1)
    return;
  const trace::call_scope programs_own;
  notify<&observer::wait> ();
  team_tasks::await_marked (m_earlier_tasks);
}

void
await_child_tasks ()
{
  const trace::call_scope programs_own;
  teamless::await_all ();
  team_tasks::note_wait (callers_runtime (), false);
  callers_runtime ().GOMP_taskwait ();
}

} // namespace gomp::target
