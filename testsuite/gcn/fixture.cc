/* The conformance suite's view of the GCN plugin on ROCr and the emulator.  */

#include "testsuite/gcn/machine.h"

#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <list>

#define CHECK_HSA(CALL) REQUIRE ((CALL) == HSA_STATUS_SUCCESS)

static test::image last_registered;

/* A job's library calls these, instead of libgomp's.  The data begins with the
   "requires" mask.  */
extern "C" void
GOMP_offload_register_ver (unsigned version, const void *, int,
                           const uint64_t *data)
{
  last_registered = { version, data + 1 };
}

extern "C" void
GOMP_offload_unregister_ver (unsigned, const void *, int, const void *)
{
}

namespace test
{

void
emulate (const std::string &name, const char *value)
{
  setenv (("GOMP_EMULATOR_" + name).c_str (), value, 1);
}

template <typename T>
static hsa_status_t
collect (T item, void *list)
{
  static_cast<std::vector<T> *> (list)->push_back (item);
  return HSA_STATUS_SUCCESS;
}

static std::vector<hsa_agent_t>
agents (hsa_device_type_t wanted)
{
  std::vector<hsa_agent_t> all;
  CHECK_HSA (hsa_iterate_agents (collect<hsa_agent_t>, &all));
  std::erase_if (all, [wanted] (hsa_agent_t agent) {
    hsa_device_type_t type;
    CHECK_HSA (hsa_agent_get_info (agent, HSA_AGENT_INFO_DEVICE, &type));
    return type != wanted;
  });
  return all;
}

hsa_agent_t
gpu_agent (int ord)
{
  return agents (HSA_DEVICE_TYPE_GPU).at (ord);
}

std::string
agent_name (uintptr_t handle)
{
  std::vector<hsa_agent_t> gpus = agents (HSA_DEVICE_TYPE_GPU);
  for (size_t i = 0; i < gpus.size (); i++)
    if (gpus[i].handle == handle)
      return "gpu " + std::to_string (i);
  return "host";
}

hsa_amd_memory_pool_t
find_pool (hsa_agent_t owner, uint32_t wanted)
{
  std::vector<hsa_amd_memory_pool_t> pools;
  CHECK_HSA (hsa_amd_agent_iterate_memory_pools (
      owner, collect<hsa_amd_memory_pool_t>, &pools));
  for (hsa_amd_memory_pool_t pool : pools)
    {
      uint32_t flags = 0;
      size_t size = 0;
      hsa_amd_memory_pool_get_info (pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS,
                                    &flags);
      hsa_amd_memory_pool_get_info (pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &size);
      if (flags == wanted && size > 0)
        return pool;
    }
  return {};
}

namespace fixture
{

const char *const plugin_name = "gcn";

const bool has_own_counts = true;

/* A test's own settings come first, and are kept.  */
void
prepare ()
{
  setenv ("HSA_RUNTIME_LIB",
          build_path ("testsuite/gcn/libhsa-spy.so").c_str (), 0);
  setenv ("GOMP_EMULATOR_MEMORY_MIB", "512", 0);
  setenv ("GOMP_EMULATOR_CACHES", "1", 0);
  setenv ("GOMP_EMULATOR_LIMITS", "1", 0);
  setenv ("GCN_HEAP_SIZE", "1M", 0);
}

static image
register_image (const char *file)
{
  void *library = dlopen (build_path (file).c_str (), RTLD_LAZY);
  REQUIRE_MESSAGE (library, std::string (dlerror ()));
  return last_registered;
}

job_image
make_image (model kind)
{
  static const image openmp = register_image ("testsuite/gcn/job-openmp.so"),
                     openacc = register_image ("testsuite/gcn/job-openacc.so");
  static auto *copies = new std::list<image_data>;

  job_image made = { kind == model::openmp ? openmp : openacc, 0, 0 };
  const image_data &data = copies->emplace_back (
      *static_cast<const image_data *> (made.code.data));
  made.code.data = &data;

  /* libgomp is not shown the constructor and the destructor.  */
  for (size_t i = 0, shown = 0; i < data.kernel_count; i++)
    if (const char *name = data.kernels[i].name; name[0] != '_')
      (strstr (name, "nohost") ? made.host_function : made.kernel) = shown++;
  return made;
}

job *
allocate_job ()
{
  constexpr size_t per_slab = 1024;
  static std::mutex lock;
  static gcn_job *slab;
  static size_t used = per_slab;

  std::lock_guard guard (lock);
  if (used == per_slab)
    {
      hsa_amd_memory_pool_t pool = {};
      for (hsa_agent_t cpu : agents (HSA_DEVICE_TYPE_CPU))
        if (!pool.handle)
          pool = find_pool (cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED);
      std::vector<hsa_agent_t> gpus = agents (HSA_DEVICE_TYPE_GPU);
      CHECK_HSA (hsa_amd_memory_pool_allocate (
          pool, per_slab * sizeof *slab, 0, reinterpret_cast<void **> (&slab)));
      CHECK_HSA (hsa_amd_agents_allow_access (gpus.size (), gpus.data (),
                                              nullptr, slab));
      used = 0;
    }
  return &(slab[used++] = {}).common;
}

size_t
driver_allocations ()
{
  return hsa_spy::calls ("hsa_amd_memory_pool_allocate");
}

size_t
driver_free_memory ()
{
  uint64_t available = 0;
  CHECK_HSA (hsa_agent_get_info (
      gpu_agent (0),
      static_cast<hsa_agent_info_t> (HSA_AMD_AGENT_INFO_MEMORY_AVAIL),
      &available));
  return available;
}

/* HSA takes no pageable memory; it has to be locked first.  */
size_t
pageable_copies ()
{
  return hsa_spy::calls ("hsa_amd_memory_lock_to_pool");
}

std::string
leaks ()
{
  constexpr const char *pairs[][2] = {
    { "hsa_amd_memory_pool_allocate", "hsa_amd_memory_pool_free" },
    { "hsa_amd_memory_lock_to_pool", "hsa_amd_memory_unlock" },
    { "hsa_amd_signal_create", "hsa_signal_destroy" },
    { "hsa_queue_create", "hsa_queue_destroy" },
    { "hsa_executable_create_alt", "hsa_executable_destroy" },
    { "hsa_code_object_reader_create_from_memory",
      "hsa_code_object_reader_destroy" },
  };
  std::string words;
  for (auto [make, undo] : pairs)
    if (size_t left = hsa_spy::successes (make) - hsa_spy::successes (undo))
      words += std::to_string (left) + " from " + make + "\n";
  return words;
}

} // namespace fixture
} // namespace test
