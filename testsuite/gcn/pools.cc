/* Pools, and the grants on what is allocated from them.  */

#include "testsuite/gcn/machine.h"

#include <span>

using namespace test;

/* Collects, from now on, the agents of each grant.  */
static std::vector<std::string> &
watch_grants ()
{
  static std::vector<std::string> grants;
  hsa_spy::watch ("hsa_amd_agents_allow_access", [] (const auto &a) {
    std::string names;
    for (hsa_agent_t agent : std::span (reinterpret_cast<hsa_agent_t *> (a[1]),
                                        static_cast<uint32_t> (a[0])))
      names += (names.empty () ? "" : ", ") + agent_name (agent.handle);
    grants.push_back (names);
  });
  return grants;
}

TEST_CASE ("pools and who reaches them are asked for once")
{
  emulate ("GPUS", "2");
  emulate ("LINK", "xgmi");
  session gpu;
  std::string said = take_debug_output ();
  for (const char *kind :
       { "host fine", "host kernarg", "GPU coarse", "GPU fine" })
    CHECK (said == containing{ kind + " pool"s });
  CHECK (said.find ("host coarse") == said.npos);

  session other (1);
  other.run (work ().fills (other.alloc (kib), kib, 1));
  CHECK (gpu.shut_down ());
  gpu.restart ();

  /* A CPU and two GPUs have two pools each, and there are two GPUs to ask.  */
  CHECK (hsa_spy::calls ("hsa_amd_agent_iterate_memory_pools") == 3);
  CHECK (hsa_spy::calls ("hsa_amd_agent_memory_pool_get_info") == 3 * 2 * 2);
}

TEST_CASE ("data is coarse-grained and a kernel's arguments are kernarg memory")
{
  session gpu;
  auto flags_of = [] (const void *address) {
    hsa_amd_pointer_info_t info = {};
    info.size = sizeof info;
    hsa_amd_pointer_info (address, &info, nullptr, nullptr, nullptr);
    return info.global_flags;
  };
  CHECK (flags_of (gpu.alloc (kib))
         == HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);

  static hsa_queue_t *ring;
  hsa_spy::watch ("hsa_queue_add_write_index_relaxed", [] (const auto &a) {
    ring = reinterpret_cast<hsa_queue_t *> (a[0]);
  });
  static hsa_kernel_dispatch_packet_t packet;
  hsa_spy::watch ("hsa_signal_store_screlease", [] (const auto &a) {
    CHECK (a[0] == ring->doorbell_signal.handle);
    packet = static_cast<hsa_kernel_dispatch_packet_t *> (
        ring->base_address)[a[1] % ring->size];
  });
  work kernel;
  gpu.enqueue (gpu.make_queue (), kernel.held ());
  CHECK (kernel.starts ());
  CHECK (flags_of (packet.kernarg_address)
         == (HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT
             | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED));

  /* The emulator has no caches, so nothing else would miss these.  */
  for (int fence : { HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE,
                     HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE })
    CHECK ((packet.header >> fence & 3) == HSA_FENCE_SCOPE_SYSTEM);
}

static void
check_with_empty_cpu (const char *where)
{
  emulate ("EMPTY_CPU", where);
  session gpu;
  CHECK (take_debug_output ().find ("pool of 0 MiB") == std::string::npos);
  char *block = gpu.filled (kib, 1);
  gpu.run (work ().fills (block, kib, 2));
  CHECK (gpu.holds (block, kib, 2));
}

TEST_CASE ("a first CPU with no memory is passed over")
{
  check_with_empty_cpu ("first");
}

TEST_CASE ("a last CPU with no memory is passed over")
{
  check_with_empty_cpu ("last");
}

TEST_CASE ("a block is granted once, to the GPUs that may reach it")
{
  emulate ("GPUS", "3");
  emulate ("PEERS", "pairs");
  session gpu (1), loner (2);
  std::vector<std::string> &grants = watch_grants ();

  /* All but the first come from the cache.  */
  for (int i = 0; i < 3; i++)
    gpu.free (gpu.filled (3 * kib, 1));
  CHECK (grants == std::vector{ "gpu 0, gpu 1"s });

  grants.clear ();
  loner.filled (3 * kib, 1);
  CHECK (grants.empty ());

  /* This pins memory on the host.  */
  extension ().return_queue (extension ().lease_queue (2));
  CHECK (grants == std::vector{ "gpu 0, gpu 1, gpu 2"s });
}

TEST_CASE ("free memory is reported")
{
  session gpu;
  size_t before = gpu.property (GOACC_PROPERTY_FREE_MEMORY);
  CHECK (gpu.property (GOACC_PROPERTY_MEMORY) == 512 * mib);
  gpu.alloc (64 * mib);
  CHECK (gpu.property (GOACC_PROPERTY_FREE_MEMORY) == before - 64 * mib);
}
