#include "plugin/gcn/memory.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>

namespace gomp::plugin::gcn
{

static status
grant (const void *block, const std::vector<hsa_agent_t> &agents)
{
  return HSA (hsa_amd_agents_allow_access, agents.size (), agents.data (),
              nullptr, block);
}

result<void *>
allocate_from (const pool &source, size_t size)
{
  void *block = nullptr;
  hsa_status_t code
      = runtime.hsa_amd_memory_pool_allocate (source.handle, size, 0, &block);
  status outcome = to_status ("hsa_amd_memory_pool_allocate", code);

  /* The second is its answer to a size beyond the whole pool's.  */
  if (code == HSA_STATUS_ERROR_OUT_OF_RESOURCES
      || code == HSA_STATUS_ERROR_INVALID_ALLOCATION)
    return status (cause::out_of_memory,
                   format ("out of %s memory: %s",
                           source.on_host ? "pinned host" : "device",
                           outcome.message ()));
  GOMP_CHECK (outcome);

  if (source.on_host)
    {
      pool_block owned (block);
      GOMP_CHECK (grant (block, source.reachable_from));
      return owned.release ();
    }

  /* The owner needs no grant, and a peer without one gets staged copies.  */
  if (source.reachable_from.size () > 1)
    if (status granted = grant (block, source.reachable_from); !granted.ok ())
      trace ("%s", granted.message ());
  return block;
}

status
release_to_pool (void *block)
{
  return HSA (hsa_amd_memory_pool_free, block);
}

bool
allocation::open_to (hsa_agent_t agent, const void *address, size_t size) const
{
  size_t offset = reinterpret_cast<uintptr_t> (address)
                  - reinterpret_cast<uintptr_t> (info.agentBaseAddress);
  return offset < info.sizeInBytes && size <= info.sizeInBytes - offset
         && std::ranges::count (granted, agent);
}

result<allocation>
look_up (const void *address)
{
  allocation found = {};
  found.info.size = sizeof found.info;
  uint32_t count = 0;
  hsa_agent_t *agents = nullptr;
  GOMP_CHECK (HSA (hsa_amd_pointer_info, address, &found.info, malloc, &count,
                   &agents));
  if (found.info.type != HSA_EXT_POINTER_TYPE_UNKNOWN)
    found.granted.assign (agents, agents + count);
  free (agents);
  return found;
}

result<bool>
make_reachable (const topology &machine, const gpu &user, const void *address,
                size_t size)
{
  /* A grant replaces the list before it, so two must not race.  */
  static constinit std::mutex lock;
  std::lock_guard guard (lock);

  allocation found = GOMP_TRY (look_up (address));
  if (found.open_to (user.agent, address, size))
    return true;
  if (found.info.type != HSA_EXT_POINTER_TYPE_HSA)
    return false;

  bool fine
      = found.info.global_flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
  const pool *source = machine.find_pool (
      found.info.agentOwner, fine ? pool_kind::fine : pool_kind::coarse);
  if (!source || !std::ranges::count (source->reachable_from, user.agent))
    return false;

  for (hsa_agent_t each : source->reachable_from)
    if (!std::ranges::count (found.granted, each))
      found.granted.push_back (each);
  status granted = grant (found.info.agentBaseAddress, found.granted);
  if (!granted.ok ())
    trace ("%s", granted.message ());
  return granted.ok ();
}

} // namespace gomp::plugin::gcn
