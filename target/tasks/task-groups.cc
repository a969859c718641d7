#include "target/tasks/task-groups.h"
#include "target/errors.h"
#include "target/tasks/host-tasks.h"
#include "target/tasks/team.h"

#include <unordered_map>

namespace gomp::target::task_groups
{
namespace
{

/* A group that began while the thread had jobs.  */
struct group
{
  group *outer;
  size_t depth;
  /* For each address, whether a task of the group writes it.  */
  std::unordered_map<uintptr_t, bool> accesses{};
};

/* Every task reads this, so it must be cheap to reach.  */
[[gnu::tls_model ("initial-exec")]] constinit thread_local struct
{
  group *innermost;
  size_t depth;
} own{};

group *
current ()
{
  return own.innermost && own.innermost->depth == own.depth ? own.innermost
                                                            : nullptr;
}

/* The list has libgomp's short form, with the writes first.  */
void
await_accesses (const group &ended)
{
  std::vector<void *> list = {
    as_pointer (ended.accesses.size ()),
    as_pointer (std::ranges::count (
        ended.accesses, true, &decltype (ended.accesses)::value_type::second))
  };
  for (bool writes : { true, false })
    for (auto [address, written] : ended.accesses)
      if (written == writes)
        list.push_back (as_pointer (address));
  stock ().GOMP_taskwait_depend (list.data ());
}

} // namespace

void
begin (const stock_calls &runtime)
{
  own.depth++;
  if (team::may_be_ahead () && runtime.GOMP_task == stock ().GOMP_task)
    own.innermost = without_exceptions (
        [] { return new group{ own.innermost, own.depth }; });
  runtime.GOMP_taskgroup_start ();
}

/* libgomp's wait for dependences ignores events, and ends early if the group
   has been cancelled.  */
void
end (const stock_calls &runtime)
{
  const std::unique_ptr<group> ended (current ());
  own.depth--;
  if (ended)
    own.innermost = ended->outer;
  if (ended && !ended->accesses.empty ())
    {
      if (host_tasks::have_events () || runtime.omp_get_cancellation ())
        return team::end_task_group_unaided ();
      without_exceptions ([&] { await_accesses (*ended); });
    }
  runtime.GOMP_taskgroup_end ();
}

void
note_dependences (void **depend)
{
  if (group *within = depend ? current () : nullptr)
    without_exceptions ([=] {
      for (dependence need : decode_dependences (depend))
        within->accesses[need.address] |= need.written;
    });
}

} // namespace gomp::target::task_groups
