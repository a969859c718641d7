#include "target/tasks/task-groups.h"
#include "target/errors.h"
#include "target/tasks/host-tasks.h"
#include "target/tasks/team.h"

namespace gomp::target::task_groups
{
namespace
{

/* A group that began while the thread had jobs.  */
struct group
{
  group *outer;
  size_t depth;
  uint64_t earlier_marks;
  bool follows_unstarted_jobs, is_in_explicit_task;
};

/* Every task reads this, so it must be cheap to reach.  */
[[gnu::tls_model ("initial-exec")]] constinit thread_local struct
{
  group *innermost;
  size_t depth;
  uint64_t marks;
} own{};

group *
current ()
{
  return own.innermost && own.innermost->depth == own.depth ? own.innermost
                                                            : nullptr;
}

/* No program has these addresses, nor has tasks/team.cc.  */
uintptr_t
mark (uint64_t number)
{
  return (uintptr_t{ 1 } << 61) + number;
}

} // namespace

void
begin (const stock_calls &runtime)
{
  own.depth++;
  if (team::has_unfinished_jobs () && runtime.GOMP_task == stock ().GOMP_task)
    own.innermost = without_exceptions ([] {
      return new group{ own.innermost, own.depth, own.marks,
                        team::has_unstarted_jobs (),
                        stock ().omp_in_explicit_task () != 0 };
    });
  runtime.GOMP_taskgroup_start ();
}

/* Beside an event, a wait for dependences is the worse one: it would not run a
   grandchild that is to fulfil the event.  But only it is woken when a job
   behind the event becomes ready.  It ends early if the group has been
   cancelled.  */
static bool
may_wait_for_marks (const group &ended)
{
  return !stock ().omp_get_cancellation ()
         && (!host_tasks::have_events ()
             || (ended.follows_unstarted_jobs && team::has_unstarted_jobs ()
                 && !host_tasks::may_lose_event ()));
}

void
end (const stock_calls &runtime)
{
  const std::unique_ptr<group> ended (current ());
  own.depth--;
  if (!ended)
    return runtime.GOMP_taskgroup_end ();
  own.innermost = ended->outer;
  const uint64_t first = ended->earlier_marks, last = own.marks;
  if (first < last && !may_wait_for_marks (*ended))
    team::end_task_group_unaided ();
  else
    {
      for (uint64_t each = first; each < last && team::has_unfinished_jobs ();
           each++)
        {
          void *list[] = { as_pointer (1), nullptr, as_pointer (mark (each)) };
          runtime.GOMP_taskwait_depend (list);
        }
      runtime.GOMP_taskgroup_end ();
    }
  own.marks = first;
}

void **
marked (void **depend, std::vector<void *> &storage)
{
  const group *within = is_empty (depend) ? nullptr : current ();
  if (!within
      || (!within->is_in_explicit_task && stock ().omp_in_explicit_task ()))
    return depend;
  return without_exceptions ([&] {
    if (!team::may_follow_job (depend))
      return depend;
    storage = with_write (depend, mark (own.marks++));
    return storage.data ();
  });
}

void **
note_task (const stock_calls &runtime, void **depend,
           std::vector<void *> &storage)
{
  team::before_task (runtime, depend, false);
  void **const list = marked (depend, storage);
  host_tasks::note_task (runtime, depend, task_kind::host);
  return list;
}

} // namespace gomp::target::task_groups
