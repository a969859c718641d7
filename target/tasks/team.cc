#include "target/tasks/team.h"
#include "base/threads.h"
#include "target/device/runtime.h"
#include "target/errors.h"
#include "target/stock.h"
#include "target/tasks/address-log.h"
#include "target/tasks/host-tasks.h"
#include "target/tasks/target-tasks.h"
#include "target/tasks/task-groups.h"

namespace gomp::target::team
{
namespace
{

/* Every barrier and task uses this, so it must be cheap to reach.  */
[[gnu::tls_model ("initial-exec")]] constinit thread_local struct
{
  task_graph *graph;
  /* Of the program's tasks that have had to wait for a job.  */
  address_log *behind_jobs;
  size_t depth;
  uint64_t marks, awaited_marks;
  bool has_used_dependences;
  /* It has made tasks before the program's first event was in sight.  */
  bool has_ignored_events;
} own{};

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
        delete std::exchange (own.behind_jobs, nullptr);
      });
      at_end.arm ();
      own.behind_jobs = new address_log;
      own.graph = new task_graph;
    }
  return *own.graph;
}

/* No program has these addresses.  */
uintptr_t
mark (uint64_t number, bool is_behind_event)
{
  return (uintptr_t{ 1 } << 62) + 2 * number + is_behind_event;
}

/* The end of a task group respects events.  */
void
await_in_task_group (void **depend)
{
  stock ().GOMP_taskgroup_start ();
  target_tasks::make_empty (depend);
  end_task_group_unaided ();
}

void
await_keeping_events (void **depend)
{
  host_tasks::may_lose_event () ? await_in_task_group (depend)
                                : stock ().GOMP_taskwait_depend (depend);
}

/* Waits for the jobs that have marks, after the first EARLIER.  While one of
   them ran by itself, libgomp would give the thread one of the program's tasks.
 */
void
await_marked (uint64_t earlier)
{
  const trace::call_scope programs_own;
  const target_tasks::finishing_jobs meanwhile;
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
      await_keeping_events (list);
    }
}

/* With over 64 ready tasks for each thread, libgomp defers no more, and so
   makes the creator of a task with "detach" wait for its event.  The program's
   own tasks may need all that room.  */
bool
may_crowd_out_events ()
{
  return host_tasks::may_ever_have_events () && !stock_defers_regions ();
}

bool
follows_job (void **depend)
{
  return has_jobs () && own.graph->holds_up (decode_dependences (depend));
}

bool
can_have_tasks (const stock_calls &runtime)
{
  return runtime.GOMP_task == stock ().GOMP_task && runtime.omp_get_level () > 0
         && !runtime.omp_in_final ();
}

constexpr size_t most_beside_events = 32;

/* In a program with events, this leaves the program's own tasks half of the
   room in libgomp.  Those behind a host task may become ready together, but
   stock does not wait for that either.  */
bool
has_room (obstacle ahead)
{
  return !target_tasks::are_crowded (most_pending_jobs)
         && !(host_tasks::may_ever_have_events ()
              && target_tasks::are_crowded (most_beside_events,
                                            ahead != obstacle::none));
}

} // namespace

bool
can_defer (void **depend, obstacle ahead, bool is_region)
{
  /* libgomp corrupts its queues if it releases a task with a priority while a
     thread waits for dependences.  Our tasks would bring that about.  */
  if (stock ().omp_get_max_task_priority () > 0)
    return false;

  /* The wait that has ended a directive's dependences may have been another
     explicit task's.  */
  if (may_crowd_out_events ()
      && (is_region || ahead == obstacle::none
          || !stock ().omp_in_explicit_task ()))
    return false;

  /* libgomp leaks a target task that is cancelled after its start, so we make
     none that stock would not.  Nothing would wait for a job whose ordinary
     task is cancelled.  And defer must not wait in libgomp beside an event.  */
  if (stock ().omp_get_cancellation ()
      && (!stock_defers_regions () || !target_tasks::are_available ()
          || (depend && host_tasks::have_events ())))
    return false;

  /* This wait only has libgomp free the finished tasks.  */
  if (!has_room (ahead) && !host_tasks::exist () && !has_jobs ())
    {
      target_tasks::note_full_wait ();
      stock ().GOMP_taskwait ();
    }
  return has_room (ahead);
}

