#include "plugin/nvptx/stream.h"

#include "base/inheritance.h"
#include "plugin/nvptx/device.h"
#include "plugin/nvptx/kernel.h"
#include "plugin/nvptx/mailbox.h"

namespace gomp::plugin::nvptx
{

result<std::unique_ptr<stream>>
cuda_stream::make (const context &home, console &output, stream_kind kind)
{
  auto made = std::make_unique<cuda_stream> (home, output);
  made->m_whole_context = kind == stream_kind::whole_device;
  if (kind == stream_kind::user || kind == stream_kind::leased)
    {
      CUstream handle = nullptr;
      GOMP_CHECK (CUDA (cuStreamCreate, &handle,
                        kind == stream_kind::user ? CU_STREAM_DEFAULT
                                                  : CU_STREAM_NON_BLOCKING));
      made->m_handle = made->m_own = handle;
    }
  return made;
}

cuda_stream::~cuda_stream ()
{
  recycle_up_to (never);
  for (CUevent event : m_spare_events)
    driver.cuEventDestroy (event);
  if (m_own)
    driver.cuStreamDestroy (m_own);
}

/* The program may have put work of its own on our stream.  */
status
cuda_stream::borrow (CUstream handle)
{
  if (m_handle == m_own)
    GOMP_CHECK (drain ());
  m_handle = handle;
  return {};
}

status
cuda_stream::launch (const launch_request &request)
{
  auto &code = static_cast<cuda_kernel &> (request.code);
  if (request.service)
    {
      m_mailbox = &code.requests ();
      m_service = request.service;
    }
  return code.launch (request, m_handle);
}

bool
cuda_stream::can_carry (const launch_request &request,
                        const copy_request &download) const
{
  return !m_handle
         && static_cast<const cuda_kernel &> (request.code)
                .can_send (request.size, download);
}

/* The driver puts a fence of the system's scope before the write.  Only the
   standard stream is served: the others run side by side, and share hardware
   queues, in which the write would hold up what follows it.  If the kernel has
   failed already, the wait is what reports it.  */
bool
cuda_stream::signal (carried_word &end)
{
  return !m_handle && later.cuStreamWriteValue32.address
         && later.cuStreamWriteValue32 (nullptr,
                                        device_address (&end.has_arrived), 1, 0)
                == CUDA_SUCCESS;
}

void
cuda_stream::note_arrival (ticket point)
{
  note_idle (std::min (m_marked.load (), point));
}

result<bool>
cuda_stream::serve ()
{
  return m_mailbox->serve (*m_service, m_console);
}

/* The driver reads pageable memory during the call, but it also returns from
   a copy to pageable memory only when that is complete.  */
status
cuda_stream::copy (const copy_request &request)
{
  CUdeviceptr dst = device_address (request.dst),
              src = device_address (request.src);
  if (request.way == direction::to_device)
    return CUDA (cuMemcpyHtoDAsync, dst, request.src, request.size, m_handle);
  /* On any other stream, a later kernel could keep this one from starting.  */
  if (request.after && request.is_staged && !m_handle
      && GOMP_TRY (
          static_cast<const cuda_kernel *> (request.after)->download (request)))
    return {};
  if (request.way == direction::to_host)
    return CUDA (cuMemcpyDtoHAsync, request.dst, src, request.size, m_handle);
  if (!request.dst_device)
    return CUDA (cuMemcpyDtoDAsync, dst, src, request.size, m_handle);

  auto context_of = [] (native_device *owner) {
    return static_cast<cuda_device *> (owner)->home ().handle ();
  };
  return CUDA (cuMemcpyPeerAsync, dst, context_of (request.dst_device), src,
               context_of (request.src_device), request.size, m_handle);
}

status
cuda_stream::call_on_host (void (*function) (void *), void *data)
{
  const starting_driver_threads meanwhile;
  return CUDA (cuLaunchHostFunc, m_handle, function, data);
}

/* The event stays among the spares; the caller holds M_LOCK.  */
result<CUevent>
cuda_stream::spare_event ()
{
  if (m_spare_events.empty ())
    {
      CUevent event = nullptr;
      GOMP_CHECK (CUDA (cuEventCreate, &event, CU_EVENT_DISABLE_TIMING));
      m_spare_events.push_back (event);
    }
  return m_spare_events.back ();
}

/* A wait takes the event as it is at the time, so the event can be recorded
   again straight away.  */
status
cuda_stream::follow (stream &first_stream)
{
  auto &first = static_cast<cuda_stream &> (first_stream);
  std::lock_guard guard (first.m_lock);
  GOMP_CHECK (first.m_context.bind ());
  CUevent event = GOMP_TRY (first.spare_event ());
  GOMP_CHECK (CUDA (cuEventRecord, event, first.m_handle));
  GOMP_CHECK (m_context.bind ());
  return CUDA (cuStreamWaitEvent, m_handle, event, 0);
}

status
cuda_stream::mark (ticket point)
{
  /* The program may do all its waiting through the driver.  */
  const size_t many_markers = m_whole_context ? 32 : 256;

  std::lock_guard guard (m_lock);
  if (m_spare_events.empty () && m_markers.size () >= many_markers)
    GOMP_CHECK (poll_markers ());
  /* A library's kernel may never end, so the last marker moves on instead.  */
  if (m_whole_context && m_markers.size () >= many_markers)
    {
      m_spare_events.push_back (m_markers.back ().event);
      m_markers.pop_back ();
    }

  CUevent event = GOMP_TRY (spare_event ());
  GOMP_CHECK (m_whole_context ? m_context.record (event)
                              : CUDA (cuEventRecord, event, m_handle));
  m_markers.push_back ({ point, event });
  m_spare_events.pop_back ();
  m_marked = point;
  return {};
}

void
cuda_stream::recycle_up_to (ticket point)
{
  for (; !m_markers.empty () && m_markers.front ().point <= point;
       m_markers.pop_front ())
    {
      m_spare_events.push_back (m_markers.front ().event);
      m_reached = m_markers.front ().point;
    }
}

/* Markers are reached in order, so bisect.  */
status
cuda_stream::poll_markers ()
{
  size_t low = 0, high = m_markers.size ();
  while (low < high)
    {
      size_t middle = low + (high - low) / 2;
      if (GOMP_TRY (CUDA_READY (cuEventQuery, m_markers[middle].event)))
        low = middle + 1;
      else
        high = middle;
    }
  if (low == 0)
    return {};
  m_console.flush ();
  recycle_up_to (m_markers[low - 1].point);
  return {};
}

result<ticket>
cuda_stream::progress ()
{
  std::lock_guard guard (m_lock);
  GOMP_CHECK (poll_markers ());
  return m_reached.load ();
}

void
cuda_stream::note_idle (ticket last_marked)
{
  m_console.flush ();
  if (m_reached < last_marked)
    {
      std::lock_guard guard (m_lock);
      recycle_up_to (last_marked);
    }
}

result<bool>
cuda_stream::idle ()
{
  ticket last_marked = m_marked;
  bool done = GOMP_TRY (CUDA_READY (cuStreamQuery, m_handle));
  if (done)
    note_idle (last_marked);
  return done;
}

status
cuda_stream::drain ()
{
  ticket last_marked = m_marked;
  GOMP_CHECK (CUDA (cuStreamSynchronize, m_handle));
  note_idle (last_marked);
  return {};
}

} // namespace gomp::plugin::nvptx
