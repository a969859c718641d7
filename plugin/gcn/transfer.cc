#include "plugin/gcn/transfer.h"

#include "base/stack.h"
#include "plugin/gcn/device.h"
#include "plugin/gcn/dispatch.h"
#include "plugin/gcn/fault.h"
#include "plugin/launch/host-calls.h"

#include <cstring>

namespace gomp::plugin::gcn
{

/* What queued copies will write, on all streams of all devices.  */
static range_set &
queued_downloads ()
{
  static auto *ranges = new range_set;
  return *ranges;
}

static hsa_device &
device_of (native_device *named, hsa_device &otherwise)
{
  return named ? static_cast<hsa_device &> (*named) : otherwise;
}

result<std::unique_ptr<transfer>>
transfer::make (hsa_device &owner, const copy_request &request)
{
  GOMP_CHECK (fence_for_host_call ());
  return std::unique_ptr<transfer> (new transfer (owner, request));
}

transfer::transfer (hsa_device &owner, const copy_request &request)
    : m_device (owner), m_receiver (device_of (request.dst_device, owner)),
      m_sender (device_of (request.src_device, owner)),
      m_dst{ static_cast<char *> (request.dst),
             request.way == direction::to_host ? nullptr
                                               : &m_receiver.hardware () },
      m_src{ static_cast<char *> (const_cast<void *> (request.src)),
             request.way == direction::to_device ? nullptr
                                                 : &m_sender.hardware () },
      m_size (request.size), m_mid_kernel (in_host_call ())
{
}

/* After a fault the engine may still be at work, so it keeps its memory.  */
transfer::~transfer ()
{
  if (m_done && m_done->busy ())
    std::ignore = m_pin.release ();
  else if (m_chunk)
    m_device.staging ().give_back (m_chunk);
}

/* A range that is merely locked does not count.  It has another address on the
   GPU, and may be unlocked at any time.  */
status
transfer::classify_host_end ()
{
  if (m_host_end_open)
    return {};
  const char *address = m_src.owner ? m_dst.address : m_src.address;
  allocation found = GOMP_TRY (look_up (address));
  m_host_end_open
      = found.info.type == HSA_EXT_POINTER_TYPE_HSA
        && found.open_to (m_device.hardware ().agent, address, m_size);
  return {};
}

result<bool>
transfer::defer ()
{
  if (!m_dst.owner)
    m_will_write.emplace (queued_downloads (), m_dst.address, m_size);
  if (m_src.owner || m_size > staging_pool::largest)
    return false;

  GOMP_CHECK (classify_host_end ());
  return m_host_end_open == false
         && !queued_downloads ().overlaps (m_src.address, m_size);
}

void
transfer::take_snapshot ()
{
  m_snapshot.assign (m_src.address, m_src.address + m_size);
  m_src.address = m_snapshot.data ();
}

result<bool>
transfer::is_fleeting ()
{
  constexpr size_t largest_scalar = 16;
  if (m_src.owner && m_dst.owner)
    return false;
  const char *host = m_src.owner ? m_dst.address : m_src.address;
  if (callers_frames ().contains (range::of (as_address (host), m_size)))
    return true;
  if (m_dst.owner || m_size > largest_scalar)
    return false;
  GOMP_CHECK (classify_host_end ());
  return m_host_end_open == false;
}

/* The runtime may choose either GPU's engine, and asks that both can reach both
   ends.  */
result<bool>
transfer::mutually_reachable () const
{
  const topology &machine = m_device.machine ();
  return m_device.config ().gcn_peer
         && GOMP_TRY (
             make_reachable (machine, *m_src.owner, m_dst.address, m_size))
         && GOMP_TRY (
             make_reachable (machine, *m_dst.owner, m_src.address, m_size));
}

result<transfer::route>
transfer::choose_route ()
{
  if (m_src.owner && m_dst.owner)
    {
      if (m_src.owner == m_dst.owner || GOMP_TRY (mutually_reachable ()))
        return route::direct;
      trace ("staging a copy of %zu bytes between two GPUs", m_size);
      return route::staged;
    }

  GOMP_CHECK (classify_host_end ());
  if (m_host_end_open == true)
    return route::direct;

  const settings &config = m_device.config ();
  end &host = m_src.owner ? m_dst : m_src;
  if (config.gcn_pin && (m_size > staging_pool::largest || !config.staging))
    m_pin = pin::make (m_device.hardware (), host.address, m_size);
  if (!m_pin)
    return route::staged;
  host.address = m_pin->address ();
  return route::direct;
}

/* ROCr uses the engines of the GPU that is read, if there is one.  */
status
transfer::send (end to, end from, size_t size)
{
  return (from.owner ? m_sender : m_receiver)
      .engines ()
      .send ({ to, from, size, m_after.done.get (), m_behind_kernel,
               m_mid_kernel },
             *m_done);
}

/* A program may exchange data with a kernel that is running.  That works under
   GCC's plugin, whose copies go through the cache.  The engines lie outside it,
   so their copies need fences.  A call to the host has its own.  */
status
transfer::fence (hsa_device &device) const
{
  return m_mid_kernel ? status () : device.queues ().fence_running_kernels ();
}

/* Fills the chunk or empties it, whichever is due.  */
result<headway>
transfer::step_staged ()
{
  size_t chunk_size = std::min (m_size, staging_pool::largest);
  if (!m_chunk)
    m_chunk = static_cast<char *> (m_device.staging ().take (chunk_size));
  if (!m_chunk)
    return headway::none;

  auto move = [this] (end to, end from, size_t size) {
    if (to.owner || from.owner)
      return send (to, from, size);
    memcpy (to.address, from.address, size);
    return status ();
  };
  end chunk = { m_chunk, nullptr };
  if (m_staged == 0)
    {
      m_staged = std::min (chunk_size, m_size - m_sent);
      GOMP_CHECK (
          move (chunk, { m_src.address + m_sent, m_src.owner }, m_staged));
    }
  else
    {
      GOMP_CHECK (
          move ({ m_dst.address + m_sent, m_dst.owner }, chunk, m_staged));
      m_sent += std::exchange (m_staged, 0);
    }
  return headway::some;
}

/* Only a copy that takes one call of the runtime can be chained, and only if
   its host end needs no pin and can be read now.  Behind a kernel, it must be a
   small download; copy-engines.h says why.  Beside another stream's kernel it
   needs the host for a fence.  */
result<bool>
transfer::start_after (const chain_link &after)
{
  const bool download = !m_dst.owner, small = m_size <= staging_pool::largest;
  const bool behind_kernel = after.kernel && after.kernel->busy ();
  if (m_size == 0 || &m_sender != &m_receiver
      || (behind_kernel ? !(download && small) : m_device.queues ().in_use ())
      || (after.staged_download && !download))
    return false;

  if (!m_src.owner || !m_dst.owner)
    GOMP_CHECK (classify_host_end ());
  const bool staged = m_host_end_open == false;
  if (staged
      && !(small && m_device.config ().staging
           && (download || !m_snapshot.empty ())))
    return false;

  copy_engines::reservation engine = after.download_engine;
  if (!behind_kernel)
    engine = nullptr;
  else if (!engine)
    engine = m_device.engines ().reserve ();
  if (behind_kernel && !engine)
    return false;
  if (staged)
    m_chunk = static_cast<char *> (m_device.staging ().take (m_size));
  if (staged && !m_chunk)
    return false;

  m_after = after;
  m_after.download_engine = std::move (engine);
  m_behind_kernel = behind_kernel;
  m_done = GOMP_TRY (m_device.signals ().take ());
  m_route = staged ? route::staged : route::direct;
  while (!m_done->busy ())
    GOMP_CHECK (step ());
  return true;
}

std::optional<chain_link>
transfer::link () const
{
  const bool unstaging
      = m_route == route::staged && !m_dst.owner && m_staged == m_size;
  if (!m_done || !m_done->busy () || (m_sent != m_size && !unstaging))
    return std::nullopt;

  chain_link next = m_after;
  next.done = m_done;
  next.staged_download |= unstaging;
  if (!next.kernel || !next.kernel->busy ())
    next = { .done = m_done, .staged_download = next.staged_download };
  return next;
}

result<headway>
transfer::step ()
{
  if (m_done && !GOMP_TRY (m_done->poll ()))
    return headway::none;
  if (m_sent == m_size)
    {
      /* Whatever is chained to this copy shares its signal, and has a fence. */
      if (m_dst.owner && m_done.use_count () == 1)
        GOMP_CHECK (fence (m_receiver));
      return headway::finished;
    }

  GOMP_CHECK (check_for_fault ());
  if (m_route == route::undecided)
    {
      m_done = GOMP_TRY (m_device.signals ().take ());
      m_route = GOMP_TRY (choose_route ());
      if (m_src.owner)
        GOMP_CHECK (fence (m_sender));
    }
  if (m_route == route::staged)
    return step_staged ();

  GOMP_CHECK (send (m_dst, m_src, m_size));
  m_sent = m_size;
  return headway::some;
}

} // namespace gomp::plugin::gcn
