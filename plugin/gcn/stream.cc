#include "plugin/gcn/stream.h"

#include "base/backoff.h"
#include "plugin/gcn/device.h"
#include "plugin/gcn/fault.h"
#include "plugin/gcn/transfer.h"

namespace gomp::plugin::gcn
{

namespace
{

/* Waits for the present contents of another list.  That has a progress thread,
   or a thread that waits for it.  */
class stream_wait final : public operation
{
public:
  explicit stream_wait (std::shared_ptr<pending_work> first)
      : m_first (std::move (first)), m_count (m_first->pushed ())
  {
  }

  result<headway>
  step () override
  {
    if (m_first->finished () >= m_count)
      return headway::finished;
    GOMP_CHECK (m_first->health ());
    return headway::none;
  }

private:
  const std::shared_ptr<pending_work> m_first;
  const uint64_t m_count;
};

} // namespace

hsa_stream::hsa_stream (hsa_device &device, stream_kind kind)
    : m_device (device), m_kind (kind),
      m_pending (std::make_shared<pending_work> (device.config ().gcn_chain))
{
}

/* An entry may hold a copy of 64 KiB of data, so the caller waits while the
   list is long, as it would for a driver's queue.  */
status
hsa_stream::submit (std::unique_ptr<operation> work)
{
  constexpr uint64_t longest = 512;
  if (const uint64_t all = m_pending->pushed ();
      all >= m_pending->finished () + longest)
    GOMP_CHECK (await (all - longest / 2));
  m_pending->push (std::move (work));
  GOMP_CHECK (m_pending->advance ());
  if (m_kind == stream_kind::user && !m_pending->empty ())
    return m_device.unattended_work ().attend (m_pending);
  return {};
}

/* A kernel can fault before we return.  It has been launched all the same, and
   must count as such for the report to name it, so the list keeps that
   failure for the next wait.  */
status
hsa_stream::launch (const launch_request &request)
{
  GOMP_CHECK (m_pending->health ());
  GOMP_CHECK (check_for_fault ());
  const status outcome
      = submit (std::make_unique<dispatch> (m_device, request));
  m_last_writer = m_pending->pushed ();
  return outcome.is (cause::device_lost) ? status () : outcome;
}

/* With XNACK an earlier kernel may write any host memory.  Only the program
   waits for a user's stream, so a copy there that cannot be left for later
   keeps its caller waiting, as any copy to pageable memory does under CUDA.  */
status
hsa_stream::copy (const copy_request &request)
{
  auto work = GOMP_TRY (transfer::make (m_device, request));
  if (GOMP_TRY (work->defer ()))
    {
      if (m_device.machine ().retries_faults)
        GOMP_CHECK (await (m_last_writer));
      work->take_snapshot ();
    }
  else if (m_kind == stream_kind::user && GOMP_TRY (work->is_fleeting ()))
    {
      GOMP_CHECK (submit (std::move (work)));
      return drain ();
    }
  return submit (std::move (work));
}

status
hsa_stream::follow (stream &first)
{
  GOMP_CHECK (submit (std::make_unique<stream_wait> (
      static_cast<hsa_stream &> (first).m_pending)));
  m_last_writer = m_pending->pushed ();
  return {};
}

status
hsa_stream::mark (ticket point)
{
  m_pending->mark (point);
  return {};
}

result<ticket>
hsa_stream::progress ()
{
  GOMP_CHECK (m_pending->advance ());
  return m_pending->reached ();
}

result<bool>
hsa_stream::idle ()
{
  GOMP_CHECK (m_pending->advance ());
  return m_pending->empty ();
}

status
hsa_stream::drain ()
{
  return await (m_pending->pushed ());
}

/* Waits until COUNT operations have finished.  */
status
hsa_stream::await (uint64_t count)
{
  for (backoff pace (m_device.config ().spin);;)
    {
      bool moved = GOMP_TRY (m_pending->advance ());
      if (m_pending->finished () >= count)
        return {};
      if (moved)
        pace.restart ();
      pace.pause ();
    }
}

result<bool>
hsa_stream::serve ()
{
  bool moved = GOMP_TRY (m_pending->advance ());
  return GOMP_TRY (m_pending->serve ()) || moved;
}

} // namespace gomp::plugin::gcn
