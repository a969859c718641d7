/* Allocating from pools, and granting GPUs access.

   The runtime does not stop a grant to a GPU that cannot reach the pool, so
   each is checked against the topology.  What we allocate is granted once, at
   birth, to all that may reach it.  Other memory is granted when a copy first
   needs it.  Any thread may call anything here.  */

#ifndef GOMP_PLUGIN_GCN_MEMORY_H
#define GOMP_PLUGIN_GCN_MEMORY_H

#include "libgomp-plugin.h"
#include "plugin/gcn/topology.h"

namespace gomp::plugin::gcn
{

result<void *> allocate_from (const pool &, size_t size);
status release_to_pool (void *block);

struct pool_deleter
{
  void
  operator() (void *block) const
  {
    (void)release_to_pool (block);
  }
};
using pool_block = std::unique_ptr<void, pool_deleter>;

/* Whether the GPUs can access pageable memory, by XNACK.  */
bool faults_are_retried ();

/* Pages of the host's that follow their user, which takes XNACK.  The runtime
   does not know them as allocations, so we keep the list.  */
result<void *> allocate_roaming (size_t size);
bool release_roaming (void *block);
std::optional<addr_pair> roaming_range (const void *address);

/* What the runtime knows of the allocation around an address.  */
struct allocation
{
  hsa_amd_pointer_info_t info;
  std::vector<hsa_agent_t> granted;

  /* Whether it has SIZE bytes at what a GPU knows as ADDRESS.  */
  bool contains (const void *address, size_t size) const;
  /* Whether AGENT can use them as they are.  */
  bool open_to (hsa_agent_t agent, const void *address, size_t size) const;
};

result<allocation> look_up (const void *address);

/* Tells whether USER can reach SIZE bytes at ADDRESS, after a grant if one is
   needed and possible.  */
result<bool> make_reachable (const topology &, const gpu &user,
                             const void *address, size_t size);

} // namespace gomp::plugin::gcn

#endif
