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
      GOMP_CHECK (release_idle_reserves (false));

  std::shared_lock launching (reserves.launching);
  for (reserve *each : needed)
    if (each && GOMP_TRY (reserves.take (*each, reserve_offer ())))
      {
        m_gauge.note_change (SIZE_MAX);
        (void)m_sweeper.start ();
      }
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

/* Gives back ALL the reserves or the unsuitable ones, if no kernel is running.
 */
status
device_memory::release_idle_reserves (bool all)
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
  const status outcome = all ? reserves.give_back_all ()
                             : reserves.give_back_unsuitable (reserve_offer ());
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
  if (held == 0 || size > GOMP_TRY (m_device.free_memory ()) + held + rounding)
    return no_launches;
  if (const std::unique_lock no_callers = m_host_callers.exclude ())
    {
      no_launches.lock ();
      GOMP_CHECK (m_queues.wait ());
      m_gauge.note_change (SIZE_MAX);
      GOMP_CHECK (reserves.give_back_all ());
    }
  return no_launches;
}

} // namespace gomp::plugin
