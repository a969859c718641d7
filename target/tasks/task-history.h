/* The dependences of the tasks that only libgomp can start: the program's own,
   and the jobs that follow those.  libgomp does not say when they end, so
   the answers may name too much.  All are taken for siblings.

   Stock has ended some of these tasks where we have not.  On NVIDIA it waits
   for the dependences of each region, and then runs the region at once.  A
   directive whose dependences are met runs at once too.  */

#ifndef GOMP_TARGET_TASKS_TASK_HISTORY_H
#define GOMP_TARGET_TASKS_TASK_HISTORY_H

#include "target/tasks/dependences.h"
#include "target/tasks/events.h"

#include <map>
#include <unordered_map>

namespace gomp::target
{

/* The worst that a list of dependences may lead to, beside jobs that need
   nothing else.  */
enum class obstacle
{
  none,
  /* Stock has waited for these tasks by now.  */
  awaited_task,
  /* This may itself be waiting for the thread, or for a lock that it holds.  */
  pending_task,
  /* A task with "detach".  The thread may be the one to fulfil its event.  */
  event
};

enum class task_kind : uint8_t
{
  host,
  detached,
  region,
  directive,
  wait
};

/* To add a task only logs it, since most programs never ask.  */
class task_history
{
public:
  /* EARLIER_EVENTS tells whether any is unfulfilled.  DEPEND is not empty.  A
     detached task may have a flag for its own.  */
  void add (void **depend, task_kind, bool earlier_events, events::flag = {});

  obstacle ahead_of (void **depend, bool has_events);
  void clear ();

private:
  using number = uint32_t;
  struct logged_task
  {
    /* Where its part of m_logged_needs ends, and the next one's begins.  */
    number end;
    task_kind kind;
    bool earlier_events;
    events::flag is_fulfilled;
  };
  struct task
  {
    /* Likewise for m_predecessors.  */
    number end;
    bool is_pending, is_detached, follows_event;
  };
  struct accesses
  {
    /* The last writer if HAS_WRITER, and then the readers since.  */
    std::vector<number> tasks;
    bool has_writer = false;
  };

  void for_each_conflict (dependence, const auto &visit) const;
  obstacle obstacle_of (number) const;
  obstacle worst_of (std::span<const dependence>) const;
  void note_awaited (number);
  bool awaits_event (number) const;
  void forget_events ();
  void link (std::span<const dependence>, task_kind);

  std::vector<logged_task> m_log;
  dependences m_logged_needs;
  /* How many dependences have been added.  */
  size_t m_size = 0;

  std::vector<task> m_tasks;
  std::vector<number> m_predecessors;
  /* Address zero is all memory.  */
  std::unordered_map<uintptr_t, accesses> m_accesses;
  std::map<number, events::flag> m_fulfilled;
  /* The events of those before it have been fulfilled.  */
  size_t m_first_with_event = 0;
};

} // namespace gomp::target

#endif
