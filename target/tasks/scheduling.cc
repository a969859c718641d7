#include "target/tasks/scheduling.h"
#include "base/libgomp-version.h"
#include "base/stack.h"
#include "base/threads.h"
#include "target/compat/host-runtime.h"
#include "target/device/runtime.h"
#include "target/errors.h"
#include "target/stock.h"
#include "target/tasks/host-tasks.h"
#include "target/tasks/target-tasks.h"
#include "target/tasks/task-groups.h"
#include "target/tasks/team.h"
#include "target/tasks/teamless.h"

namespace gomp::target
{

bool
in_team ()
{
  return callers_runtime ().omp_get_level () > 0;
}

/* Outside a team, every task has ended before its thread goes on.  */
obstacle
ahead_of (void **depend)
{
  return depend && in_team () ? host_tasks::ahead_of (depend) : obstacle::none;
}

/* A deferred region's calls of the host run on a thread of the plugin's.  */
static bool
needs_own_stack ()
{
  return (registry::requirements () & GOMP_REQUIRES_REVERSE_OFFLOAD)
         && std::min (thread_stack ().size (), unlimited_stack_size)
                > program_stack_size ();
}

bool
can_defer (device &dev, void **depend, bool is_region)
{
  /* A private copy of libgomp knows nothing of our tasks, and a later one may
     wait for tasks in ways that we do not see.  */
  if (!dev.env.settings.nowait || takes_no_more_jobs ()
      || stock ().gcc > newest_gcc
      || callers_runtime ().GOMP_task != stock ().GOMP_task
      || stock ().omp_in_final () || needs_own_stack ())
    return false;
  const obstacle ahead = ahead_of (depend);
  if (backlog_is_full () && ahead != obstacle::event)
    return false;
  if (!in_team ())
    return teamless::can_defer ();
  return !may_wait_for (ahead, is_region)
         || team::can_defer (depend, ahead, is_region);
}

bool
may_be_dropped_unseen (void **depend, bool is_region)
{
  return stock ().omp_get_cancellation ()
         && !may_wait_for (ahead_of (depend), is_region);
}

void
defer (std::unique_ptr<job> work, void **depend)
{
  if (in_team ())
    {
      teamless::await (depend);
      return team::defer (std::move (work), depend);
    }
  /* Something else may have made a team, whose tasks can be pending.  */
  if (depend)
    stock ().GOMP_taskwait_depend (depend);
  teamless::defer (std::move (work), depend);
}

void
defer_on_host (std::function<void ()> work, void **depend)
{
  teamless::await (depend);
  std::vector<void *> storage;
  target_tasks::make_ordinary (
      std::move (work),
      task_groups::note_task (callers_runtime (), depend, storage));
}

/* An undeferred task waits for its dependences, and is skipped if cancelled
   before that.  A second one tells whether those tasks have cancelled it.  */
bool
await_dependences (void **depend, bool asked)
{
  if (!depend && !callers_runtime ().omp_get_cancellation ())
    return true;
  const trace::call_scope programs_own;
  teamless::await (depend);
  if (team::await (callers_runtime (), depend, asked))
    return await_dependences (nullptr, asked);
  const target_tasks::finishing_jobs meanwhile (team::must_finish_jobs ());
  bool ran = false;
  callers_runtime ().GOMP_task (
      [] (void *flag) { *static_cast<bool *> (flag) = true; }, &ran, nullptr,
      sizeof ran, alignof (bool), false, depend ? task_has_dependences : 0,
      depend, 0, nullptr);
  return ran && (!depend || await_dependences (nullptr, asked));
}

void
await_earlier_jobs (bool even_independent,
                    const std::function<bool ()> &are_in_the_way)
{
  void **const all = depend_on_all_memory ();
  if (!in_team ())
    return even_independent ? teamless::await_all () : teamless::await (all);
  team::await_all (even_independent);
  auto await = [] (void **depend) {
    if (ahead_of (depend) != obstacle::event)
      await_dependences (depend, false);
  };
  if (team::has_tasks_behind_jobs () && are_in_the_way ())
    await (team::take_tasks_behind_jobs ().data ());
  if (target_tasks::any_recent () && are_in_the_way ())
    await (all);
}

void
begin_full_wait (const stock_calls &runtime, bool is_barrier)
{
  teamless::await_all ();
  team::note_full_wait ();
  host_tasks::note_full_wait (runtime, is_barrier);
}

void
await_child_tasks ()
{
  const trace::call_scope programs_own;
  begin_full_wait (callers_runtime (), false);
  callers_runtime ().GOMP_taskwait ();
}

} // namespace gomp::target
