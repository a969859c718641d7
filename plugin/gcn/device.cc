#include "plugin/gcn/device.h"

#include "base/backoff.h"
#include "plugin/gcn/image/image.h"
#include "plugin/gcn/stream.h"
#include "plugin/gcn/transfer.h"

namespace gomp::plugin::gcn
{

hsa_device::hsa_device (const topology &machine, const gpu &which,
                        const settings &config)
    : m_machine (machine), m_gpu (which), m_settings (config),
      m_planner (*which.model, which.compute_units, which.data->size, config),
      m_staging (*this, true), m_launchers (launcher::most),
      m_queues (which, config.spin), m_engines (which, m_queues, config),
      m_progress_thread (config.spin)
{
}

result<std::unique_ptr<native_device>>
hsa_device::open (const topology &machine, const gpu &which,
                  const settings &config)
{
  auto opened = std::make_unique<hsa_device> (machine, which, config);
  /* Later versions of ROCr start a thread with their first queue, and may make
     one within any load or copy.  So ours comes first: it is made with the
     name and the signal mask that such a thread must inherit.  */
  GOMP_CHECK (opened->m_queues.take (queue_pool::use::any));
  opened->m_staging.prepare ();
  void *chunk = opened->m_staging.take (1);
  if (!chunk)
    return failure ("out of pinned host memory for copies to the %s; "
                    "GOMP_DEBUG=1 shows why",
                    which.name);
  opened->m_staging.give_back (chunk);
  return opened;
}

result<void *>
hsa_device::allocate (size_t size)
{
  return allocate_from (*m_gpu.data, size);
}

status
hsa_device::release (void *block)
{
  return release_to_pool (block);
}

result<void *>
hsa_device::allocate_pinned (size_t size)
{
  return allocate_from (*m_gpu.staging, size);
}

status
hsa_device::release_pinned (void *block)
{
  return release_to_pool (block);
}

result<addr_pair>
hsa_device::foreign_range (const void *address)
{
  /* Such a GPU shares all of the host's memory.  */
  if (m_gpu.profile == HSA_PROFILE_FULL)
    return addr_pair{ 0, UINTPTR_MAX };
  if (std::optional<addr_pair> managed = roaming_range (address))
    return *managed;

  allocation found = GOMP_TRY (look_up (address));
  if (!found.open_to (m_gpu.agent, address, 1)
      && !GOMP_TRY (make_reachable (m_machine, m_gpu, address, 1)))
    return failure ("invalid device address");
  auto start = reinterpret_cast<uintptr_t> (found.info.agentBaseAddress);
  return addr_pair{ start, start + found.info.sizeInBytes };
}

/* GCC's testsuite matches this.  */
status
hsa_device::bad_free () const
{
  return failure (
      "GCN fatal error: Could not free device memory\nRuntime message: %s",
      status_text (HSA_STATUS_ERROR_INVALID_ALLOCATION).c_str ());
}

/* Whoever gives the standard stream work waits for it, so none can be pending
   that this copy should follow.  */
status
hsa_device::copy (const copy_request &request)
{
  const auto work = GOMP_TRY (transfer::make (*this, request));
  for (backoff pace (m_settings.spin);;)
    switch (GOMP_TRY (work->step ()))
      {
      case headway::none:
        pace.pause ();
        break;
      case headway::some:
        pace.restart ();
        break;
      case headway::finished:
        return {};
      }
}

result<bool>
hsa_device::copy (const rect_request &box)
{
  return copy_rectangle (*this, box);
}

/* A queue pins the memory when the copy's turn comes, with nobody waiting.  On
   an APU, staging would copy within one memory twice.  */
result<bool>
hsa_device::needs_staging (const copy_request &request, stream_kind kind)
{
  return kind == stream_kind::standard
         && !(m_gpu.integrated && m_settings.gcn_pin)
         && GOMP_TRY (look_up (request.on_host ())).info.type
                == HSA_EXT_POINTER_TYPE_UNKNOWN;
}

result<std::unique_ptr<stream>>
hsa_device::make_stream (stream_kind kind)
{
  return std::make_unique<hsa_stream> (*this, kind);
}

result<std::unique_ptr<native_image>>
hsa_device::load (unsigned version, const void *data)
{
  return load_image (*this, version, data);
}

result<size_t>
hsa_device::free_memory ()
{
  return std::min<size_t> (
      total_memory (),
      GOMP_TRY (HSA_GET (
          uint64_t, hsa_agent_get_info, m_gpu.agent,
          static_cast<hsa_agent_info_t> (HSA_AMD_AGENT_INFO_MEMORY_AVAIL))));
}

const char *
hsa_device::describe (goacc_property property) const
{
  switch (property)
    {
    case GOACC_PROPERTY_NAME:
      return m_gpu.name;
    case GOACC_PROPERTY_VENDOR:
      return m_gpu.vendor;
    case GOACC_PROPERTY_DRIVER:
      return m_machine.runtime_version.c_str ();
    default:
      return nullptr;
    }
}

} // namespace gomp::plugin::gcn
