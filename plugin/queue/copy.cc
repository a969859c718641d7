#include "plugin/queue/copy.h"

#include "plugin/device/traced-work.h"

#include <cstring>

namespace gomp::plugin
{

/* GCC's testsuite matches these messages.  Managed or pinned memory can be its
   own counterpart, and then needs no copy.  */
static status
check_copy (device &dev, const copy_request &request)
{
  const void *on_device = request.on_device (), *on_host = request.on_host ();

  if (on_device && !on_host)
    return failure ("invalid host address");
  if (on_device && on_host == on_device && !dev.memory.is_foreign (on_device))
    return failure ("invalid host or device address");
  return dev.memory.check (on_device, request.size);
}

/* The driver is quicker to fill pinned memory than to stage a copy itself.  */
static status
download_now (device &dev, const copy_request &request)
{
  staging_pool &staging = dev.queues.staging;
  if (request.size <= staging_pool::largest)
    staging.prepare ();
  void *chunk = staging.take (request.size);
  if (!chunk)
    return dev.native->copy (request);

  status copied = dev.native->copy (
      copy_request{ direction::to_host, chunk, request.src, request.size });
  if (copied.ok ())
    memcpy (request.dst, chunk, request.size);
  staging.give_back (chunk);
  return copied;
}

status
copy_now (device &dev, const copy_request &request, visible_to readers)
{
  if (request.size == 0)
    return {};

  icv_mirror &icvs = dev.images.icvs;
  if (request.way == direction::to_host
      && icvs.is_slot (request.src, request.size))
    return icvs.read (*static_cast<gomp_offload_icvs *> (request.dst));
  if (request.way == direction::to_device
      && icvs.is_slot (request.dst, request.size))
    return icvs.write (*static_cast<const gomp_offload_icvs *> (request.src));

  GOMP_CHECK (check_copy (dev, request));
  GOMP_CHECK (dev.downloads.await (request.on_host (), request.size));
  if (request.dst == request.src
      || GOMP_TRY (dev.copier.copy (*dev.queues.standard, request)))
    return {};
  const trace::timed_scope traced (
      [&] { return make_event (dev.queues.ord, request); });
  if (request.way == direction::to_host)
    return download_now (dev, request);
  GOMP_CHECK (dev.native->copy (request));

  /* Two readers do not follow the standard stream: a running kernel that is
     waiting for this thread, and a non-blocking stream of the program's.  */
  if (readers == visible_to::everyone || in_host_call ()
      || dev.queues.has_borrowed)
    return dev.queues.standard->wait ();
  dev.queues.note_standard_work ();
  return {};
}

result<bool>
copy_box (device &dev, const rect_request &box)
{
  auto check = [&] (const rect_request::side &side, bool on_host) {
    size_t last_row = (box.planes - 1) * side.rows_per_plane + box.rows - 1;
    size_t size = last_row * side.pitch + box.width;
    return on_host ? dev.downloads.await (side.start, size)
                   : dev.memory.check (side.start, size);
  };
  GOMP_CHECK (check (box.dst, box.way == direction::to_host));
  GOMP_CHECK (check (box.src, box.way == direction::to_device));
  const trace::timed_scope traced (
      [&] { return make_event (dev.queues.ord, box); });
  const bool copied = GOMP_TRY (dev.native->copy (box));
  if (copied && box.way != direction::to_host)
    GOMP_CHECK (dev.queues.standard->wait ());
  return copied;
}

status
copy_queued (device &dev, goacc_asyncqueue &queue, const copy_request &request,
             bool source_ready)
{
  if (request.size == 0)
    return {};
  GOMP_CHECK (check_copy (dev, request));
  GOMP_CHECK (dev.downloads.await (request.on_host (), request.size));
  if (request.dst == request.src)
    return {};
  if (request.size >= bulk_copier::smallest)
    {
      progress_engine::expect_delay ();
      if ((queue.kind == stream_kind::user
           && GOMP_TRY (dev.downloads.start (queue, request)))
          || GOMP_TRY (dev.copier.copy (queue, request, dev.downloads.any ())))
        return {};
    }
  return queue.copy (request, source_ready);
}

status
copy_across (device &to, device &from, void *dst, const void *src, size_t size,
             goacc_asyncqueue *queue)
{
  if (size == 0)
    return {};

  goacc_asyncqueue &carrier = queue ? *queue : *to.queues.standard;
  bool carried_by_source = &carrier.owner == &from.queues;
  device &near = carried_by_source ? from : to,
         &far = carried_by_source ? to : from;

  copy_request request = { direction::across, dst, src, size };
  GOMP_CHECK (far.native->bind ());
  GOMP_CHECK (far.memory.check (carried_by_source ? dst : src, size));
  if (&far != &near)
    {
      request.dst_device = to.native.get ();
      request.src_device = from.native.get ();
      bool far_idle = GOMP_TRY (far.queues.standard->poll ());
      GOMP_CHECK (near.native->bind ());
      if (!far_idle)
        GOMP_CHECK (carrier.follow (*far.queues.standard));
    }
  GOMP_CHECK (near.memory.check (carried_by_source ? src : dst, size));

  if (carrier.kind == stream_kind::leased)
    GOMP_CHECK (near.queues.order_after_standard (carrier));
  GOMP_CHECK (carrier.copy (request));
  return queue ? status () : carrier.synchronize ();
}

} // namespace gomp::plugin
