#include "target/tasks/teamless.h"
#include "base/stack.h"
#include "base/threads.h"
#include "target/device/runtime.h"
#include "target/errors.h"
#include "target/stock.h"
#include "target/tasks/graph.h"

#include <chrono>
#include <dlfcn.h>
#include <future>
#include <unistd.h>

namespace gomp::target::teamless
{
namespace
{

struct thread_tasks : task_graph
{
  /* The thread has returned from the functions that made them.  */
  std::atomic<bool> frames_gone = false;
};

/* Every barrier and task reads this, so it must be cheap to reach.  */
[[gnu::tls_model ("initial-exec")]] constinit thread_local struct
{
  thread_tasks *graph;
  size_t depth;
  bool defers_nothing;
} own{};

/* The main thread's graph, which is never freed.  */
constinit std::atomic<thread_tasks *> main_graph;

/* An exit from a function that a kernel has called cannot wait, since the work
   may be in line behind that kernel.  */
void
end_thread (void *)
{
  own.defers_nothing = true;
  thread_tasks *graph = std::exchange (own.graph, nullptr);
  if (!graph)
    return;
  graph->frames_gone = true;
  if (!jobs_can_end () || reverse_calls_in_progress > 0)
    return;
  graph->await_group (0);
  if (graph != main_graph)
    delete graph;
}

/* The C library destroys this when the thread ends, before the thread's older
   objects, and first thing in exit.  Only the hook serves a thread that is past
   that, or a main thread that calls pthread_exit.  */
struct wait_at_thread_end
{
  wait_at_thread_end ()
  {
    static const thread_exit_hook at_end (end_thread);
    at_end.arm ();
  }
  ~wait_at_thread_end ()
  {
    end_thread (this);
    if (thread_id () == getpid ())
      end_jobs ();
  }
};

/* To make such an object takes the loader's lock.  Its holder may be running a
   constructor that joins this thread, so another thread tries the lock first.
 */
bool
loader_is_free ()
{
  if (thread_id () == getpid ())
    return true;
  const auto done = std::make_shared<std::promise<void>> ();
  const std::future<void> ended = done->get_future ();
  result<thread> probe = start_thread ("gomp-probe", [done] {
    Dl_info unused;
    dladdr (&main_graph, &unused);
    done->set_value ();
  });
  if (!probe.ok ())
    return false;
  probe->detach ();
  return ended.wait_for (std::chrono::seconds (1)) == std::future_status::ready;
}

bool
may_have_tasks ()
{
  return own.graph && stock ().omp_get_level () == 0
         && !stock ().omp_in_explicit_task () && jobs_can_end ();
}

/* Stock on NVIDIA has ended a thread's work before that thread starts a team,
   so the team's tasks seem to depend on it.  An ancestor region may be a part
   of that work, and may start a team too.  */
bool
follows_earlier_work ()
{
  return (own.graph || main_graph) && stock ().omp_get_level () > 0
         && !stock_defers_regions () && running_ancestor_regions == 0;
}

} // namespace

bool
can_defer ()
{
  if (own.defers_nothing || reverse_calls_in_progress > 0
      || stock ().omp_in_explicit_task ())
    return false;
  if (own.graph)
    return true;
  own.defers_nothing = !loader_is_free ();
  if (own.defers_nothing)
    return false;
  own.graph = new thread_tasks;
  if (thread_id () == getpid ())
    main_graph = own.graph;
  static thread_local const wait_at_thread_end waiter;
  return true;
}

void
defer (std::unique_ptr<job> work, void **depend)
{
  /* A thread's own variables may lie above its frames, and outlast those.  */
  range frames = callers_frames ();
  if (static constinit thread_local char marker;
      frames.contains (range::of (as_address (&marker), 1)))
    frames.end = as_address (&marker);
  work->watch_frames (frames, own.graph->frames_gone);
  own.graph->add (std::move (work), decode_dependences (depend), own.depth);
}

void
await (void **depend)
{
  if (!depend)
    return;
  notify<&observer::wait> ();
  auto await_in = [=] (thread_tasks *graph) {
    if (graph && !graph->is_idle () && jobs_can_end ())
      without_exceptions ([=] { graph->await (decode_dependences (depend)); });
  };
  if (may_have_tasks ())
    await_in (own.graph);
  else if (follows_earlier_work ())
    for (thread_tasks *graph : { own.graph, main_graph.load () })
      await_in (graph);
}

void
await_all ()
{
  notify<&observer::wait> ();
  if (may_have_tasks ())
    own.graph->await_group (0);
}

void
begin_group ()
{
  own.depth++;
}

void
end_group ()
{
  notify<&observer::wait> ();
  if (may_have_tasks ())
    own.graph->await_group (own.depth);
  own.depth--;
}

} // namespace gomp::target::teamless
