/* Keeping launches and the release of reserves apart.  */

#include "plugin/memory/memory.h"

namespace gomp::plugin
{

reserve_set::offer
device_memory::reserve_offer ()
{
  return [this] (size_t held) {
    return std::min (m_device.total_memory () / 32,
                     (m_gauge.free_bytes () + held) / 8);
  };
}

/* Tells whether the WANTED reserve, which waits, may now be taken.  A kernel of
   ours on the standard stream will end.  But a library's may be waiting for the
   caller's, so after a while that makes do with what stock would give it.  */
result<bool>
device_memory::await_other_kernels (const reserve &wanted)
{
  using namespace std::chrono_literals;
  if (!GOMP_TRY (mark_fence ()))
    return !m_waited_in_vain;
  m_waited_in_vain = false;
  for (backoff waited (false);
       !GOMP_TRY (m_fence.await (1ms)) && !wanted.is_taken ();)
    if (!m_queues.standard->running_kernels ().empty ())
      waited.restart ();
    else if (waited.quiet () > m_patience.load ())
      {
        m_patience = m_patience.load () / 2;
        m_waited_in_vain = true;
        return false;
      }
  return true;
}

/* The caller shares the lock for launching.  */
status
device_memory::take_reserve (reserve &wanted)
{
  if (wanted.is_taken ()
      || (wanted.waits && !GOMP_TRY (await_other_kernels (wanted))))
    return {};
  GOMP_CHECK (m_device.reserves.take (wanted, reserve_offer ()));
  m_gauge.note_change (SIZE_MAX);
  if (!wanted.waits)
    (void)m_sweeper.start ();
  return {};
}

status
device_memory::expect_launches ()
{
  reserve *waiting = m_device.waiting_reserve ();
  if (!waiting || on_own_thread ())
    return {};
  const std::shared_lock launching (m_device.reserves.launching);
  return take_reserve (*waiting);
}

/* The driver may need memory for a launch, as for a kernel's local arrays.  The
   second try makes do with stock's heap and stacks.  */
status
device_memory::launch (goacc_asyncqueue &queue, const launch_request &request)
{
  reserve_set &reserves = m_device.reserves;
  const auto needed = request.code.reserves (
      request.size, m_queues.is_on_standard_stream (queue));
  for (reserve *each : needed)
    if (each && reserve_set::note_need (*each, reserve_offer ()))
      GOMP_CHECK (release_idle_reserves (reserve_set::choice::unsuitable));

  std::shared_lock launching (reserves.launching);
  for (reserve *each : needed)
    if (each)
      GOMP_CHECK (take_reserve (*each));
  status launched = queue.launch (request);
  if (!launched.is (cause::out_of_memory))
    return launched;

  launching.unlock ();
  GOMP_CHECK (shrink_to (0));
  const std::unique_lock no_launches = GOMP_TRY (reclaim_reserves (0));
  if (!no_launches)
    launching.lock ();
  return queue.launch (request);
}

/* This does nothing while one of our kernels is running.  */
status
device_memory::release_idle_reserves (reserve_set::choice which)
{
  reserve_set &reserves = m_device.reserves;
  if (reserves.empty ())
    return {};
  const std::unique_lock no_launches (reserves.launching, std::try_to_lock);
  if (!no_launches)
    return {};
  GOMP_CHECK (m_queues.poll ());
  if (!m_queues.running_kernels ().empty ())
    return {};
  const status outcome
      = reserves.give_back (which, reserve_offer (), [this] () -> result<bool> {
          return GOMP_TRY (mark_fence ()) && GOMP_TRY (m_fence.await (moment));
        });
  m_gauge.note_change (SIZE_MAX);
  return outcome;
}

/* If that would leave SIZE bytes free, waits for the running kernels and gives
   back all the reserves.  The result then keeps other threads from taking them
   again.  A reserve may take a little more than its size from the driver.  */
result<std::unique_lock<std::shared_mutex>>
device_memory::reclaim_reserves (size_t size)
{
  reserve_set &reserves = m_device.reserves;
  std::unique_lock no_launches (reserves.launching, std::defer_lock);
  const size_t held = reserves.bytes (), rounding = 8 << 20;
  if (held == 0 || m_host_callers.any ()
      || size > GOMP_TRY (m_device.free_memory ()) + held + rounding)
    return no_launches;
  no_launches.lock ();
  if (const std::unique_lock no_callers = m_host_callers.exclude ())
    {
      GOMP_CHECK (m_queues.wait ());
      m_gauge.note_change (SIZE_MAX);
      GOMP_CHECK (reserves.give_back (reserve_set::choice::all, {},
                                      [] { return true; }));
    }
  return no_launches;
}

} // namespace gomp::plugin
