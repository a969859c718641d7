#include "plugin/nvptx/kernel.h"

#include "plugin/nvptx/device.h"

#include <algorithm>

namespace gomp::plugin::nvptx
{

/* What each lane copies of a download.  */
static constexpr unsigned word_size = 4;

static const kernel_version &
version_of (const geometry &size)
{
  return *static_cast<const kernel_version *> (size.version);
}

result<const kernel_version *>
cuda_kernel::version_for (ptx::launch_limits limits, unsigned lanes)
{
  if (!m_modules)
    return &m_only;
  const kernel_version *found
      = GOMP_TRY (m_modules->version_for (m_index, limits, lanes));
  if (found->limits.traits.recurses)
    m_recurses = true;
  return found;
}

/* A signal may hold up other streams, so the kernel must not wait for them.  */
bool
cuda_kernel::may_signal (const kernel_version &chosen) const
{
  return chosen.limits.traits.never_waits && m_device.shares_managed_memory ();
}

result<geometry>
cuda_kernel::plan_openmp (int teams, int threads,
                          const gomp_offload_words *words)
{
  const ptx::launch_limits limits = { teams != 0, threads != 0, !words };
  const kernel_version *chosen = GOMP_TRY (version_for (limits));
  if (unsigned lanes = lanes_wanted (threads, chosen->limits.traits);
      lanes > chosen->limits.most_lanes_per_block)
    chosen = GOMP_TRY (version_for (limits, lanes));

  geometry size = m_one_lane
                      ? geometry{ 1, 1, 1, chosen->limits.stack }
                      : openmp_geometry (teams, threads, m_device.limits (),
                                         chosen->limits, words);
  const ptx::kernel_traits &traits = chosen->limits.traits;
  if (traits.is_miscompiled && !m_has_warned.exchange (true))
    GOMP_PLUGIN_error (
        "warning: the kernel %s may give wrong results, or hang.  %s", m_name,
        traits.remark.c_str ());
  size.has_own_counts = size.self_contained || traits.has_own_counts;
  size.may_signal = may_signal (*chosen);
  size.version = chosen;
  size.mapping = ptx::name_of (traits.how);
  if (!traits.remark.empty ()
      && (traits.how == ptx::mapping::general || traits.has_stacks
          || size.threads < warp_size))
    size.remark = traits.remark.c_str ();
  return size;
}

openacc_dims
cuda_kernel::dims_for (openacc_dims dims, const kernel_version &chosen) const
{
  openacc_dims from_user = {};
  for (unsigned i = 0; i < GOMP_DIM_MAX; i++)
    {
      if (m_built_in[i])
        dims[i] = m_built_in[i];
      from_user[i] = GOMP_PLUGIN_acc_default_dim (i);
    }
  return complete_dims (dims, from_user, m_device.limits (), chosen.limits);
}

static uint64_t
lanes_of (openacc_dims dims)
{
  return uint64_t{ dims[GOMP_DIM_WORKER] } * dims[GOMP_DIM_VECTOR];
}

result<geometry>
cuda_kernel::plan_openacc (openacc_dims dims, const gomp_offload_words *words)
{
  const ptx::launch_limits limits = { .array_only = !words };
  const kernel_version *chosen = GOMP_TRY (version_for (limits));
  dims = dims_for (dims, *chosen);
  if (const uint64_t lanes = lanes_of (dims);
      lanes > chosen->limits.most_lanes_per_block && lanes <= most_lanes)
    {
      chosen = GOMP_TRY (version_for (limits, lanes));
      /* OpenACC allows fewer workers, and this kernel reads their number.  */
      if (!m_built_in[GOMP_DIM_WORKER])
        dims[GOMP_DIM_WORKER] = std::clamp (chosen->limits.most_lanes_per_block
                                                / dims[GOMP_DIM_VECTOR],
                                            1u, dims[GOMP_DIM_WORKER]);
    }

  geometry size = GOMP_TRY (openacc_geometry (m_name, dims, chosen->limits));
  size.may_signal = may_signal (*chosen);
  size.version = chosen;
  return size;
}

/* To take the stacks is to wait for the running kernels.  Only one on the
   standard stream may be waited for, as later work follows it anyway.  So any
   other takes them, in case a kernel that recurses comes while it runs.  */
std::array<reserve *, 2>
cuda_kernel::reserves (const geometry &size, bool on_standard_stream) const
{
  const ptx::kernel_traits &traits = version_of (size).limits.traits;
  device_heap &heap = m_device.heap ();
  native_stack &stacks = m_device.stacks ();
  return { heap.can_grow () && traits.may_allocate ? &heap : nullptr,
           stacks.can_grow () && (traits.recurses || !on_standard_stream)
               ? &stacks
               : nullptr };
}

bool
cuda_kernel::uses_waiting_reserve ()
{
  const kernel_version *ready
      = m_modules ? m_modules->ready_version (m_index, {}) : nullptr;
  return m_recurses || (ready && ready->limits.traits.recurses);
}

/* This must find the version that the two plans would.  */
const gomp_offload_entry_set *
cuda_kernel::takes_words (int teams, int threads, const unsigned *dims)
{
  const ptx::launch_limits limits = { !dims && teams, !dims && threads };
  const kernel_version *chosen
      = m_modules ? m_modules->ready_version (m_index, limits) : nullptr;
  if (!chosen)
    return nullptr;
  const uint64_t lanes
      = dims ? lanes_of (dims_for ({ dims[0], dims[1], dims[2] }, *chosen))
             : lanes_wanted (threads, chosen->limits.traits);
  if (lanes > chosen->limits.most_lanes_per_block && lanes <= most_lanes)
    chosen = m_modules->ready_version (m_index, limits, lanes);
  return chosen && !chosen->limits.traits.allows.array_only
             ? &chosen->limits.traits.may_be_data
             : nullptr;
}

std::string
cuda_kernel::advise_on_fault (const geometry &size) const
{
  const ptx::kernel_traits &traits = version_of (size).limits.traits;
  const console::troubles noted = m_device.output ().noted ();
  std::string advice;
  if (noted.stack_overflowed && traits.has_stacks)
    advice = format ("\n  a thread overflowed its stack of %zu bytes; set "
                     "GOMP_OFFLOAD_STACK_SIZE to more",
                     m_device.pass_options ().stack_size);
  else if (traits.recurses)
    advice = format (
        "\n  it recurses, and may have overflowed its native stack of %zu "
        "bytes; set GOMP_NVPTX_NATIVE_GPU_THREAD_STACK_SIZE to more",
        m_device.stacks ().size ());
  if (noted.heap_was_full)
    advice += format ("\n  malloc has failed on the device, whose heap has %zu "
                      "bytes; set GOMP_OFFLOAD_HEAP_SIZE to more",
                      m_device.heap ().size ());
  return advice;
}

status
cuda_kernel::launch (const launch_request &request, CUstream stream) const
{
  const geometry &size = request.size;
  const kernel_version &chosen = version_of (size);
  const bool openmp = request.kind == model::openmp;
  const bool on_libgomp = openmp && !size.self_contained;

  /* GCC's testsuite matches this line.  */
  if (!openmp)
    GOMP_PLUGIN_debug (
        0, "  nvptx_exec: kernel %s: launch gangs=%u, workers=%u, vectors=%u\n",
        m_name, size.teams, size.threads, size.lanes);

  /* An OpenACC kernel takes only the first.  */
  void *arguments = request.arguments, *scratch = request.scratch;
  size_t stack_size = chosen.limits.stack;
  unsigned thread_limit = std::max (size.threads, size.default_threads),
           default_threads = size.default_threads;
  if (m_one_lane)
    arguments = static_cast<char *> (scratch) + size.scratch_bytes;
  copy_request result = request.result ? *request.result : copy_request{};
  unsigned result_size = result.size;
  CUdeviceptr counter = result_size ? m_modules->ended_blocks () : 0;
  const std::initializer_list<const void *> fixed
      = { &arguments,  &scratch,    &thread_limit, &default_threads,
          &result.dst, &result.src, &result_size,  &counter };
  /* The caller's stack may be small.  */
  static thread_local const void *parameters[8 + ptx::most_words + 2];
  const void **next
      = std::copy_n (fixed.begin (), openmp ? fixed.size () : 1, parameters);
  if (on_libgomp)
    parameters[2] = &stack_size;

  uint64_t masks[2];
  if (!chosen.limits.traits.allows.array_only)
    {
      const auto &[entries, are_data] = *request.words;
      for (size_t entry : chosen.limits.traits.words)
        *next++ = &entries[entry];
      masks[0] = (are_data << 64 >> 64).to_ullong ();
      masks[1] = (are_data >> 64).to_ullong ();
      next[0] = &masks[0], next[1] = &masks[1];
    }

  const auto [columns, rows] = size.self_contained
                                   ? block_shape (size)
                                   : std::pair (size.lanes, size.threads);
  const unsigned layers
      = gangs_per_block (size.teams, m_device.limits (), chosen.limits);
  status launched = CUDA (cuLaunchKernel, chosen.function, size.teams / layers,
                          1, 1, columns, rows, layers,
                          on_libgomp ? m_device.low_latency_pool () : 0, stream,
                          const_cast<void **> (parameters), nullptr);
  if (!launched.is (cause::other) && !launched.is (cause::out_of_memory))
    return launched;
  return launched.adding (format (
      " (kernel %s, %u blocks of %u x %u%s)", m_name, size.teams, columns, rows,
      on_libgomp && m_device.config ().nvptx_lowlat_pool
          ? "; GOMP_NVPTX_LOWLAT_POOL may be too large"
          : ""));
}

/* Each round of blocks would pay for counting them.  */
bool
cuda_kernel::can_send (const geometry &size, const copy_request &download) const
{
  const kernel_version &chosen = version_of (size);
  const device_limits device = m_device.limits ();
  const size_t lanes = block_shape (size).first;
  return chosen.limits.traits.sends_result && m_modules->ended_blocks ()
         && m_device.shares_managed_memory ()
         && download.size <= lanes * word_size
         && (device_address (download.src) | download.size) % word_size == 0
         && size.teams * lanes <= size_t{ device.multiprocessors }
                                      * device.lanes_per_multiprocessor;
}

result<bool>
cuda_kernel::download (const copy_request &request) const
{
  constexpr unsigned lanes = 256, largest = 16 << 10;
  CUfunction copier = m_modules ? m_modules->download_kernel () : nullptr;
  CUdeviceptr dst = device_address (request.dst),
              src = device_address (request.src);
  if (!copier || request.size == 0 || request.size > largest
      || (dst | src | request.size) % word_size)
    return false;

  unsigned size = request.size;
  void *parameters[] = { &dst, &src, &size };
  GOMP_CHECK (CUDA (cuLaunchKernel, copier, (size / word_size - 1) / lanes + 1,
                    1, 1, std::min (size / word_size, lanes), 1, 1, 0, nullptr,
                    parameters, nullptr));
  return true;
}

} // namespace gomp::plugin::nvptx
