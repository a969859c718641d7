/* Finding SIMD loops in PTX.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_LANES_H
#define GOMP_PLUGIN_NVPTX_PTX_LANES_H

#include <set>
#include <span>
#include <string_view>

namespace gomp::plugin::nvptx::ptx
{

/* The kernels of PIECES that can start teams or threads, but cannot reach a
   SIMD loop.  Empty if the text is not understood.  */
std::set<std::string_view>
one_lane_kernels (std::span<const std::string_view> pieces);

} // namespace gomp::plugin::nvptx::ptx

#endif
