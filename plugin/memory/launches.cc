/* Keeping launches and the release of reserves apart.  */

#include "plugin/memory/memory.h"

namespace gomp::plugin
{

reserve_set::offer
device_memory::reserve_offer ()
{
  return [this] (size_t held) {
    return std::min (m_device.total_memory () / 32, (room () + held) / 8);
  };
}

/* The driver may need memory for a launch, as for a kernel's local arrays.  The
   second try makes do with stock's heap and stacks.  */
status
device_memory::launch (goacc_asyncqueue &queue, const launch_request &request)
{
  reserve_set &reserves = m_device.reserves;
  std::shared_lock launching (reserves.launching);
  for (reserve *each : request.code.reserves (request.size, queue.kind))
    if (each && GOMP_TRY (reserves.need (*each, reserve_offer ())))
      {
        m_gauge.note_change (SIZE_MAX);
        (void)m_sweeper.start ();
      }
  status launched = queue.launch (request);
  if (!launched.is (cause::out_of_memory))
    return launched;

  launching.unlock ();
  GOMP_CHECK (shrink_to (0));
  const std::unique_lock no_launches = GOMP_TRY (reclaim_reserves ());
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
  if (!no_launches || !GOMP_TRY (m_queues.poll ()))
    return {};
  const status outcome = all ? reserves.give_back_all ()
                             : reserves.give_back_unsuitable (reserve_offer ());
  m_gauge.note_change (SIZE_MAX);
  return outcome;
}

/* Waits for the running kernels, and gives back all the reserves.  The result
   then keeps other threads from taking them again.  */
result<std::unique_lock<std::shared_mutex>>
device_memory::reclaim_reserves ()
{
  reserve_set &reserves = m_device.reserves;
  std::unique_lock no_launches (reserves.launching, std::defer_lock);
  if (const std::unique_lock no_callers = m_host_callers.exclude ();
      no_callers && !reserves.empty ())
    {
      no_launches.lock ();
      GOMP_CHECK (m_queues.wait ());
      m_gauge.note_change (SIZE_MAX);
      GOMP_CHECK (reserves.give_back_all ());
    }
  return no_launches;
}

} // namespace gomp::plugin
