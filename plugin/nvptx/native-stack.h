/* The hardware's stack for each lane, which has calls, spills and local arrays.

   The driver sets aside the same size for every lane that the GPU can hold.  It
   finds out what a kernel needs, except where that has recursion or runs on the
   device's libgomp.  Those get the context's limit, of 1 KiB unless it is set.
   For recursion we raise that limit, as a reserve.  */

#ifndef GOMP_PLUGIN_NVPTX_NATIVE_STACK_H
#define GOMP_PLUGIN_NVPTX_NATIVE_STACK_H

#include "plugin/memory/reserves.h"
#include "plugin/nvptx/driver.h"
#include "plugin/nvptx/ptx/kernel-traits.h"

#include <mutex>

namespace gomp::plugin::nvptx
{

/* Any thread may call any member.  */
class native_stack final : public reserve
{
public:
  /* The GPU holds so many LANES.  A size that IS_CHOSEN by the user stands.  An
     old driver cannot show without a wait that the GPU is idle, so there this
     is treated as any other reserve.  */
  native_stack (size_t lanes, bool is_chosen)
      : reserve (later.cuCtxRecordEvent.address), m_lanes (lanes),
        m_is_chosen (is_chosen)
  {
  }

  /* A kernel has been loaded, or an image's kernels may call the host.  */
  status provide (CUfunction, const ptx::kernel_traits &);
  status expect_host_calls ();

  /* The limit, when we last saw it.  */
  size_t size ();

  /* Whether a kernel that recurses has been loaded, and no size is chosen.  */
  bool
  can_grow () const
  {
    return m_can_grow;
  }
  result<size_t> take (size_t most) override;
  result<bool> give_back () override;

private:
  status raise (size_t bytes);

  const size_t m_lanes;
  const bool m_is_chosen;
  std::mutex m_lock;
  size_t m_size = 0, m_most_local_bytes = 0;
  /* The limit as it would be without recursion, and as that has made it.  */
  size_t m_least = 0, m_for_recursion = 0;
  bool m_expects_host_calls = false;
  std::atomic<bool> m_can_grow = false;
};

} // namespace gomp::plugin::nvptx

#endif
