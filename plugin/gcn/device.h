/* One open AMD GPU.  */

#ifndef GOMP_PLUGIN_GCN_DEVICE_H
#define GOMP_PLUGIN_GCN_DEVICE_H

#include "plugin/gcn/dispatch.h"
#include "plugin/gcn/geometry.h"
#include "plugin/gcn/pending-work.h"
#include "plugin/queue/staging.h"

namespace gomp::plugin::gcn
{

/* Any thread may call any member.  Each part has its own lock.  */
class hsa_device final : public native_device
{
public:
  static result<std::unique_ptr<native_device>>
  open (const topology &, const gpu &, const settings &);

  hsa_device (const topology &, const gpu &, const settings &);

  const topology &
  machine () const
  {
    return m_machine;
  }
  const gpu &
  hardware () const
  {
    return m_gpu;
  }
  const settings &
  config () const
  {
    return m_settings;
  }
  const planner &
  plan () const
  {
    return m_planner;
  }
  staging_pool &
  staging ()
  {
    return m_staging;
  }
  queue_pool &
  queues ()
  {
    return m_queues;
  }
  copy_engines &
  engines ()
  {
    return m_engines;
  }
  object_pool<completion> &
  signals ()
  {
    return m_signals;
  }
  result<object_pool<launcher>::lease>
  take_launcher ()
  {
    return m_launchers.take (hardware (), m_opened_launchers);
  }
  progress_thread &
  unattended_work ()
  {
    return m_progress_thread;
  }

  /* HSA has no current device.  */
  status
  bind () override
  {
    return {};
  }
  result<void *> allocate (size_t) override;
  status release (void *) override;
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
    return false;
  }
  result<std::unique_ptr<native_image>> load (unsigned version,
                                              const void *data) override;
  size_t
  total_memory () const override
  {
    return m_gpu.data->size;
  }
  result<size_t> free_memory () override;
  const char *describe (goacc_property) const override;
  result<std::string> unique_id () override;
  result<std::unique_ptr<foreign_runtime>>
      open_foreign_runtime (gomp_foreign_runtime) override;

private:
  const topology &m_machine;
  const gpu &m_gpu;
  const settings m_settings;
  const planner m_planner;
  /* Unlike the common code's, this cannot be done without.  */
  staging_pool m_staging;
  object_pool<completion> m_signals;
  object_pool<launcher> m_launchers;
  std::atomic<size_t> m_opened_launchers = 0;
  queue_pool m_queues;
  copy_engines m_engines;
  progress_thread m_progress_thread;
};

} // namespace gomp::plugin::gcn

#endif
