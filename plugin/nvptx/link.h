/* Compiling PTX for the current context's device.  Several threads may.  */

#ifndef GOMP_PLUGIN_NVPTX_LINK_H
#define GOMP_PLUGIN_NVPTX_LINK_H

#include "libgomp-plugin.h"
#include "plugin/nvptx/driver.h"

#include <span>
#include <string_view>
#include <vector>

namespace gomp::plugin::nvptx
{

struct link_options
{
  /* The driver chooses those that are not given.  */
  std::optional<unsigned> level = {}, most_registers = {};
};

using binary = std::vector<char>;

/* A NUL must follow each of PIECES.  REFUSED tells whether a failure was the
   fault of the text.  */
result<binary> link (std::span<const std::string_view> pieces, link_options,
                     bool &refused);

/* A loaded module.  Loading waits for all kernels that are running.  */
class loaded_module
{
public:
  loaded_module () = default;
  loaded_module (const loaded_module &) = delete;
  ~loaded_module ();

  status load (const binary &);

  /* The range of the global variable NAME, which is empty if there is none.  */
  result<addr_pair> find (const char *name) const;
  result<CUfunction> find_kernel (const char *name) const;

private:
  CUmodule m_handle = nullptr;
};

} // namespace gomp::plugin::nvptx

#endif
