/* Keeping launches and the release of reserves apart.  */

#include "plugin/abi/client.h"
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

/* Whether we have no work under way but copies and kernels on the standard
   stream, and some of those.  They will end.  The caller may hold a QUEUE.  */
result<bool>
device_memory::has_finite_work (goacc_asyncqueue *queue)
{
  GOMP_CHECK (m_queues.poll ());
  if (queue)
    GOMP_CHECK (queue->poll (scope::ours));
  return !m_queues.passed_all ()
         && m_queues.running_kernels ().size ()
                <= m_queues.standard->running_kernels ().size ();
}

/* Waits for the fence, in order to take the WANTED reserve for a launch on
   QUEUE, or for an OpenMP launch to come.  If it IS_USED, work on the standard
   stream is awaited where the launch would follow that anyway.  But another
   library's kernel may be waiting for the launch, which after a while makes do
   with what stock would give it.  If it is not used, only our own work is
   awaited.  */
result<bool>
device_memory::await_other_kernels (const reserve &wanted, bool is_used,
                                    goacc_asyncqueue *queue)
{
  using namespace std::chrono_literals;
  const auto patience = 4000ms / (1u << std::min (m_vain_waits.load (), 12u));
  const bool follows_standard
      = is_used && (!queue || queue->kind != stream_kind::user);
  goacc_asyncqueue &standard = *m_queues.standard;
  for (backoff waited (false);
       !GOMP_TRY (m_fence.await (moment)) && !wanted.is_taken ();
       waited.pause ())
    if (!GOMP_TRY (standard.poll ())
        && (follows_standard || !standard.running_kernels ().empty ()))
      waited.restart ();
    else if (!is_used && !GOMP_TRY (has_finite_work (queue)))
      return m_fence.await (moment);
    else if (waited.quiet () > patience)
      {
        m_vain_waits++;
        return false;
      }
  return true;
}

/* Whether the WANTED reserve, which waits, may be taken.  One of our own
   threads cannot look for other kernels.  If no other thread has looked, it has
   just loaded code, which waits as well.  */
result<bool>
device_memory::may_resize (const reserve &wanted, bool is_used,
                           goacc_asyncqueue *queue)
{
  if (on_own_thread ())
    return !m_host_callers.any ()
           && (is_used ? m_vain_waits == 0 : !m_has_looked);
  m_has_looked = true;
  if (!GOMP_TRY (mark_fence ()))
    return false;
  return await_other_kernels (wanted, is_used, queue);
}

/* The caller shares the lock for launching.  */
status
device_memory::take_reserve (reserve &wanted, bool is_used,
                             goacc_asyncqueue *queue)
{
  if (wanted.is_taken ()
      || (wanted.waits && !GOMP_TRY (may_resize (wanted, is_used, queue))))
    return {};
  GOMP_CHECK (m_device.reserves.take (wanted, reserve_offer ()));
  m_gauge.note_change (SIZE_MAX);
  if (!wanted.waits)
    (void)m_sweeper.start ();
  return {};
}

/* No later launch could take it beside a kernel that CALLS_HOST.  */
result<std::shared_lock<std::shared_mutex>>
device_memory::expect_launch (kernel &code, bool calls_host)
{
  std::shared_lock launching (m_device.reserves.launching, std::defer_lock);
  if (reserve *waiting = m_device.waiting_reserve ())
    {
      launching.lock ();
      GOMP_CHECK (m_device.bind ());
      GOMP_CHECK (take_reserve (
          *waiting, calls_host || code.uses_waiting_reserve (), nullptr));
    }
  return launching;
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
    if (each && !each->is_taken ())
      GOMP_CHECK (
          take_reserve (*each, request.code.uses_waiting_reserve (), &queue));
  status launched = queue.launch (request);
  if (!launched.is (cause::out_of_memory))
    return launched;

  launching.unlock ();
  GOMP_CHECK (make_room ());
  const std::unique_lock no_launches = GOMP_TRY (reclaim_reserves (0));
  if (!no_launches)
    launching.lock ();
  return queue.launch (request);
}

/* Whether no work is running, and no job is going to start any.  */
result<bool>
device_memory::is_quiet ()
{
  return !has_jobs () && GOMP_TRY (mark_fence ())
         && GOMP_TRY (m_fence.await (moment));
}

/* After a wait in vain, the next launch should find it taken.  */
status
device_memory::tend_waiting_reserve ()
{
  reserve *waiting = m_device.waiting_reserve ();
  if (waiting && m_vain_waits > 0)
    {
      const std::shared_lock launching (m_device.reserves.launching);
      return m_queues.passed_all () ? take_reserve (*waiting, false, nullptr)
                                    : status ();
    }
  return waiting && waiting->may_go_again () && !has_jobs ()
             ? release_idle_reserves (reserve_set::choice::unsuitable)
             : status ();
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
  const status outcome = reserves.give_back (which, reserve_offer (), [&] {
    return which == reserve_set::choice::all || m_vain_waits == 0 ? is_quiet ()
                                                                  : false;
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
