#include "plugin/memory/device-fence.h"

namespace gomp::plugin
{

status
device_fence::mark ()
{
  if (m_passed == never)
    return {};
  std::lock_guard guard (m_lock);
  if (!m_stream)
    m_stream
        = GOMP_TRY (m_queues.native.make_stream (stream_kind::whole_device));
  const ticket now = m_queues.tick ();
  GOMP_CHECK (m_stream->mark (now));
  m_marked = now;
  return {};
}

result<bool>
device_fence::poll ()
{
  if (m_passed < m_marked)
    if (std::unique_lock guard (m_lock, std::try_to_lock); guard)
      m_passed = GOMP_TRY (m_stream->progress ());
  return m_passed >= m_marked;
}

result<bool>
device_fence::await (duration patience)
{
  const ticket awaited = m_marked;
  for (const backoff pace (true); !GOMP_TRY (poll ()) && m_passed < awaited;
       pace.pause ())
    if (pace.quiet () >= patience)
      return false;
  return true;
}

} // namespace gomp::plugin
