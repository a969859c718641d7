/* Which OpenMP launches may run together.  */

#ifndef GOMP_PLUGIN_LAUNCH_GATE_H
#define GOMP_PLUGIN_LAUNCH_GATE_H

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

namespace gomp::plugin
{

/* The device's libgomp keeps the number of threads and the number of teams in
   variables that all kernels of an image share.  Kernels that disagree about
   either would skip iterations or hang, so they must not overlap.  */
struct launch_shape
{
  const void *image;
  /* As in the launch's arguments: zero for our choice, -1 for the device's.  */
  int teams_asked;
  unsigned teams;
  unsigned threads;
  size_t scratch_bytes;
  bool has_own_counts = false;
  bool without_teams = false;

  /* Whether the device will store the number of teams that the host expects. It
     may not if the device chooses the number, or if fewer teams are launched
     than were asked for.  */
  bool
  predictable () const
  {
    return teams_asked == 0 || teams_asked == static_cast<int> (teams);
  }

  bool
  may_overlap (const launch_shape &other) const
  {
    return image != other.image || has_own_counts || other.has_own_counts
           || (predictable () && teams_asked == other.teams_asked
               && teams == other.teams && threads == other.threads);
  }

  /* A weaker test, for when the earlier kernel may be waiting for the later.  A
     region with no teams construct does not set the number of teams.  Beside a
     region with teams, its omp_get_num_teams gives their number, as it does
     under GCC's own plugins.  That is better than a deadlock.  */
  bool
  may_overlap_if_stuck (const launch_shape &other) const
  {
    return may_overlap (other)
           || ((without_teams || other.without_teams)
               && threads == other.threads);
  }
};

/* Admits a launch when it may overlap all that are running, and their scratch
   together is within a budget.  A launch never overtakes an earlier one that it
   could delay, so none starves.

   Any thread may enter, but not while it holds libgomp's device lock.  */
class launch_gate
{
public:
  using clock = std::chrono::steady_clock;

  /* A place in line, which is held until the launch has finished.  */
  class pass
  {
  public:
    pass (launch_gate &, const launch_shape &);
    pass (const pass &) = delete;
    ~pass ();

    /* These test and await the launch's turn.  */
    bool admitted ();
    void wait ();

    void
    note_launch ()
    {
      m_launched = clock::now ();
    }

    /* Whether may_overlap_if_stuck has let it meet another launch.  */
    bool
    forced () const
    {
      return m_forced;
    }

  private:
    friend class launch_gate;
    launch_gate &m_gate;
    const launch_shape m_shape;
    bool m_admitted = false;
    std::atomic<clock::time_point> m_launched = clock::time_point::max ();
    std::atomic<bool> m_forced = false;
  };

  /* Without OVERLAP, launches run one at a time.  */
  launch_gate (bool overlap, size_t scratch_budget)
      : m_overlap (overlap), m_budget (scratch_budget)
  {
  }

  bool
  empty ()
  {
    std::lock_guard guard (m_lock);
    return m_line.empty ();
  }

private:
  bool admits (pass &) const;

  const bool m_overlap;
  const size_t m_budget;

  std::mutex m_lock;
  std::condition_variable m_left;
  /* Those running and those waiting, in order of arrival.  */
  std::vector<pass *> m_line;
};

} // namespace gomp::plugin

#endif
