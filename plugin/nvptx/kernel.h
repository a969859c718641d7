/* A kernel of a loaded image.  */

#ifndef GOMP_PLUGIN_NVPTX_KERNEL_H
#define GOMP_PLUGIN_NVPTX_KERNEL_H

#include "plugin/nvptx/modules.h"

#include <atomic>

namespace gomp::plugin::nvptx
{

class mailbox;

/* Any thread may call any member.  */
class cuda_kernel final : public kernel
{
public:
  /* The kernel number INDEX of MODULES.  Those of BUILT_IN that are not zero
     were fixed by the compiler.  */
  cuda_kernel (cuda_device &device, mailbox &requests, const char *name,
               image_modules &modules, size_t index, openacc_dims built_in)
      : m_device (device), m_mailbox (requests), m_name (name),
        m_modules (&modules), m_index (index), m_built_in (built_in)
  {
  }

  /* A constructor or a destructor, which has ONLY one form.  */
  cuda_kernel (cuda_device &device, mailbox &requests, const char *name,
               kernel_version only)
      : m_device (device), m_mailbox (requests), m_name (name),
        m_only (std::move (only))
  {
  }

  const char *
  name () const override
  {
    return m_name;
  }
  result<geometry> plan_openmp (int teams, int threads,
                                const gomp_offload_words *) override;
  result<geometry> plan_openacc (openacc_dims,
                                 const gomp_offload_words *) override;
  std::array<reserve *, 2> reserves (const geometry &,
                                     bool on_standard_stream) const override;
  bool uses_waiting_reserve () override;
  const gomp_offload_entry_set *takes_words (int teams, int threads,
                                             const unsigned *dims) override;

  std::string advise_on_fault (const geometry &) const override;

  status launch (const launch_request &, CUstream) const;

  /* Whether a launch of that size should do DOWNLOAD itself.  */
  bool can_send (const geometry &, const copy_request &download) const;

  /* Does a small REQUEST by a kernel of the same image, on the standard stream,
     and tells whether it could.  */
  result<bool> download (const copy_request &request) const;

  mailbox &
  requests () const
  {
    return m_mailbox;
  }

private:
  result<const kernel_version *> version_for (ptx::launch_limits,
                                              unsigned lanes = 0);
  bool may_signal (const kernel_version &) const;
  openacc_dims dims_for (openacc_dims asked, const kernel_version &) const;

  cuda_device &m_device;
  mailbox &m_mailbox;
  const char *m_name;
  image_modules *m_modules = nullptr;
  const size_t m_index = 0;
  const openacc_dims m_built_in = {};
  const kernel_version m_only = {};
  std::atomic<bool> m_has_warned = false,
                    m_recurses = m_only.limits.traits.recurses;

  /* It runs an image's constructors or destructors.  That takes one lane, and
     at most the top of a stack as its argument.  */
  const bool m_one_lane
      = std::string_view (m_name).starts_with ("__do_global_");
};

} // namespace gomp::plugin::nvptx

#endif
