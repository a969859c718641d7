#include "target/tasks/task-history.h"

#include <algorithm>
#include <utility>

namespace gomp::target
{

/* This bounds the memory of a thread that never waits for all its tasks.  */
static constexpr size_t most_dependences = 1 << 16;

void
task_history::for_each_conflict (const dependences &needs,
                                 const auto &visit) const
{
  auto visit_those = [&] (const accesses &earlier, bool written) {
    std::ranges::for_each_n (
        earlier.tasks.begin (),
        written ? std::ssize (earlier.tasks) : earlier.has_writer, visit);
  };
  auto visit_at = [&] (dependence need) {
    if (const auto found = m_accesses.find (need.address);
        found != m_accesses.end ())
      visit_those (found->second, need.written);
  };
  if (!needs.empty ())
    visit_at ({ 0, false });
  for (dependence need : needs)
    if (need.address || !need.written)
      visit_at (need);
    else
      for (const auto &[address, earlier] : m_accesses)
        visit_those (earlier, true);
}

obstacle
task_history::obstacle_of (number which) const
{
  if (m_tasks[which].leads_to_event && which >= m_first_with_event)
    return obstacle::event;
  return m_tasks[which].is_pending ? obstacle::pending_task
                                   : obstacle::awaited_task;
}

obstacle
task_history::ahead_of (const dependences &needs) const
{
  obstacle worst = obstacle::none;
  for_each_conflict (needs, [&] (number earlier) {
    worst = std::max (worst, obstacle_of (earlier));
  });
  return worst;
}

/* The predecessors of an awaited task have been awaited too.  */
void
task_history::note_awaited (number last)
{
  for (std::vector<number> left = { last }; !left.empty ();)
    {
      const number each = left.back ();
      left.pop_back ();
      if (std::exchange (m_tasks[each].is_pending, false))
        left.insert (left.end (),
                     m_predecessors.begin ()
                         + (each ? m_tasks[each - 1].end : 0),
                     m_predecessors.begin () + m_tasks[each].end);
    }
}

void
task_history::add (const dependences &needs, task_kind kind)
{
  if (m_size > most_dependences)
    {
      const bool has_event = ahead_of ({ all_memory }) == obstacle::event;
      assume_all (has_event ? task_kind::detached : task_kind::host);
    }
  m_size += needs.size ();

  const number own = m_tasks.size ();
  task added = { 0, true, kind == task_kind::detached };
  bool follows_pending = false;
  for_each_conflict (needs, [&] (number earlier) {
    m_predecessors.push_back (earlier);
    follows_pending |= m_tasks[earlier].is_pending;
    added.leads_to_event
        |= kind != task_kind::wait && obstacle_of (earlier) == obstacle::event;
  });
  added.end = m_predecessors.size ();
  m_tasks.push_back (added);
  if (kind == task_kind::region || kind == task_kind::wait
      || (kind == task_kind::directive && !follows_pending))
    note_awaited (own);

  for (dependence need : needs)
    {
      if (need.written && !need.address)
        m_accesses = decltype (m_accesses) ();
      accesses &here = m_accesses[need.address];
      if (need.written)
        here.tasks.clear ();
      here.has_writer |= need.written;
      here.tasks.push_back (own);
    }
}

void
task_history::assume_all (task_kind kind)
{
  *this = {};
  add ({ all_memory }, kind);
}

} // namespace gomp::target
