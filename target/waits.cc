/* The entry points at which a thread waits for what it has deferred outside any
   parallel region; see lone-tasks.h.  libgomp then does the rest.  */

#include "target/lone-tasks.h"
#include "target/stock.h"

using namespace gomp::target;

void
GOMP_task (void (*fn) (void *), void *data, void (*copy) (void *, void *),
           long size, long alignment, bool deferrable, unsigned flags,
           void **depend, int priority, void *detach)
{
  /* Old compilers pass no DEPEND at all.  */
  if (flags & task_has_dependences)
    lone::await (depend);
  stock ().GOMP_task (fn, data, copy, size, alignment, deferrable, flags,
                      depend, priority, detach);
}

void
GOMP_taskwait_depend (void **depend)
{
  lone::await (depend);
  stock ().GOMP_taskwait_depend (depend);
}

void
GOMP_taskwait_depend_nowait (void **depend)
{
  lone::await (depend);
  stock ().GOMP_taskwait_depend_nowait (depend);
}

void
GOMP_taskwait ()
{
  lone::await_all ();
  stock ().GOMP_taskwait ();
}

void
GOMP_taskgroup_end ()
{
  lone::await_all ();
  stock ().GOMP_taskgroup_end ();
}

void
GOMP_barrier ()
{
  lone::await_all ();
  stock ().GOMP_barrier ();
}

void
GOMP_loop_end ()
{
  lone::await_all ();
  stock ().GOMP_loop_end ();
}

void
GOMP_sections_end ()
{
  lone::await_all ();
  stock ().GOMP_sections_end ();
}

bool
GOMP_barrier_cancel ()
{
  lone::await_all ();
  return stock ().GOMP_barrier_cancel ();
}

bool
GOMP_loop_end_cancel ()
{
  lone::await_all ();
  return stock ().GOMP_loop_end_cancel ();
}

bool
GOMP_sections_end_cancel ()
{
  lone::await_all ();
  return stock ().GOMP_sections_end_cancel ();
}
