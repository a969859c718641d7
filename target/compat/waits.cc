/* The entry points that make tasks or wait for them.  tasks/teamless.h and
   tasks/team-tasks.h must know of those.  The caller's runtime does the rest.
 */

#include "target/compat/host-runtime.h"
#include "target/tasks/team-tasks.h"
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
  teamless::await_all ();
  team_tasks::note_wait (calls, is_barrier);
  return calls;
}

void
GOMP_task (void (*fn) (void *), void *data, void (*copy) (void *, void *),
           long size, long alignment, bool deferrable, unsigned flags,
           void **depend, int priority, void *detach)
{
  /* Old compilers pass no DEPEND at all.  */
  void **const needs = flags & task_has_dependences ? depend : nullptr;
  if (needs)
    teamless::await (needs);
  const stock_calls &calls = next ();
  team_tasks::note_host_task (calls, needs, flags & task_is_detached);
  calls.GOMP_task (fn, data, copy, size, alignment, deferrable, flags, depend,
                   priority, detach);
}

/* Defines NAME, for a loop whose index has that TYPE.  */
#define TASKLOOP(NAME, TYPE)                                                   \
  void NAME (void (*fn) (void *), void *data, void (*copy) (void *, void *),   \
             long size, long alignment, unsigned flags, unsigned long tasks,   \
             int priority, TYPE start, TYPE end, TYPE step)                    \
  {                                                                            \
    const stock_calls &calls = next ();                                        \
    if (flags & taskloop_has_no_group)                                         \
      team_tasks::note_host_task (calls, nullptr, false);                      \
    calls.NAME (fn, data, copy, size, alignment, flags, tasks, priority,       \
                start, end, step);                                             \
  }

TASKLOOP (GOMP_taskloop, long)
TASKLOOP (GOMP_taskloop_ull, unsigned long long)

void
omp_fulfill_event (uintptr_t event)
{
  team_tasks::note_fulfilled_event ();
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
  teamless::await (depend);
  next ().GOMP_taskwait_depend (depend);
}

void
GOMP_taskwait_depend_nowait (void **depend)
{
  teamless::await (depend);
  team_tasks::note_host_task (next (), depend, false);
  next ().GOMP_taskwait_depend_nowait (depend);
}

void
GOMP_taskgroup_start ()
{
  teamless::begin_group ();
  next ().GOMP_taskgroup_start ();
}

void
GOMP_taskgroup_end ()
{
  teamless::end_group ();
  next ().GOMP_taskgroup_end ();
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
