/* The entry points that allocate, free, fill and copy memory.  */

#include "libgomp-check.h"
#include "plugin/abi/client.h"
#include "plugin/abi/entry.h"
#include "plugin/abi/profiling.h"
#include "plugin/device/traced-work.h"
#include "plugin/queue/copy.h"

using namespace gomp;
using namespace gomp::plugin;

/* Tells the tools of BLOCK, unless it is null, and gives it back.  */
static void *
note_allocation (int ord, void *block, size_t size)
{
  if (block)
    profile_alloc (block, size);
  if (block && trace::on ())
    trace_block (ord, trace::kind::allocation, block, size);
  return block;
}

static bool
note_release (int ord, void *block)
{
  profile_free (block);
  if (trace::on ())
    trace_block (ord, trace::kind::release, block);
  return true;
}

void *
gomp::plugin::allocate_block (int ord, size_t size, bool quiet_if_reset)
{
  if (size == 0)
    return nullptr;
  void *block = nullptr;
  const status outcome = with_device (ord, [&] (device &dev) -> status {
    block = GOMP_TRY (dev.memory.allocate (size));
    return {};
  });
  if (!(quiet_if_reset && outcome.is (cause::driver_gone) && was_reset (ord)))
    succeeded (outcome);
  return note_allocation (ord, block, size);
}

void *
GOMP_OFFLOAD_alloc (int ord, size_t size)
{
  return allocate_block (ord, size, false);
}

bool
GOMP_OFFLOAD_free (int ord, void *block)
{
  auto release = [=] (device &dev) { return dev.memory.free (block); };
  return clean_up (ord, release) && note_release (ord, block);
}

void *
gomp::plugin::allocate_private (int ord, size_t size, goacc_asyncqueue *queue)
{
  auto take
      = [=] (device &dev) { return dev.memory.allocate_private (size, queue); };
  void *block = value_on<void *> (unbound{ ord }, nullptr, take);
  return note_allocation (ord, block, size);
}

bool
gomp::plugin::free_private (int ord, void *block, goacc_asyncqueue *queue)
{
  auto release
      = [=] (device &dev) { return dev.memory.free_private (block, queue); };
  return clean_up (unbound{ ord }, release) && note_release (ord, block);
}

/* libgomp uploads the arguments of every launch with this function, and we
   cannot tell them from data.  To wait for each small upload to land would
   double its cost, so those are only ordered before later work, as the driver's
   are.  */
bool
GOMP_OFFLOAD_host2dev (int ord, void *dst, const void *src, size_t size)
{
  const visible_to readers = client () || size > staging_pool::largest
                                 ? visible_to::everyone
                                 : visible_to::later_work;
  return try_on (ord, [&] (device &dev) {
    return copy_now (dev, { direction::to_device, dst, src, size }, readers);
  });
}

bool
GOMP_OFFLOAD_dev2host (int ord, void *dst, const void *src, size_t size)
{
  return try_on (ord, [&] (device &dev) {
    return copy_now (dev, { direction::to_host, dst, src, size });
  });
}

bool
GOMP_OFFLOAD_dev2dev (int ord, void *dst, const void *src, size_t size)
{
  return try_on (ord, [&] (device &dev) {
    return copy_across (dev, dev, dst, src, size, nullptr);
  });
}

