#include "plugin/nvptx/mailbox.h"

#include "plugin/nvptx/console.h"

#include <new>

namespace gomp::plugin::nvptx
{

static_assert (offsetof (host_call, fn) == 0
                   && offsetof (host_call, device_num) == 40,
               "host_call must have the layout of the device's record");

mailbox::~mailbox ()
{
  if (m_record)
    (void)m_device.release_pinned (m_record);
}

status
mailbox::open (void *pointer, bool takes_replies)
{
  m_takes_replies = takes_replies;
  if (!m_record)
    m_record
        = new (GOMP_TRY (m_device.allocate_pinned (sizeof *m_record))) record{};
  return m_device.copy (copy_request{ direction::to_device, pointer, &m_record,
                                      sizeof (void *) });
}

result<bool>
mailbox::serve (goacc_asyncqueue &service, console &output)
{
  std::atomic_ref fn (m_record->call.fn);
  if (fn.load (std::memory_order_relaxed) == 0
      || m_serving.test_and_set (std::memory_order_acquire))
    return false;

  /* Another thread may have answered it meanwhile.  */
  bool waiting = fn.load (std::memory_order_acquire) != 0;
  if (waiting)
    {
      output.flush ();
      std::span<gomp_offload_reply> room;
      if (m_takes_replies && m_record->call.count > 0)
        room = m_record->replies = {};
      /* After a failure the mailbox stays claimed, so the call is not repeated.
       */
      GOMP_CHECK (serve_host_call (m_record->call, service, room));
      fn.store (0, std::memory_order_release);
    }
  m_serving.clear (std::memory_order_release);
  return waiting;
}

} // namespace gomp::plugin::nvptx
