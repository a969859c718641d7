/* Compiling an image's PTX for the current context's device.  */

#ifndef GOMP_PLUGIN_NVPTX_LINK_H
#define GOMP_PLUGIN_NVPTX_LINK_H

#include "plugin/nvptx/driver.h"
#include "plugin/nvptx/ptx.h"

namespace gomp::plugin::nvptx
{

/* Without a LEVEL of optimization, the driver chooses.  */
result<CUmodule> link_and_load (const ptx_program &,
                                std::optional<unsigned> level);

} // namespace gomp::plugin::nvptx

#endif