int
GOMP_OFFLOAD_memcpy3d (int dst_ord, int src_ord, size_t width, size_t rows,
                       size_t planes, void *dst, size_t dst_x, size_t dst_y,
                       size_t dst_z, size_t dst_pitch, size_t dst_rows,
                       const void *src, size_t src_x, size_t src_y,
                       size_t src_z, size_t src_pitch, size_t src_rows)
{
  constexpr int done = 1, failed = 0, row_by_row = -1;
  if (width == 0 || rows == 0 || planes == 0)
    return done;
  if ((dst_ord < 0) == (src_ord < 0) && (dst_ord != src_ord || dst_ord < 0))
    return row_by_row;

  /* The base of a Fortran array may lie outside its allocation, so the driver
     is given the first byte of the box.  */
  auto side = [] (const void *base, size_t x, size_t y, size_t z, size_t pitch,
                  size_t plane_rows) {
    uintptr_t start
        = reinterpret_cast<uintptr_t> (base) + (z * plane_rows + y) * pitch + x;
    return rect_request::side{ reinterpret_cast<void *> (start), pitch,
                               plane_rows };
  };
  rect_request request = { src_ord < 0   ? direction::to_device
                           : dst_ord < 0 ? direction::to_host
                                         : direction::across,
                           side (dst, dst_x, dst_y, dst_z, dst_pitch, dst_rows),
                           side (src, src_x, src_y, src_z, src_pitch, src_rows),
                           width,
                           rows,
                           planes };

  return value_on (
      std::max (dst_ord, src_ord), failed, [&] (device &dev) -> result<int> {
        return GOMP_TRY (copy_box (dev, request)) ? done : row_by_row;
      });
}

int
GOMP_OFFLOAD_memcpy2d (int dst_ord, int src_ord, size_t width, size_t rows,
                       void *dst, size_t dst_x, size_t dst_y, size_t dst_pitch,
                       const void *src, size_t src_x, size_t src_y,
                       size_t src_pitch)
{
  return GOMP_OFFLOAD_memcpy3d (dst_ord, src_ord, width, rows, 1, dst, dst_x,
                                dst_y, 0, dst_pitch, rows, src, src_x, src_y, 0,
                                src_pitch, rows);
}

bool
GOMP_OFFLOAD_memset (int ord, void *block, int value, size_t size)
{
  return size == 0 || try_on (ord, [&] (device &dev) {
           GOMP_CHECK (dev.memory.check (block, size));
           GOMP_CHECK (dev.native->fill (block, value, size));
           return dev.queues.standard->wait ();
         });
}

/* This goes straight to the stream, so it is not traced as the program's.  */
bool
GOMP_OFFLOAD_check_copy (int ord, bool is_upload, void *dst, const void *src,
                         size_t size)
{
  const direction way = is_upload ? direction::to_device : direction::to_host;
  return size == 0 || try_on (ord, [&] (device &dev) {
           const queue_set::lease queue = GOMP_TRY (dev.queues.lend ());
           GOMP_CHECK (queue->native->copy ({ way, dst, src, size }));
           return queue->native->drain ();
         });
}

status
gomp::plugin::release_when_safe (
    device &dev, const std::function<status (native_device &)> &release)
{
  if (auto alone = dev.callers.exclude ())
    return release (*dev.native);
  dev.callers.when_none (
      [&dev, release] { succeeded (release (*dev.native)); });
  return {};
}

/* Running out is no error, since the allocator may have a fallback.  */
void *
GOMP_OFFLOAD_managed_alloc (int ord, size_t size)
{
  if (size == 0)
    return nullptr;
  return value_on<void *> (
      ord, nullptr, [size] (device &dev) -> result<void *> {
        result<void *> got = dev.native->allocate_managed (size);
        if (got.is (cause::out_of_memory))
          {
            GOMP_CHECK (dev.memory.trim ());
            got = dev.native->allocate_managed (size);
          }
        return got.is (cause::out_of_memory) ? nullptr : got;
      });
}

bool
GOMP_OFFLOAD_managed_free (int ord, void *block)
{
  return clean_up (ord, [block] (device &dev) {
    return release_when_safe (dev, [block] (native_device &native) {
      return native.release_managed (block);
    });
  });
}

int
GOMP_OFFLOAD_is_accessible_ptr (int ord, const void *address, size_t size)
{
  return value_on (
      ord, gomp_access_none, [&] (device &dev) -> result<gomp_offload_access> {
        if (dev.memory.is_unallocated (address, size))
          return gomp_access_none;
        const bool from_driver = dev.native->foreign_range (address).ok ();
        if ((from_driver || !sharing_memory)
            && !GOMP_TRY (dev.native->can_access (address, size)))
          return gomp_access_none;
        return from_driver ? gomp_access_driver_memory
                           : gomp_access_host_memory;
      });
}
