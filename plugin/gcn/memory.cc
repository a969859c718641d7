#include "plugin/gcn/memory.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <sys/mman.h>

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

/* The end of each block, by its start in falling order.  */
using block_list = std::map<uintptr_t, uintptr_t, std::greater<>>;

static constinit std::mutex roaming_lock;

static block_list &
roaming_blocks ()
{
  static block_list &blocks = *new block_list;
  return blocks;
}

result<void *>
allocate_roaming (size_t size)
{
  void *block = mmap (nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED)
    return status (cause::out_of_memory, "out of managed memory");

  /* This lets the GPUs cache it.  It works without.  */
  hsa_amd_svm_attribute_pair_t coarse
      = { HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG,
          HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED };
  if (status set = HSA (hsa_amd_svm_attributes_set, block, size, &coarse, 1);
      !set.ok ())
    trace ("%s", set.message ());

  const auto start = reinterpret_cast<uintptr_t> (block);
  std::lock_guard guard (roaming_lock);
  roaming_blocks ().emplace (start, start + size);
  return block;
}

bool
release_roaming (void *block)
{
  std::lock_guard guard (roaming_lock);
  const auto entry
      = roaming_blocks ().extract (reinterpret_cast<uintptr_t> (block));
  return entry && munmap (block, entry.mapped () - entry.key ()) == 0;
}

std::optional<addr_pair>
roaming_range (const void *address)
{
  const auto wanted = reinterpret_cast<uintptr_t> (address);
  std::lock_guard guard (roaming_lock);
  const auto found = roaming_blocks ().lower_bound (wanted);
  if (found == roaming_blocks ().end () || wanted >= found->second)
    return std::nullopt;
  return addr_pair{ found->first, found->second };
}

bool
allocation::contains (const void *address, size_t size) const
{
  size_t offset = reinterpret_cast<uintptr_t> (address)
                  - reinterpret_cast<uintptr_t> (info.agentBaseAddress);
  return offset < info.sizeInBytes && size <= info.sizeInBytes - offset;
}

bool
allocation::open_to (hsa_agent_t agent, const void *address, size_t size) const
{
  return contains (address, size) && std::ranges::count (granted, agent);
}

/* ROCr copies the list of grants without the lock of the thunk, which frees it
   when another thread unpins the range.  So the list is asked for only by an
   address of the GPU's, which the caller keeps valid, and never by that of
   pageable memory, which anyone may pin and unpin.  */
result<allocation>
look_up (const void *address)
{
  allocation found = {};
  found.info.size = sizeof found.info;
  GOMP_CHECK (HSA (hsa_amd_pointer_info, address, &found.info, nullptr, nullptr,
                   nullptr));
  if (found.info.type == HSA_EXT_POINTER_TYPE_UNKNOWN
      || !found.contains (address, 1))
    return found;

  uint32_t count = 0;
  hsa_agent_t *agents = nullptr;
  GOMP_CHECK (HSA (hsa_amd_pointer_info, address, &found.info, malloc, &count,
                   &agents));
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
