/* Copies, with the timing that "API synchronization behavior" in the Driver
   API manual allows for each kind of memory.  */

#include "emulator/nvptx/driver/state.h"

#include <algorithm>
#include <cstring>

namespace emulator::nvptx
{

namespace
{

/* One end of a copy.  */
struct copy_end
{
  char *start;
  /* The context whose device it is on, or null for the host.  */
  const context *place;
  size_t pitch = 0, plane_pitch = 0;
};

struct box
{
  size_t width, rows = 1, planes = 1;
};

enum class waiting
{
  synchronous,
  asynchronous
};

} // namespace

static copy_end
on_host (const void *address)
{
  return { static_cast<char *> (const_cast<void *> (address)), nullptr };
}

static copy_end
on_device (CUdeviceptr address, const context *place)
{
  return { pointer (address), place };
}

/* The allocation that holds all of a box of SIZE at END, or null.  */
static const allocation *
holder (const copy_end &end, box size)
{
  return find_allocation (end.start, (size.planes - 1) * end.plane_pitch
                                         + (size.rows - 1) * end.pitch
                                         + size.width);
}

static bool
valid (const copy_end &end, box size)
{
  const allocation *block = holder (end, size);
  if (!end.place)
    return end.start && host_view (end.start) == end.start
           && (!block || block->kind == memory_kind::pinned
               || block->kind == memory_kind::managed);
  return block
         && (block->kind == memory_kind::pinned
             || block->owner->device == end.place->device);
}

/* The end at ADDRESS, which is on the device that holds it, or on the host.  */
static copy_end
anywhere (CUdeviceptr address)
{
  const allocation *block = find_allocation (pointer (address), 1);
  return on_device (address, block && block->kind != memory_kind::pinned
                                 ? block->owner
                                 : nullptr);
}

static void
move_box (const copy_end &dst, const copy_end &src, box size)
{
  for (size_t z = 0; z < size.planes; z++)
    for (size_t y = 0; y < size.rows; y++)
      memmove (host_view (dst.start) + z * dst.plane_pitch + y * dst.pitch,
               host_view (src.start) + z * src.plane_pitch + y * src.pitch,
               size.width);
}

static void
submit_snapshot (stream &s, copy_end dst, copy_end src, box size, timing when)
{
  std::shared_ptr<char[]> bytes (
      new char[size.width * size.rows * size.planes]);
  copy_end packed{ bytes.get (), nullptr, size.width, size.width * size.rows };
  move_box (packed, src, size);
  submit (
      s, [dst, packed, size, bytes] { move_box (dst, packed, size); }, when);
}

static CUresult
transfer (call &this_call, copy_end dst, copy_end src, box size, CUstream on,
          waiting mode)
{
  stream *s = stream_for_work (this_call, on);
  REFUSE_IF (!s, invalid_handle);
  if (!size.width || !size.rows || !size.planes)
    return CUDA_SUCCESS;
  REFUSE_IF (!valid (dst, size) || !valid (src, size),
             CUDA_ERROR_INVALID_VALUE);

  if (machine ().trace)
    report (format ("GPU %d: copy of %zu bytes from %p to %p", s->owner->device,
                    size.width * size.rows * size.planes, src.start,
                    dst.start));
  bool synchronous = mode == waiting::synchronous;
  timing unawaited = synchronous ? timing::late : timing::prompt;
  auto body = [=] { move_box (dst, src, size); };
  if (dst.place && src.place)
    {
      state ().copies.peer += dst.place->device != src.place->device;
      submit (*s, body, unawaited);
      return CUDA_SUCCESS;
    }

  bool pageable = !holder (dst.place ? src : dst, size);
  (pageable ? state ().copies.pageable : state ().copies.pinned)++;
  if (pageable && dst.place)
    {
      /* The driver has only so much memory to stage uploads in.  */
      constexpr size_t staging_size = 32 << 20;
      CUresult error
          = synchronous || s->pending.size () * size.width >= staging_size
                ? drain (this_call, *s)
                : CUDA_SUCCESS;
      REFUSE_IF (error, error);
      submit_snapshot (*s, dst, src, size, unawaited);
      return CUDA_SUCCESS;
    }

  submit (*s, body);
  return synchronous || pageable ? drain (this_call, *s) : CUDA_SUCCESS;
}

CUresult
cuMemcpy (CUdeviceptr dst, CUdeviceptr src, size_t size)
{
  ENTER (context);
  return transfer (this_call, anywhere (dst), anywhere (src), { size }, nullptr,
                   waiting::synchronous);
}

CUresult
cuMemcpyHtoD_v2 (CUdeviceptr dst, const void *src, size_t size)
{
  ENTER (context);
  return transfer (this_call, on_device (dst, this_call.current), on_host (src),
                   { size }, nullptr, waiting::synchronous);
}

CUresult
cuMemcpyDtoH_v2 (void *dst, CUdeviceptr src, size_t size)
{
  ENTER (context);
  return transfer (this_call, on_host (dst), on_device (src, this_call.current),
                   { size }, nullptr, waiting::synchronous);
}

CUresult
cuMemcpyHtoDAsync_v2 (CUdeviceptr dst, const void *src, size_t size,
                      CUstream on)
{
  ENTER (context);
  return transfer (this_call, on_device (dst, this_call.current), on_host (src),
                   { size }, on, waiting::asynchronous);
}

CUresult
cuMemcpyDtoHAsync_v2 (void *dst, CUdeviceptr src, size_t size, CUstream on)
{
  ENTER (context);
  return transfer (this_call, on_host (dst), on_device (src, this_call.current),
                   { size }, on, waiting::asynchronous);
}

CUresult
cuMemcpyDtoDAsync_v2 (CUdeviceptr dst, CUdeviceptr src, size_t size,
                      CUstream on)
{
  ENTER (context);
  return transfer (this_call, on_device (dst, this_call.current),
                   on_device (src, this_call.current), { size }, on,
                   waiting::asynchronous);
}

CUresult
cuMemcpyPeerAsync (CUdeviceptr dst, CUcontext dst_context, CUdeviceptr src,
                   CUcontext src_context, size_t size, CUstream on)
{
  ENTER (context);
  context *to = find_context (dst_context), *from = find_context (src_context);
  REFUSE_IF (!to || !from || !to->references || !from->references,
             invalid_context);
  return transfer (this_call, on_device (dst, to), on_device (src, from),
                   { size }, on, waiting::asynchronous);
}

CUresult
cuMemcpy3D_v2 (const CUDA_MEMCPY3D *p)
{
  ENTER (context);
  constexpr CUmemorytype unified{ 4 };
  constexpr size_t max_pitch = INT32_MAX;
  bool sound = !p->srcLOD && !p->dstLOD && !p->reserved0 && !p->reserved1;

  auto end = [&] (CUmemorytype type, const void *host, CUdeviceptr device,
                  size_t x, size_t y, size_t z, size_t pitch, size_t height) {
    sound &= (type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_DEVICE
              || type == unified)
             && pitch <= max_pitch && pitch >= x + p->WidthInBytes
             && height >= y + p->Height;
    copy_end e = type == CU_MEMORYTYPE_HOST ? on_host (host)
                 : type == unified          ? anywhere (device)
                                   : on_device (device, this_call.current);
    e.pitch = pitch;
    e.plane_pitch = pitch * height;
    e.start += z * e.plane_pitch + y * pitch + x;
    return e;
  };
  copy_end dst
      = end (p->dstMemoryType, p->dstHost, p->dstDevice, p->dstXInBytes,
             p->dstY, p->dstZ, p->dstPitch, p->dstHeight);
  copy_end src
      = end (p->srcMemoryType, p->srcHost, p->srcDevice, p->srcXInBytes,
             p->srcY, p->srcZ, p->srcPitch, p->srcHeight);
  REFUSE_IF (!sound, CUDA_ERROR_INVALID_VALUE);
  return transfer (this_call, dst, src,
                   { p->WidthInBytes, p->Height, p->Depth }, nullptr,
                   waiting::synchronous);
}

CUresult
cuMemcpy2D_v2 (const CUDA_MEMCPY2D *p)
{
  const auto &[from, to, width, height] = *p;
  const CUDA_MEMCPY3D box{
    from.x,          from.y,        0,          0,        from.type,
    from.host,       from.device,   from.array, nullptr,  from.pitch,
    from.y + height, to.x,          to.y,       0,        0,
    to.type,         to.host,       to.device,  to.array, nullptr,
    to.pitch,        to.y + height, width,      height,   1
  };
  return cuMemcpy3D_v2 (&box);
}

CUresult
cuMemcpy2DUnaligned_v2 (const CUDA_MEMCPY2D *p)
{
  return cuMemcpy2D_v2 (p);
}

CUresult
cuMemsetD8_v2 (CUdeviceptr dst, unsigned char value, size_t size)
{
  ENTER (context);
  REFUSE_IF (!valid (on_device (dst, this_call.current), { size }),
             CUDA_ERROR_INVALID_VALUE);
  submit (
      *this_call.current->default_stream,
      [=] { memset (host_view (pointer (dst)), value, size); }, timing::late);
  return CUDA_SUCCESS;
}

CUresult
cuMemsetD32Async (CUdeviceptr dst, unsigned value, size_t count, CUstream on)
{
  ENTER (context);
  stream *s = stream_for_work (this_call, on);
  REFUSE_IF (!s, invalid_handle);
  REFUSE_IF (dst % sizeof value || count > SIZE_MAX / sizeof value
                 || !valid (on_device (dst, this_call.current),
                            { count * sizeof value }),
             CUDA_ERROR_INVALID_VALUE);
  auto *words = reinterpret_cast<unsigned *> (host_view (pointer (dst)));
  submit (*s, [=] { std::fill_n (words, count, value); });
  return CUDA_SUCCESS;
}

/* The host may be polling that word.  */
CUresult
cuStreamWriteValue32_v2 (CUstream on, CUdeviceptr dst, uint32_t value,
                         unsigned flags)
{
  ENTER (context);
  stream *s = stream_for_work (this_call, on);
  REFUSE_IF (!s, invalid_handle);
  REFUSE_IF (
      flags || dst % sizeof value
          || !valid (on_device (dst, this_call.current), { sizeof value }),
      CUDA_ERROR_INVALID_VALUE);
  auto *word = reinterpret_cast<uint32_t *> (host_view (pointer (dst)));
  submit (*s, [=] { __atomic_store_n (word, value, __ATOMIC_RELEASE); });
  return CUDA_SUCCESS;
}

} // namespace emulator::nvptx
