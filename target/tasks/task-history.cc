#include "target/tasks/task-history.h"

#include <algorithm>
#include <utility>

namespace gomp::target
{

/* This bounds the memory of a thread that never waits for all its tasks.  */
static constexpr size_t most_dependences = 1 << 16;

void
task_history::for_each_conflict (dependence need, const auto &visit) const
{
  auto visit_those = [&] (const accesses &earlier, bool written) {
    std::ranges::for_each_n (
        earlier.tasks.begin (),
        written ? std::ssize (earlier.tasks) : earlier.has_writer, visit);
  };
  auto visit_at = [&] (dependence each) {
    if (const auto found = m_accesses.find (each.address);
        found != m_accesses.end ())
      visit_those (found->second, each.written);
  };
  visit_at ({ 0, false });
  if (need.address || !need.written)
    return visit_at (need);
  for (const auto &[address, earlier] : m_accesses)
    visit_those (earlier, true);
}

bool
task_history::awaits_event (number which) const
{
  if (which < m_first_with_event)
    return false;
  if (!m_tasks[which].is_detached || m_tasks[which].follows_event)
    return m_tasks[which].follows_event;
  const auto found = m_fulfilled.find (which);
  return found == m_fulfilled.end () || !*found->second;
}

obstacle
task_history::obstacle_of (number which) const
{
  if (awaits_event (which))
    return obstacle::event;
  return m_tasks[which].is_pending ? obstacle::pending_task
                                   : obstacle::awaited_task;
}

obstacle
task_history::worst_of (std::span<const dependence> needs) const
{
  obstacle worst = obstacle::none;
  for (dependence need : needs)
    for_each_conflict (need, [&] (number earlier) {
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

/* A wait gets a task too, so that the next one need not look behind it.  */
void
task_history::link (std::span<const dependence> needs, task_kind kind)
{
  /* A member of a set has not waited for all that it follows here.  */
  const bool is_in_set = std::ranges::any_of (needs, &dependence::is_in_set);
  if (kind == task_kind::wait
      && (is_in_set || worst_of (needs) == obstacle::none))
    return;
  if (kind == task_kind::region && is_in_set)
    kind = task_kind::directive;
  const number own = m_tasks.size ();
  obstacle ahead = obstacle::none;
  for (dependence need : needs)
    {
      for_each_conflict (need, [&] (number earlier) {
        if (earlier == own)
          return;
        m_predecessors.push_back (earlier);
        ahead = std::max (ahead, obstacle_of (earlier));
      });
      if (need.written && !need.address)
        m_accesses = decltype (m_accesses) ();
      accesses &here = m_accesses[need.address];
      if (need.written)
        here.tasks.clear ();
      here.has_writer |= need.written;
      here.tasks.push_back (own);
    }
  m_tasks.push_back ({ static_cast<number> (m_predecessors.size ()), true,
                       kind == task_kind::detached,
                       kind != task_kind::wait && ahead == obstacle::event });
  if (kind == task_kind::region || kind == task_kind::wait
      || (kind == task_kind::directive && ahead <= obstacle::awaited_task))
    note_awaited (own);
}

void
task_history::add (void **depend, task_kind kind, bool earlier_events,
                   events::flag is_fulfilled)
{
  if (m_size > most_dependences)
    {
      clear ();
      add (depend_on_all_memory (),
           earlier_events ? task_kind::detached : task_kind::host, false);
    }
  if (kind == task_kind::wait && m_size == 0)
    return;
  m_size += entries_of (depend).size ();
  append_dependences (depend, m_logged_needs);
  m_log.push_back ({ static_cast<number> (m_logged_needs.size ()), kind,
                     earlier_events, std::move (is_fulfilled) });
}

/* All so far have been fulfilled.  */
void
task_history::forget_events ()
{
  m_first_with_event = m_tasks.size ();
  m_fulfilled.clear ();
}

obstacle
task_history::ahead_of (void **depend, bool has_events)
{
  if (m_size == 0)
    return obstacle::none;
  for (number start = 0; const logged_task &each : m_log)
    {
      if (!each.earlier_events)
        forget_events ();
      if (each.is_fulfilled)
        m_fulfilled[m_tasks.size ()] = each.is_fulfilled;
      link (std::span (m_logged_needs).subspan (start, each.end - start),
            each.kind);
      start = each.end;
    }
  m_log.clear ();
  m_logged_needs.clear ();
  if (!has_events)
    forget_events ();
  return worst_of (decode_dependences (depend));
}

void
task_history::clear ()
{
  if (!m_tasks.empty ())
    *this = {};
  m_log.clear ();
  m_logged_needs.clear ();
  m_size = 0;
}

} // namespace gomp::target
