/* One NVIDIA GPU.  */

#ifndef GOMP_PLUGIN_NVPTX_DEVICE_H
#define GOMP_PLUGIN_NVPTX_DEVICE_H

#include "plugin/nvptx/check-memory.h"
#include "plugin/nvptx/console.h"
#include "plugin/nvptx/context.h"
#include "plugin/nvptx/geometry.h"
#include "plugin/nvptx/heap.h"
#include "plugin/nvptx/native-stack.h"
#include "plugin/nvptx/ptx/options.h"

namespace gomp::plugin::nvptx
{

/* What stays true of a GPU while the process lives.  */
struct identity
{
  CUdevice handle;
  char name[256];
  char driver_version[32];
  size_t memory;
  int clock_khz;
  /* As in 90 for sm_90; the last digit is always zero.  */
  unsigned architecture;
  device_limits limits;
  /* Otherwise the host may use managed memory only after a wait in the driver,
     even if it has seen the end of each kernel.  */
  bool shares_managed_memory;
};

/* Any thread may call any member, but images are loaded one at a time.  */
class cuda_device final : public native_device
{
public:
  static result<std::unique_ptr<native_device>> open (identity &,
                                                      const settings &);

  cuda_device (identity &gpu, const settings &config)
      : m_gpu (gpu), m_settings (config)
  {
  }

  const context &
  home () const
  {
    return m_context;
  }
  console &
  output ()
  {
    return m_console;
  }
  CUdevice *
  handle () const
  {
    return &m_gpu.handle;
  }
  const settings &
  config () const
  {
    return m_settings;
  }
  device_limits
  limits () const
  {
    return m_gpu.limits;
  }
  bool
  shares_managed_memory () const
  {
    return m_gpu.shares_managed_memory;
  }
  const ptx::options &
  pass_options () const
  {
    return m_pass_options;
  }
  double
  seconds_per_clock () const
  {
    return 1e-3 / m_gpu.clock_khz;
  }

  /* The shared memory that each team gets for omp_alloc.  */
  unsigned low_latency_pool () const;

  device_heap &
  heap ()
  {
    return m_heap;
  }
  check_memory &
  checks ()
  {
    return m_checks;
  }
  native_stack &
  stacks ()
  {
    return m_stacks;
  }

  /* For an image that keeps the driver's malloc.  */
  status size_drivers_heap ();

  status
  bind () override
  {
    return m_context.bind ();
  }
  bool
  was_reset () const override
  {
    return m_context.was_reset ();
  }
  void
  stop_threads () override
  {
    m_console.stop_printer ();
  }
  result<void *> allocate (size_t) override;
  status release (void *) override;
  bool
  release_waits () const override
  {
    return true;
  }
  status
  release_idle (void *block) override
  {
    return m_side_stream.release (device_address (block));
  }
  bool
  fence_waits () const override
  {
    return !m_context.can_record ();
  }
  reserve *
  waiting_reserve () override
  {
    return m_stacks.can_grow () && m_stacks.waits ? &m_stacks : nullptr;
  }
  result<void *> allocate_pinned (size_t) override;
  status release_pinned (void *) override;
  result<void *> allocate_managed (size_t) override;
  status release_managed (void *) override;
  result<bool> can_access (const void *, size_t) override;
  status fill (void *, unsigned char, size_t) override;
  result<addr_pair> foreign_range (const void *) override;
  status bad_free () const override;
  status copy (const copy_request &) override;
  result<bool> copy (const rect_request &) override;
  result<bool> needs_staging (const copy_request &, stream_kind) override;
  result<std::unique_ptr<stream>> make_stream (stream_kind) override;
  bool
  shares_standard_stream () const override
  {
    return true;
  }
  result<std::unique_ptr<native_image>> load (unsigned version,
                                              const void *data) override;
  std::optional<int>
  salvage_output () override
  {
    return m_console.salvage ();
  }
  size_t
  total_memory () const override
  {
    return m_gpu.memory;
  }
  result<size_t> free_memory () override;
  const char *describe (goacc_property) const override;
  result<std::string> unique_id () override;
  result<std::unique_ptr<foreign_runtime>>
      open_foreign_runtime (gomp_foreign_runtime) override;

private:
  identity &m_gpu;
  const settings m_settings;
  ptx::options m_pass_options;
  context m_context;
  console m_console{ m_context };
  side_stream m_side_stream;
  device_heap m_heap{ m_side_stream, m_settings.heap_size.value_or (0) };
  check_memory m_checks;
  native_stack m_stacks{ size_t{ m_gpu.limits.multiprocessors }
                             * m_gpu.limits.lanes_per_multiprocessor,
                         m_settings.nvptx_native_stack.value_or (0) > 0 };
  bool m_has_sized_heap = false;
};

} // namespace gomp::plugin::nvptx

#endif
