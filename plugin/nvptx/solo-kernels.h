/* Kernels that need no team.  */

#ifndef GOMP_PLUGIN_NVPTX_SOLO_KERNELS_H
#define GOMP_PLUGIN_NVPTX_SOLO_KERNELS_H

#include "plugin/nvptx/ptx.h"

namespace gomp::plugin::nvptx
{

/* Every OpenMP kernel enters through gomp_nvptx_main, which sets up a pool of
   threads and takes it down again.  A region that provably never looks at that
   pool does not need it.  Makes each such kernel of PROGRAM call its region
   directly, from its first warp, and tells how many there were.  */
size_t shorten_solo_kernels (ptx_program &program);

} // namespace gomp::plugin::nvptx

#endif
