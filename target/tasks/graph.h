/* The order of one thread's jobs.

   A job enters a graph only when it needs nothing but other jobs, and the end
   of those launches it.  So a wait here needs no help from libgomp, and neither
   runs the program's tasks nor waits for them.

   Threads: any.  The graph's lock is taken before that of libgomp's team.  */

#ifndef GOMP_TARGET_TASKS_GRAPH_H
#define GOMP_TARGET_TASKS_GRAPH_H

#include "target/tasks/dependences.h"
#include "target/tasks/job.h"

#include <condition_variable>
#include <map>
#include <ranges>

namespace gomp::target
{

class task_graph
{
public:
  struct task;

  /* Enters WORK, which lies within DEPTH groups.  */
  void add (std::unique_ptr<job> work, dependences, size_t depth);

  /* Like add, for work that libgomp orders too.  It does not enter yet, and
     lasts until it is given to demand or to discard.  */
  task &prepare (std::unique_ptr<job> work, dependences, size_t depth);
  static void enter (task &);

  /* libgomp has found the dependences met, so this launches the work unless the
     graph has.  That may be earlier than the graph would, since only libgomp
     knows which tasks are siblings.  DONE (TOKEN) is called once the work has
     ended.  If that is later, it is before any wait here sees the end.  */
  static void demand (task &, void *token, job::callback done);

  /* Only for a task that has not entered.  */
  static void discard (task &);

  bool
  is_idle () const
  {
    return m_left == m_entered;
  }

  /* Whether any that has been prepared is yet to enter.  */
  bool
  expects_more () const
  {
    return m_entered < m_prepared;
  }

  /* Whether await would wait.  */
  bool holds_up (const dependences &);
  void await (const dependences &);

  /* Waits for the tasks that lie within at least DEPTH groups.  */
  void await_group (size_t depth);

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
  bool are_met (const dependences &);
  void link (task &);
  void unlink (task &, std::vector<task *> &unblocked);
  void wait (const auto &done);
  static void finish (void *token);

  std::mutex m_lock;
  std::condition_variable m_changed;
  /* For each address, the last writer and then the readers since, as far as
     they are unfinished.  A writer replaces all that it must follow, so a task
     leaves only after its predecessors, even if its work has ended.  */
  access_map m_accesses;
  /* The number of unfinished tasks at each depth.  */
  std::vector<size_t> m_unfinished;
  std::atomic<uint64_t> m_prepared = 0, m_entered = 0, m_left = 0;
  bool m_spin = false;
};

} // namespace gomp::target

#endif