void
defer (std::unique_ptr<job> work, void **depend)
{
  const int device = work->where ().number;
  const bool is_region = work->is_region (),
             is_cancellable = stock ().omp_get_cancellation ();
  const obstacle ahead = host_tasks::ahead_of (depend);
  /* An ordinary task runs too late for an urgent job, whose caller has waited.
   */
  const bool enters_now
      = ahead == obstacle::none
        || (!target_tasks::are_available () && work->is_urgent ()
            && ahead == obstacle::awaited_task);

  host_tasks::note_job (depend);
  own.has_ignored_events |= !host_tasks::may_ever_have_events ();
  std::vector<void *> marked, in_group;
  dependences needs = decode_dependences (depend);
  const bool needs_all = std::ranges::count (needs, all_memory);
  /* libgomp overlooks all memory in the long form of a list.  */
  if (needs_all)
    depend = depend_on_all_memory ();
  if (needs_all && !is_cancellable)
    target_tasks::make_plain_dependence (device);
  own.has_used_dependences |= !needs.empty ();
  void **list
      = is_cancellable ? depend : task_groups::marked (depend, in_group);
  if (ahead != obstacle::none)
    host_tasks::note_task (
        stock (), depend, is_region ? task_kind::region : task_kind::directive);
  task_graph::task &task
      = graph ().prepare (std::move (work), std::move (needs), own.depth);

  if (is_cancellable)
    {
      if (const trace::call_scope programs_own; needs_all)
        target_tasks::await_all_memory ();
      else if (ahead != obstacle::none)
        target_tasks::await_without_skipping (depend);
      else if (depend)
        stock ().GOMP_taskwait_depend (depend);
      return target_tasks::make_unless_cancelled (task, device, depend);
    }
  if (enters_now)
    task_graph::enter (task);
  else if (is_region || ahead != obstacle::pending_task)
    list = (marked
            = with_write (list, mark (own.marks++, ahead == obstacle::event)))
               .data ();
  if (target_tasks::make (task, device, list)
      && ahead >= obstacle::pending_task)
    host_tasks::note_awaited (depend);
}

/* libgomp's wait is safe if the thread has no other tasks, and frees ours.  */
static bool
await_beside_host_tasks (const stock_calls &runtime, void **depend, bool asked)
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
    return has_events
           || (!asked && !target_tasks::are_crowded (most_pending_jobs));
  if (host_tasks::may_lose_event () && ahead != obstacle::event
      && (!asked || (own.has_used_dependences && target_tasks::any_held ())))
    return await_in_task_group (depend), true;
  if (asked || !host_tasks::any_on_all_memory () || names_all_memory (depend)
      || !can_have_tasks (runtime))
    return false;
  const target_tasks::finishing_jobs meanwhile (must_finish_jobs ());
  target_tasks::await_without_skipping (depend);
  return true;
}

bool
await (const stock_calls &runtime, void **depend, bool asked)
{
  return await_beside_host_tasks (runtime, depend, asked)
         || await_if_all_memory (runtime, depend, asked);
}

/* Our tasks may have made libgomp's table grow.  */
bool
await_if_all_memory (const stock_calls &runtime, void **depend, bool asked)
{
  if ((asked && !own.has_used_dependences) || !names_all_memory (depend)
      || !can_have_tasks (runtime))
    return false;
  without_exceptions (host_tasks::await_all_memory);
  return true;
}

bool
must_finish_jobs ()
{
  return has_unstarted_jobs () && !stock_defers_regions ();
}

/* In a full team, libgomp itself waits for the task's dependences and its
   event.  An empty task on all memory leaves it a new table for that wait.  */
void
before_task (const stock_calls &runtime, void **depend, bool is_detached)
{
  if (!own.graph || (!is_detached && is_empty (depend))
      || !can_have_tasks (runtime))
    return;
  without_exceptions ([&] {
    if (follows_job (depend))
      own.behind_jobs->add (depend);
    if (is_detached && !host_tasks::have_events () && target_tasks::any_held ()
        && !stock_defers_regions ()
        && ((own.has_ignored_events
             && target_tasks::are_crowded (most_beside_events, true))
            || target_tasks::is_team_full ()))
      stock ().GOMP_taskwait ();
    if (own.has_used_dependences && names_all_memory (depend)
        && target_tasks::is_team_full ())
      {
        await (runtime, depend, true);
        target_tasks::make_empty (depend_on_all_memory ());
      }
  });
}

bool
has_tasks_behind_jobs ()
{
  return own.behind_jobs && !own.behind_jobs->is_empty ();
}

std::vector<void *>
take_tasks_behind_jobs ()
{
  std::vector<void *> list = own.behind_jobs->as_writes ();
  own.behind_jobs->clear ();
  return list.empty () ? with_write (nullptr, all_memory.address) : list;
}

void
note_full_wait ()
{
  if (own.behind_jobs)
    own.behind_jobs->clear ();
  target_tasks::note_full_wait ();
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
end_task_group_unaided ()
{
  if (has_jobs ())
    own.graph->await ({ all_memory });
  const target_tasks::finishing_jobs meanwhile;
  stock ().GOMP_taskgroup_end ();
}

bool
has_unstarted_jobs ()
{
  return own.graph && own.graph->expects_more ();
}

bool
has_unfinished_jobs ()
{
  return has_unstarted_jobs () || has_jobs ();
}

bool
may_follow_job (void **depend)
{
  return own.has_used_dependences
         && (host_tasks::ahead_of (depend) != obstacle::none
             || follows_job (depend));
}

} // namespace gomp::target::team
