/* The dependences of the tasks that only libgomp can start: the program's own,
   and the jobs that follow those.  libgomp does not say when they end, nor
   which are siblings, so the answers may name too much but never too little.

   Stock has ended some of these tasks where we have not.  On NVIDIA it waits
   for the dependences of each region, and then runs the region at once.  A
   directive whose dependences are met runs at once too.  */

#ifndef GOMP_TARGET_TASKS_TASK_HISTORY_H
#define GOMP_TARGET_TASKS_TASK_HISTORY_H

#include "target/tasks/dependences.h"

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

enum class task_kind
{
  host,
  detached,
  region,
  directive,
  wait
};

class task_history
{
public:
  obstacle ahead_of (const dependences &) const;
  void add (const dependences &, task_kind);

  /* Any earlier task may have had any dependence.  */
  void assume_all (task_kind);

  /* No event is left to fulfil.  */
  void
  forget_events ()
  {
    m_first_with_event = m_tasks.size ();
  }

private:
  using number = uint32_t;
  struct task
  {
    /* Where its part of m_predecessors ends, and the next one's begins.  */
    number end;
    bool is_pending, leads_to_event;
  };
  struct accesses
  {
    /* The last writer if HAS_WRITER, and then the readers since.  */
    std::vector<number> tasks;
    bool has_writer = false;
  };

  void for_each_conflict (const dependences &, const auto &visit) const;
  obstacle obstacle_of (number) const;
  void note_awaited (number);

  std::vector<task> m_tasks;
  std::vector<number> m_predecessors;
  /* Address zero is all memory.  */
  std::unordered_map<uintptr_t, accesses> m_accesses;
  size_t m_first_with_event = 0;
  /* How many dependences have been added.  */
  size_t m_size = 0;
};

} // namespace gomp::target

#endif
