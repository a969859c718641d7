#include "plugin/nvptx/kernel.h"

#include "plugin/nvptx/device.h"

#include <algorithm>

namespace gomp::plugin::nvptx
{

result<std::unique_ptr<kernel>>
cuda_kernel::find (cuda_device &device, CUmodule module, mailbox &requests,
                   const char *name, openacc_dims built_in,
                   std::optional<lean_needs> lean)
{
  auto found = std::make_unique<cuda_kernel> (device, requests, name, built_in);
  if (status got = CUDA (cuModuleGetFunction, &found->m_function, module, name);
      !got.ok ())
    return got.adding (format (" (kernel %s)", name));

  GOMP_CHECK (device.note_kernel (found->m_function));

  int registers = 0, lanes = 0;
  GOMP_CHECK (CUDA (cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS,
                    found->m_function));
  GOMP_CHECK (CUDA (cuFuncGetAttribute, &lanes,
                    CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                    found->m_function));
  found->m_limits = { static_cast<unsigned> (registers),
                      static_cast<unsigned> (lanes), lean };

  /* No GPU has that much, and more could overflow the size of all stacks.  */
  if (size_t asked = device.config ().stack_size.value_or (0))
    found->m_limits.most_stack = std::min (asked, size_t{ 1 } << 40);
  return found;
}

result<geometry>
cuda_kernel::plan_openmp (int teams, int threads)
{
  if (m_one_lane)
    return geometry{ 1, 1, 1, soft_stack_size };
  return openmp_geometry (teams, threads, m_device.limits (), m_limits);
}

/* A MOST_LANES of zero sets no limit.  */
result<occupancy>
cuda_kernel::best_occupancy (unsigned most_lanes)
{
  std::lock_guard guard (m_lock);
  if (auto known = m_occupancies.find (most_lanes);
      known != m_occupancies.end ())
    return known->second;

  int blocks = 0, lanes = 0;
  GOMP_CHECK (CUDA (cuOccupancyMaxPotentialBlockSize, &blocks, &lanes,
                    m_function, nullptr, 0, most_lanes));
  return m_occupancies[most_lanes]
         = { static_cast<unsigned> (blocks), static_cast<unsigned> (lanes) };
}

result<geometry>
cuda_kernel::plan_openacc (openacc_dims dims)
{
  openacc_dims from_user = {};
  for (unsigned i = 0; i < GOMP_DIM_MAX; i++)
    {
      if (m_built_in[i])
        dims[i] = m_built_in[i];
      from_user[i] = GOMP_PLUGIN_acc_default_dim (i);
    }

  if (std::ranges::count (dims, 0u) > 0)
    {
      uint64_t lanes
          = uint64_t{ dims[GOMP_DIM_WORKER] } * dims[GOMP_DIM_VECTOR];
      dims = complete_dims (dims, from_user,
                            GOMP_TRY (best_occupancy (std::min<uint64_t> (
                                lanes, m_limits.most_lanes_per_block))));
    }
  return openacc_geometry (m_name, dims, m_limits);
}

status
cuda_kernel::launch (const launch_request &request, CUstream stream) const
{
  const geometry &size = request.size;
  bool openmp = request.kind == model::openmp;

  /* GCC's testsuite matches this line.  */
  if (!openmp)
    GOMP_PLUGIN_debug (
        0, "  nvptx_exec: kernel %s: launch gangs=%u, workers=%u, vectors=%u\n",
        m_name, size.teams, size.threads, size.lanes);

  /* An OpenACC kernel takes only the first.  */
  void *arguments = request.arguments, *stacks = request.scratch;
  size_t stack_size = stack_per_warp (m_limits);
  if (m_one_lane)
    arguments = static_cast<char *> (stacks) + size.scratch_bytes;
  void *parameters[] = { &arguments, &stacks, &stack_size };

  status launched = CUDA (
      cuLaunchKernel, m_function, size.teams, 1, 1, size.lanes, size.threads, 1,
      openmp && !m_limits.lean ? m_device.low_latency_pool () : 0, stream,
      parameters, nullptr);
  if (!launched.is (cause::other) && !launched.is (cause::out_of_memory))
    return launched;
  return launched.adding (
      format (" (kernel %s, %u blocks of %u x %u%s)", m_name, size.teams,
              size.lanes, size.threads,
              openmp && m_device.config ().nvptx_lowlat_pool
                  ? "; GOMP_NVPTX_LOWLAT_POOL may be too large"
                  : ""));
}

} // namespace gomp::plugin::nvptx
