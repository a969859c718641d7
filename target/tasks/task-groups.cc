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
  if (team::may_be_ahead () && runtime.GOMP_task == stock ().GOMP_task)
    own.innermost = without_exceptions (
        [] { return new group{ own.innermost, own.depth, own.marks }; });
  runtime.GOMP_taskgroup_start ();
}

/* libgomp's wait for dependences can lose an event, and ends early if the group
   has been cancelled.  */
void
end (const stock_calls &runtime)
{
  const std::unique_ptr<group> ended (current ());
  own.depth--;
  if (!ended)
    return runtime.GOMP_taskgroup_end ();
  own.innermost = ended->outer;
  const uint64_t last = own.marks;
  if (last > ended->earlier_marks
      && (host_tasks::may_lose_event () || runtime.omp_get_cancellation ()))
    return team::end_task_group_unaided ();
  for (uint64_t each = ended->earlier_marks; each < last; each++)
    {
      void *list[] = { as_pointer (1), nullptr, as_pointer (mark (each)) };
      runtime.GOMP_taskwait_depend (list);
    }
  runtime.GOMP_taskgroup_end ();
}

void **
marked (void **depend, std::vector<void *> &storage)
{
  if (is_empty (depend) || !current ())
    return depend;
  storage = without_exceptions (
      [=] { return with_write (depend, mark (own.marks++)); });
  return storage.data ();
}

} // namespace gomp::target::task_groups
