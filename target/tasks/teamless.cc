#include "target/tasks/teamless.h"
#include "base/stack.h"
#include "base/threads.h"
#include "target/errors.h"
#include "target/stock.h"
#include "target/tasks/scheduling.h"

#include <chrono>
#include <dlfcn.h>
#include <future>
#include <map>
#include <ranges>
#include <thread>
#include <unistd.h>

namespace gomp::target::teamless
{
namespace
{

class task_graph;

struct task
{
  task_graph &owner;
  job &work;
  dependences needs;
  /* Its place in the order of creation, and how many groups enclose it.  */
  uint64_t number;
  size_t depth;
  size_t predecessors = 0;
  std::vector<task *> successors{};
};

class task_graph
{
public:
  void add (std::unique_ptr<job>, dependences, size_t depth);
  void await (const dependences &);

  /* Waits for the tasks that lie within at least DEPTH groups.  */
  void await_group (size_t depth);

  /* The thread has returned from the functions that made the tasks.  */
  std::atomic<bool> frames_gone = false;

private:
  struct access
  {
    task *by;
    bool written;
  };
  using access_map = std::map<std::pair<uintptr_t, uint64_t>, access>;
  using access_range = std::ranges::subrange<access_map::iterator>;

  access_range accesses_of (uintptr_t address);
  access_range conflicts (dependence);
  void wait (const auto &done);
  static void finish (void *token);

  std::mutex m_lock;
  std::condition_variable m_changed;
  /* For each address, the last writer and then the readers since, as far as
     they are unfinished.  A writer replaces all that it must follow.  */
  access_map m_accesses;
  /* The number of unfinished tasks at each depth.  */
  std::vector<size_t> m_unfinished;
  uint64_t m_created = 0;
  std::atomic<uint64_t> m_finished = 0;
  bool m_spin = false;
};

constexpr dependence reads_all_memory = { 0, false };

task_graph::access_range
task_graph::accesses_of (uintptr_t address)
{
  return { m_accesses.lower_bound ({ address, 0 }),
           m_accesses.upper_bound ({ address, UINT64_MAX }) };
}

/* The accesses that NEED must follow, apart from a write of all memory.  */
task_graph::access_range
task_graph::conflicts (dependence need)
{
  if (need.written)
    return need.address ? accesses_of (need.address) : m_accesses;
  const access_range all = accesses_of (need.address);
  const bool has_writer = !all.empty () && all.front ().second.written;
  return { all.begin (), std::next (all.begin (), has_writer) };
}

void
task_graph::wait (const auto &done)
{
  using clock = std::chrono::steady_clock;
  std::unique_lock guard (m_lock);
  if (done ())
    return;

  /* Waking a thread takes as long as a short kernel.  */
  const auto limit = clock::now () + std::chrono::milliseconds (2);
  while (m_spin && !done () && clock::now () < limit)
    {
      const uint64_t seen = m_finished;
      guard.unlock ();
      while (m_finished == seen && clock::now () < limit)
        std::this_thread::yield ();
      guard.lock ();
    }
  m_changed.wait (guard, done);
}

void
task_graph::await (const dependences &needs)
{
  auto is_met = [this] (dependence need) {
    return conflicts (need).empty () && conflicts (reads_all_memory).empty ();
  };
  wait ([&] { return std::ranges::all_of (needs, is_met); });
}

void
task_graph::await_group (size_t depth)
{
  wait ([&] {
    return std::ranges::all_of (m_unfinished | std::views::drop (depth),
                                std::logical_not ());
  });
}

void
task_graph::add (std::unique_ptr<job> work, dependences needs, size_t depth)
{
  const device &dev = work->where ();
  if (!needs.empty () && !dev.env.calls.expect_post (dev.env.ord))
    dev.fail (reported_failure ());
  m_spin = dev.env.settings.spin;
  /* A thread's own variables may lie above its frames, and outlast those.  */
  range frames = callers_frames ();
  if (static constinit thread_local char marker;
      frames.contains (range::of (as_address (&marker), 1)))
    frames.end = as_address (&marker);
  work->watch_frames (frames, frames_gone);
  task &added = *new task{ *this, *work.release (), std::move (needs),
                           ++m_created, depth };

  std::unique_lock guard (m_lock);
  m_unfinished.resize (std::max (m_unfinished.size (), depth + 1));
  m_unfinished[depth]++;
  for (dependence need : added.needs)
    {
      for (dependence each : { need, reads_all_memory })
        for (auto &[key, earlier] : conflicts (each))
          if (earlier.by != &added)
            {
              earlier.by->successors.push_back (&added);
              added.predecessors++;
            }
      if (const access_range replaced = conflicts (need); need.written)
        m_accesses.erase (replaced.begin (), replaced.end ());
      m_accesses.insert (
          { { need.address, added.number }, { &added, need.written } });
    }
  const bool ready = added.predecessors == 0;
  guard.unlock ();
  if (ready)
    added.work.launch (&added, finish);
}

/* The graph may be gone as soon as its lock is released.  */
void
task_graph::finish (void *token)
{
  const std::unique_ptr<task> done (static_cast<task *> (token));
  task_graph &graph = done->owner;
  std::vector<task *> ready;
  {
    std::lock_guard guard (graph.m_lock);
    for (task *next : done->successors)
      if (--next->predecessors == 0)
        ready.push_back (next);
    for (dependence need : done->needs)
      graph.m_accesses.erase ({ need.address, done->number });
    graph.m_unfinished[done->depth]--;
    graph.m_finished++;
    graph.m_changed.notify_all ();
  }
  for (task *next : ready)
    next->work.launch_later (next, finish);
}

/* Every barrier and task reads this, so it must be cheap to reach.  */
[[gnu::tls_model ("initial-exec")]] constinit thread_local struct
{
  task_graph *graph;
  size_t depth;
  bool defers_nothing;
} own{};

/* An exit from a function that a kernel has called cannot wait, since the work
   may be in line behind that kernel.  */
void
end_thread (void *)
{
  own.defers_nothing = true;
  task_graph *graph = std::exchange (own.graph, nullptr);
  if (!graph)
    return;
  graph->frames_gone = true;
  if (!jobs_can_end () || reverse_calls_in_progress > 0)
    return;
  graph->await_group (0);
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
    dladdr (&reads_all_memory, &unused);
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
  own.graph = new task_graph;
  static thread_local const wait_at_thread_end waiter;
  return true;
}

void
defer (std::unique_ptr<job> work, void **depend)
{
  own.graph->add (std::move (work), decode_dependences (depend), own.depth);
}

void
await (void **depend)
{
  if (depend)
    notify<&observer::wait> ();
  if (depend && may_have_tasks ())
    without_exceptions (
        [&] { own.graph->await (decode_dependences (depend)); });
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
