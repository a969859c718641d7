/* The emulated machine, as the GCN plugin's tests see it.  */

#ifndef GOMP_TESTSUITE_GCN_MACHINE_H
#define GOMP_TESTSUITE_GCN_MACHINE_H

#include "testsuite/conformance/session.h"
#include "testsuite/gcn/gcn-job.h"
#include "testsuite/gcn/spy.h"

#include <hsa/hsa_ext_amd.h>

namespace test
{

/* Sets GOMP_EMULATOR_NAME, which must come before the first session.  */
void emulate (const std::string &name, const char *value);

/* These need a session.  Tests call the runtime unseen by the spy.  */
hsa_agent_t gpu_agent (int ord);
hsa_amd_memory_pool_t find_pool (hsa_agent_t owner, uint32_t flags);

/* "host" or "gpu N".  */
std::string agent_name (uintptr_t handle);

inline gcn_job &
extras (const work &what)
{
  return *reinterpret_cast<gcn_job *> (what.record);
}

/* What GCC 14 gives to load_image.  */
struct image_data
{
  struct file
  {
    size_t size;
    const char *bytes;
  };
  struct entry
  {
    const char *name;
    int dims[GOMP_DIM_MAX], scalar_registers, vector_registers;
  };

  const file *code;
  unsigned kernel_count;
  const entry *kernels;
  unsigned indirect_count, variable_count;
};

/* Where a loaded OpenMP job has its variable, in its table.  */
inline constexpr size_t variable_index = 2;

} // namespace test

#endif
