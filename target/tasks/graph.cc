#include "target/tasks/graph.h"
#include "target/errors.h"

#include <chrono>
#include <thread>

namespace gomp::target
{

struct task_graph::task
{
  task_graph &owner;
  job &work;
  const dependences needs;
  const size_t depth;
  /* Its place in the order of entry, from 1.  */
  uint64_t number = 0;
  size_t predecessors = 0;
  std::vector<task *> successors{};
  void *token = nullptr;
  job::callback done = nullptr;
  bool expects_demand = true, is_launched = false, has_ended = false,
       has_left = false;
};

static constexpr dependence reads_all_memory = { 0, false };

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
task_graph::link (task &added)
{
  added.number = ++m_entered;
  m_spin = added.work.where ().env.settings.spin;
  m_unfinished.resize (std::max (m_unfinished.size (), added.depth + 1));
  m_unfinished[added.depth]++;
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
}

void
task_graph::unlink (task &ended, std::vector<task *> &unblocked)
{
  for (task *next : ended.successors)
    if (--next->predecessors == 0)
      unblocked.push_back (next);
  for (dependence need : ended.needs)
    m_accesses.erase ({ need.address, ended.number });
  m_unfinished[ended.depth]--;
  m_left++;
  ended.has_left = true;
  if (!ended.expects_demand)
    delete &ended;
}

void
task_graph::add (std::unique_ptr<job> work, dependences needs, size_t depth)
{
  task &added = prepare (std::move (work), std::move (needs), depth);
  added.expects_demand = false;
  enter (added);
}

task_graph::task &
task_graph::prepare (std::unique_ptr<job> work, dependences needs, size_t depth)
{
  const device &dev = work->where ();
  if (!needs.empty () && !dev.env.calls.expect_post (dev.env.ord))
    dev.fail (reported_failure ());
  m_prepared++;
  return *new task{ *this, *work.release (), std::move (needs), depth };
}

void
task_graph::enter (task &added)
{
  added.work.announce ();
  std::unique_lock guard (added.owner.m_lock);
  added.owner.link (added);
  const bool is_ready = added.is_launched = added.predecessors == 0;
  guard.unlock ();
  if (is_ready)
    added.work.launch (&added, finish);
}

void
task_graph::demand (task &wanted, void *token, job::callback done)
{
  std::unique_lock guard (wanted.owner.m_lock);
  wanted.expects_demand = false;
  if (wanted.has_ended)
    {
      if (wanted.has_left)
        delete &wanted;
      guard.unlock ();
      return done (token);
    }
  const bool has_entered = wanted.number != 0;
  if (!has_entered)
    wanted.owner.link (wanted);
  wanted.token = token;
  wanted.done = done;
  const bool was_launched = std::exchange (wanted.is_launched, true);
  guard.unlock ();
  if (!has_entered)
    wanted.work.announce ();
  if (!was_launched)
    wanted.work.launch (&wanted, finish);
}

void
task_graph::discard (task &dropped)
{
  dropped.owner.m_prepared--;
  delete &dropped.work;
  delete &dropped;
}

/* The graph may be gone as soon as its lock is released.  */
void
task_graph::finish (void *token)
{
  task &ended = *static_cast<task *> (token);
  task_graph &graph = ended.owner;
  std::vector<task *> unblocked;
  size_t ready = 0;
  {
    std::lock_guard guard (graph.m_lock);
    ended.has_ended = true;
    if (ended.done)
      ended.done (ended.token);
    if (ended.predecessors == 0)
      graph.unlink (ended, unblocked);
    for (size_t i = 0; i < unblocked.size (); i++)
      if (task &next = *unblocked[i]; next.has_ended)
        graph.unlink (next, unblocked);
      else if (!std::exchange (next.is_launched, true))
        unblocked[ready++] = &next;
    graph.m_changed.notify_all ();
  }
  for (task *next : std::span (unblocked).first (ready))
    next->work.launch_later (next, finish);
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
      const uint64_t seen = m_left;
      guard.unlock ();
      while (m_left == seen && clock::now () < limit)
        std::this_thread::yield ();
      guard.lock ();
    }
  m_changed.wait (guard, done);
}

bool
task_graph::are_met (const dependences &needs)
{
  return std::ranges::all_of (needs, [this] (dependence need) {
    return conflicts (need).empty () && conflicts (reads_all_memory).empty ();
  });
}

bool
task_graph::holds_up (const dependences &needs)
{
  std::lock_guard guard (m_lock);
  return !are_met (needs);
}

void
task_graph::await (const dependences &needs)
{
  wait ([&] { return are_met (needs); });
}

void
task_graph::await_group (size_t depth)
{
  wait ([&] {
    return std::ranges::all_of (m_unfinished | std::views::drop (depth),
                                std::logical_not ());
  });
}

} // namespace gomp::target
