/* The entry points that make tasks or wait for them.  The code in tasks/ must
   know of those.  The caller's runtime does the rest.  */

#include "target/compat/private-runtime.h"
#include "target/errors.h"
#include "target/tasks/detached-tasks.h"
#include "target/tasks/host-tasks.h"
#include "target/tasks/scheduling.h"
#include "target/tasks/target-tasks.h"
#include "target/tasks/task-groups.h"
#include "target/tasks/team.h"
#include "target/tasks/teamless.h"

using namespace gomp;
using namespace gomp::target;

/* Inlined, this sees the entry point's return address.  */
[[gnu::always_inline]] static inline const stock_calls &
next ()
{
  return runtime_of_wait (__builtin_return_address (0));
}

/* Likewise, for a barrier or else a wait for all children.  */
[[gnu::always_inline]] static inline const stock_calls &
next_for_wait (bool is_barrier = true)
{
  const stock_calls &calls = next ();
  begin_full_wait (calls, is_barrier);
  return calls;
}

void
GOMP_task (void (*fn) (void *), void *data, void (*copy) (void *, void *),
           long size, long alignment, bool deferrable, unsigned flags,
           void **depend, int priority, void *detach)
{
  /* Old compilers pass no DEPEND at all.  */
  void **const needs = flags & task_has_dependences ? depend : nullptr;
  const stock_calls &calls = next ();
  teamless::await (needs);
  const bool is_detached = flags & task_is_detached;
  if (deferrable)
    team::before_task (calls, needs, is_detached);
  std::vector<void *> storage;
  depend = deferrable ? task_groups::marked (needs, storage) : needs;
  if (!deferrable && team::await (calls, needs, true))
    flags &= ~task_has_dependences;
  events::flag is_fulfilled;
  if (deferrable || is_detached)
    is_fulfilled = host_tasks::note_task (
        calls, needs, is_detached ? task_kind::detached : task_kind::host);
  if (is_detached)
    make_detached_task (calls, fn, data, copy, size, alignment, deferrable,
                        flags, depend, priority, detach);
  else
    calls.GOMP_task (fn, data, copy, size, alignment, deferrable, flags, depend,
                     priority, detach);
  if (is_fulfilled)
    without_exceptions ([&] {
      events::watch (*static_cast<uintptr_t *> (detach), is_fulfilled);
    });
}

/* Defines NAME, for a loop whose index has that TYPE.  */
#define TASKLOOP(NAME, TYPE)                                                   \
  void NAME (void (*fn) (void *), void *data, void (*copy) (void *, void *),   \
             long size, long alignment, unsigned flags, unsigned long tasks,   \
             int priority, TYPE start, TYPE end, TYPE step)                    \
  {                                                                            \
    const stock_calls &calls = next ();                                        \
    if (flags & taskloop_has_no_group)                                         \
      host_tasks::note_task (calls, nullptr, task_kind::host);                 \
    calls.NAME (fn, data, copy, size, alignment, flags, tasks, priority,       \
                start, end, step);                                             \
  }

TASKLOOP (GOMP_taskloop, long)
TASKLOOP (GOMP_taskloop_ull, unsigned long long)

void
omp_fulfill_event (uintptr_t event)
{
  host_tasks::note_fulfilled_event ();
  events::note_fulfilled (event);
  next ().omp_fulfill_event (event);
}

extern "C" [[gnu::alias ("omp_fulfill_event")]] void
omp_fulfill_event_ (uintptr_t);

void
GOMP_taskwait ()
{
  next_for_wait (false).GOMP_taskwait ();
}

void
GOMP_taskwait_depend (void **depend)
{
  const stock_calls &calls = next ();
  teamless::await (depend);
  if (team::await (calls, depend, true))
    return;
  const target_tasks::finishing_jobs meanwhile (team::must_finish_jobs ());
  calls.GOMP_taskwait_depend (depend);
}

void
GOMP_taskwait_depend_nowait (void **depend)
{
  const stock_calls &calls = next ();
  teamless::await (depend);
  std::vector<void *> storage;
  calls.GOMP_taskwait_depend_nowait (
      task_groups::note_task (calls, depend, storage));
}

void
GOMP_taskgroup_start ()
{
  teamless::begin_group ();
  task_groups::begin (next ());
}

void
GOMP_taskgroup_end ()
{
  const stock_calls &calls = next ();
  teamless::end_group ();
  task_groups::end (calls);
}

void
GOMP_teams_reg (void (*fn) (void *), void *data, unsigned teams,
                unsigned thread_limit, unsigned flags)
{
  teamless::begin_group ();
  next ().GOMP_teams_reg (fn, data, teams, thread_limit, flags);
  teamless::end_group ();
}

/* Defines NAME, which waits for all tasks.  */
#define BARRIER(TYPE, NAME)                                                    \
  TYPE NAME () { return next_for_wait ().NAME (); }

BARRIER (void, GOMP_barrier)
BARRIER (void, GOMP_loop_end)
BARRIER (void, GOMP_sections_end)
BARRIER (bool, GOMP_barrier_cancel)
BARRIER (bool, GOMP_loop_end_cancel)
BARRIER (bool, GOMP_sections_end_cancel)

/* GCC 17 says which KIND of barrier it is.  A program that is linked with us
   may take these from us, and then run on an earlier libgomp.  */

void
GOMP_barrier_ext (int kind)
{
  const stock_calls &calls = next_for_wait ();
  calls.GOMP_barrier_ext ? calls.GOMP_barrier_ext (kind)
                         : calls.GOMP_barrier ();
}

bool
GOMP_barrier_cancel_ext (int kind)
{
  const stock_calls &calls = next_for_wait ();
  return calls.GOMP_barrier_cancel_ext ? calls.GOMP_barrier_cancel_ext (kind)
                                       : calls.GOMP_barrier_cancel ();
}
