/* Copies of boxes.  */

#include "base/backoff.h"
#include "plugin/gcn/device.h"
#include "plugin/gcn/fault.h"
#include "plugin/gcn/transfer.h"
#include "plugin/launch/host-calls.h"

namespace gomp::plugin::gcn
{

namespace
{

/* The engine counts addresses and pitches in words of this size.  */
constexpr size_t word = 4;

/* One side of a box, in the engine's terms.  */
struct placement
{
  hsa_pitched_ptr_t memory;
  hsa_dim3_t offset;
  /* From the base to the end of the box.  */
  size_t span;
};

std::optional<placement>
place (const rect_request &box, const rect_request::side &side)
{
  uint32_t slack = reinterpret_cast<uintptr_t> (side.start) % word;
  if (side.pitch % word != 0 || slack + box.width > side.pitch)
    return std::nullopt;

  size_t slice = box.planes > 1 ? side.pitch * side.rows_per_plane : 0;
  return placement{
    { static_cast<char *> (side.start) - slack, side.pitch, slice },
    { slack, 0, 0 },
    (box.planes - 1) * slice + (box.rows - 1) * side.pitch + slack + box.width
  };
}

} // namespace

result<bool>
copy_rectangle (hsa_device &device, const rect_request &box)
{
  GOMP_CHECK (check_for_fault ());
  /* A transfer has the fences and the engine that a waiting kernel needs.  */
  if (in_host_call ())
    return false;
  std::optional<placement> dst = place (box, box.dst),
                           src = place (box, box.src);
  if (!dst || !src
      || std::max ({ box.width, box.rows, box.planes }) > UINT32_MAX)
    return false;

  std::unique_ptr<pin> pinned;
  if (box.way != direction::across)
    {
      placement &host = box.way == direction::to_host ? *dst : *src;
      if (device.config ().gcn_pin)
        pinned = pin::make (device.hardware (), host.memory.base, host.span);
      if (!pinned)
        return false;
      host.memory.base = pinned->address ();
    }

  hsa_dim3_t range
      = { static_cast<uint32_t> (box.width), static_cast<uint32_t> (box.rows),
          static_cast<uint32_t> (box.planes) };
  auto done = GOMP_TRY (device.signals ().take ());
  status sent = device.engines ().send (dst->memory, dst->offset, src->memory,
                                        src->offset, range, box.way, *done);
  if (!sent.ok ())
    {
      /* It has more limits than it documents, and may have been disabled.  */
      trace ("%s", sent.message ());
      return false;
    }

  GOMP_CHECK (
      poll_until (device.config ().spin, [&] { return done->poll (); }));
  return true;
}

} // namespace gomp::plugin::gcn
