/* The modules that an image's PTX becomes; docs/internals/ptx.md has the
   design.  */

#ifndef GOMP_PLUGIN_NVPTX_MODULES_H
#define GOMP_PLUGIN_NVPTX_MODULES_H

#include "plugin/nvptx/descriptor.h"
#include "plugin/nvptx/geometry.h"
#include "plugin/nvptx/link.h"
#include "plugin/nvptx/ptx/image-code.h"

#include <list>
#include <mutex>

namespace gomp::plugin::nvptx
{

class cuda_device;

/* One compiled form of a kernel.  */
struct kernel_version
{
  CUfunction function = nullptr;
  kernel_limits limits = {};
  /* Its registers were limited, so that a block can have this many lanes.  */
  unsigned fitted_to = 0;
};

/* Any thread may call any member, once load has returned.  */
class image_modules
{
public:
  explicit image_modules (cuda_device &device) : m_device (device) {}

  /* Loads the base module, and as many kernels as are cheap to compile now.  */
  status load (const image_header &, std::vector<std::string_view> pieces);

  /* Loads the other kernels, so that no launch need wait for a running one.  */
  status load_all_kernels ();

  const loaded_module &
  base () const
  {
    return m_base;
  }

  /* These are those of runtime/ended-blocks.ptx and download.ptx, or null.  */
  CUdeviceptr
  ended_blocks () const
  {
    return m_ended_blocks;
  }
  CUfunction
  download_kernel () const
  {
    return m_download;
  }

  bool
  takes_replies () const
  {
    return m_takes_replies;
  }

  /* A kernel of the base module that the host's table does not list.  */
  result<kernel_version> find_unlisted (const char *name);

  /* A form of the kernel number INDEX that is right for a launch with LIMITS.
     If it can be, it is one that allows blocks of LANES.  */
  result<const kernel_version *>
  version_for (size_t index, ptx::launch_limits limits, unsigned lanes = 0);

  /* What version_for would give, if that needs no wait; or else null.  */
  const kernel_version *ready_version (size_t index, ptx::launch_limits limits,
                                       unsigned lanes = 0);

  /* Sets the variable NAME, if the image has it.  */
  template <typename T>
  status
  set (const char *name, const T &value) const
  {
    return write (m_base, name, &value, sizeof value);
  }

private:
  struct compilation;
  using job = std::function<status ()>;

  static status write (const loaded_module &, const char *name, const void *,
                       size_t);
  status load_rewritten (std::span<const std::string_view> pieces,
                         const image_header &, std::string &problem);
  status load_base (const ptx::base_module &, const binary &);
  status connect_services (std::string &problem);
  status load_kernels (size_t first, size_t budget, const job &beside = {},
                       const job &then = {});
  size_t batch_size () const;
  unsigned lanes_of_base (const image_header &) const;
  status compile (compilation &) const;
  result<binary> link_text (std::span<const std::string_view>,
                            const std::string &name, unsigned lanes,
                            bool &refused) const;
  status install (compilation &);
  result<kernel_version> describe (const loaded_module &, const char *name,
                                   const ptx::kernel_traits &);
  const kernel_version *find_version (size_t index, ptx::launch_limits,
                                      unsigned lanes) const;
  bool has_own_module (size_t index) const;
  bool is_strict () const;

  cuda_device &m_device;
  std::vector<const char *> m_names;
  /* For each, whether the compiler has fixed one worker of 32 lanes.  */
  std::vector<bool> m_gang_is_warp;
  std::unique_ptr<ptx::image_code> m_code;
  loaded_module m_base;
  CUdeviceptr m_ended_blocks = 0;
  CUfunction m_download = nullptr;
  bool m_takes_replies = false;
  std::unordered_map<ptx::symbol, uint64_t> m_addresses;

  /* This guards the rest, and is held while compiling.  */
  std::mutex m_lock;
  std::list<loaded_module> m_modules;
  /* For each kernel, the best first.  */
  std::vector<std::list<kernel_version>> m_versions;
};

} // namespace gomp::plugin::nvptx

#endif
