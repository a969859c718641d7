/* Giving cached blocks back to the driver.  */

#include "base/process.h"
#include "plugin/memory/memory.h"

namespace gomp::plugin
{

using namespace std::chrono_literals;

/* Bounds the host memory that the bookkeeping takes.  */
static constexpr size_t most_cached_blocks = 16384;

/* Tells whether it could.  */
result<bool>
device_memory::mark_fence ()
{
  if (on_own_thread () || !m_device.release_waits ())
    return false;
  std::unique_lock<std::mutex> no_callers;
  if (m_device.fence_waits ())
    no_callers = m_host_callers.exclude ();
  if (m_host_callers.any () || (m_device.fence_waits () && !no_callers))
    return false;
  m_uncovered_bytes = m_stranded_bytes = 0;
  GOMP_CHECK (m_fence.mark ());
  return true;
}

/* Marks the fence if at least so many BYTES need that.  */
status
device_memory::cover_frees (size_t bytes)
{
  if (m_uncovered_bytes + m_stranded_bytes < bytes || in_completion_action ()
      || m_device.fence_waits ())
    return {};
  if (!GOMP_TRY (mark_fence ()) && !on_own_thread ())
    m_stranded_bytes += m_uncovered_bytes.exchange (0);
  return {};
}

/* Whether much would stay in the cache otherwise.  */
bool
device_memory::needs_waiting_free () const
{
  return m_device.fence_waits () || m_stranded_bytes >= negligible;
}

status
device_memory::expect_frees ()
{
  std::unique_lock guard (m_lock);
  m_frees_expected = m_queues.tick ();
  guard.unlock ();
  return cover_frees (0);
}

bool
device_memory::exceeds (size_t max_bytes)
{
  std::lock_guard guard (m_lock);
  return m_cache.cached_bytes () > max_bytes
         || m_cache.cached_blocks () > most_cached_blocks;
}

/* Gives the driver the blocks that CHOOSE takes out of the cache.  Its WAITING
   free is safe whatever the program's own streams still do with them, and
   otherwise the fence tells.  */
status
device_memory::evict (bool waiting, const auto &choose)
{
  const std::vector<period> busy = m_queues.unfinished (scope::ours);
  std::unique_lock guard (m_lock);
  const size_t before = m_cache.cached_bytes ();
  const std::vector<void *> victims
      = choose (unfinished_work{ busy, waiting ? never : m_fence.passed () });
  const size_t bytes = before - m_cache.cached_bytes ();
  m_leaving += victims.size ();
  guard.unlock ();

  status outcome;
  for (void *victim : victims)
    if (status released
        = waiting ? m_device.release (victim) : m_device.release_idle (victim);
        outcome.ok ())
      outcome = released;
  m_gauge.note_change (bytes);
  m_returns += victims.size ();
  m_leaving -= victims.size ();
  return outcome;
}

/* If that is not enough, it first waits for our queues.  */
status
device_memory::evict_oldest (size_t max_bytes, bool waiting)
{
  if (in_completion_action () || !exceeds (max_bytes))
    return {};
  const std::unique_lock no_callers = m_host_callers.exclude ();
  if (!no_callers && m_device.release_waits ())
    return {};

  auto oldest = [&] (unfinished_work work) {
    return m_cache.evict (max_bytes, most_cached_blocks, work);
  };
  GOMP_CHECK (m_queues.poll ());
  GOMP_CHECK (evict (waiting, oldest));
  if (!no_callers || !exceeds (max_bytes))
    return {};
  GOMP_CHECK (m_queues.wait ());
  return evict (waiting, oldest);
}

/* The program's kernels may be waiting for this thread in turn.  So what they
   keep busy for over a second is left to the sweeper.  */
status
device_memory::shrink_to (size_t max_bytes)
{
  if (in_completion_action () || !exceeds (max_bytes))
    return {};
  GOMP_CHECK (cover_frees (1));
  GOMP_CHECK (m_fence.await (moment));
  GOMP_CHECK (evict_oldest (max_bytes, needs_waiting_free ()));
  if (!exceeds (max_bytes) || m_host_callers.any ()
      || m_fence.passed () == m_fence_stuck_at)
    return {};
  if (!GOMP_TRY (m_fence.await (1s)))
    m_fence_stuck_at = m_fence.passed ();
  return evict_oldest (max_bytes, false);
}

status
device_memory::shrink_for_free ()
{
  GOMP_CHECK (on_own_thread () ? shrink_to (limit ())
                               : evict_oldest (limit (), true));
  return cached_bytes () > negligible ? cover_frees (negligible) : status ();
}

status
device_memory::catch_up ()
{
  if (m_sweep_is_due && m_sweep_is_due.exchange (false))
    sweep ();
  if (m_uncovered_bytes + m_stranded_bytes >= negligible
      && cached_bytes () > negligible)
    GOMP_CHECK (cover_frees (negligible));
  return tend_waiting_reserve ();
}

status
device_memory::tidy_up ()
{
  GOMP_CHECK (catch_up ());
  return shrink_to (limit ());
}

status
device_memory::trim ()
{
  GOMP_CHECK (shrink_to (0));
  return release_idle_reserves (reserve_set::choice::all);
}

status
device_memory::make_room ()
{
  GOMP_CHECK (trim ());
  return evict_oldest (0, true);
}

/* Releases the blocks that have been unused since the last sweep or are beyond
   the limit, and the reserves that should go.  Tells whether another sweep is
   needed.  A failure is left for the program's next call to meet.  */
bool
device_memory::sweep ()
{
  if (exiting () || dying () || !m_device.bind ().ok ())
    return false;

  /* The free that waits would hold up other threads behind our kernels.  */
  const bool waits = m_device.release_waits ();
  result<bool> idle = m_queues.poll ();
  if (!idle.ok () || !m_fence.poll ().ok ())
    return false;
  m_sweep_is_due = !*idle && (waits || m_device.reserves.any_for_sweeper ());
  if (waits && !*idle)
    return true;

  const size_t max_bytes = limit ();
  auto unwanted = [&] (unfinished_work work) {
    std::vector<void *> blocks
        = m_cache.evict (max_bytes, most_cached_blocks, work);
    if (!m_chosen_limit)
      std::ranges::copy (m_cache.evict_stale (work), back_inserter (blocks));
    return blocks;
  };
  if (const std::unique_lock no_callers = m_host_callers.exclude ();
      !no_callers)
    return true;
  else if (!evict (needs_waiting_free (), unwanted).ok ())
    return false;
  return release_idle_reserves (reserve_set::choice::unsuitable).ok ()
         && (cached_bytes () > (m_chosen_limit ? max_bytes : negligible)
             || m_device.reserves.any_for_sweeper ());
}

} // namespace gomp::plugin
