/* Which of an OpenACC kernel's scalars it uses as addresses.

   GCC copies a pointer that no clause names as it does a number.  Such a value
   may be translated only if the kernel is seen to follow it: then the host's
   address could only fault, or reach the stale copy.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_POINTER_ARGUMENTS_H
#define GOMP_PLUGIN_NVPTX_PTX_POINTER_ARGUMENTS_H

#include "plugin/nvptx/ptx/ir/module.h"

#include <map>
#include <mutex>

namespace gomp::plugin::nvptx::ptx
{

/* Studies a kernel of one image when it is first asked to.  Any thread may call
   follows.  */
class pointer_arguments
{
public:
  /* The texts must outlive this.  */
  void
  use (std::vector<std::string_view> pieces)
  {
    m_unread = std::move (pieces);
  }

  /* Whether entry INDEX of KERNEL's argument array leads to a word that it
     follows, or compares with one that it follows, and neither changes nor uses
     as an offset.  To be SURE, it adds no other possible address to it.  */
  bool follows (std::string_view kernel, size_t index, bool sure);

private:
  std::mutex m_lock;
  std::vector<std::string_view> m_unread;
  module m_module;
  /* For each kernel the entries that it follows, and whether surely.  */
  std::map<std::string_view, std::map<size_t, bool>> m_known;
};

} // namespace gomp::plugin::nvptx::ptx

#endif
