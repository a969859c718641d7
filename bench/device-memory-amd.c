/* Probes of an AMD GPU's memory that go behind the runtime's back.  */
#include "probe.h"
#include <hsa/hsa_ext_amd.h>

/* The plugin has started the library.  */
static const char hsa[] = "libhsa-runtime64.so.1";

#define HSA(name, ...)                                                         \
  REQUIRE (((__typeof__ (&name))driver_function (hsa, #name)) (__VA_ARGS__)    \
           <= HSA_STATUS_INFO_BREAK)

static hsa_status_t
take_gpu (hsa_agent_t agent, void *found)
{
  hsa_device_type_t type;
  HSA (hsa_agent_get_info, agent, HSA_AGENT_INFO_DEVICE, &type);
  *(hsa_agent_t *)found = agent;
  return type == HSA_DEVICE_TYPE_GPU ? HSA_STATUS_INFO_BREAK
                                     : HSA_STATUS_SUCCESS;
}

static hsa_agent_t
first_gpu (void)
{
  hsa_agent_t gpu;
  HSA (hsa_iterate_agents, take_gpu, &gpu);
  return gpu;
}

/* The runtime would empty its cache before it told.  */
double
device_free_mib (void)
{
  uint64_t available;
  HSA (hsa_agent_get_info, first_gpu (),
       (hsa_agent_info_t)HSA_AMD_AGENT_INFO_MEMORY_AVAIL, &available);
  return available / (double)(1 << 20);
}

static hsa_status_t
take_coarse_pool (hsa_amd_memory_pool_t pool, void *found)
{
  uint32_t flags = 0;
  HSA (hsa_amd_memory_pool_get_info, pool,
       HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
  *(hsa_amd_memory_pool_t *)found = pool;
  return flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED
             ? HSA_STATUS_INFO_BREAK
             : HSA_STATUS_SUCCESS;
}

void
allocate_from_driver (size_t size)
{
  hsa_amd_memory_pool_t pool;
  void *block;
  HSA (hsa_amd_agent_iterate_memory_pools, first_gpu (), take_coarse_pool,
       &pool);
  HSA (hsa_amd_memory_pool_allocate, pool, size, 0, &block);
}
