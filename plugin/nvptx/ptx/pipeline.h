/* The order of the passes, and the choice of each kernel's mapping.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_PIPELINE_H
#define GOMP_PLUGIN_NVPTX_PTX_PIPELINE_H

#include "plugin/nvptx/ptx/analysis/call-graph.h"
#include "plugin/nvptx/ptx/options.h"

namespace gomp::plugin::nvptx::ptx
{

/* Whether kernels that call malloc get the pass of admission.cc.  */
bool admits_blocks (const options &);

/* Makes a parsed function ready to be inlined, and returns any obstacle.  */
std::string prepare (function &, const module &);

/* These give functions that can be printed, or throw refusal or malformed.  */

/* The OpenMP kernel KERNEL, whose code is the function REGION.  */
function build_openmp_kernel (const call_graph &, const options &,
                              symbol kernel, symbol region, launch_limits,
                              kernel_traits &);

/* GANG_IS_WARP says that each launch has one worker, of 32 lanes.  */
function build_openacc_kernel (const call_graph &, const options &, symbol,
                               bool gang_is_warp, launch_limits,
                               kernel_traits &);

/* A function that a kernel still calls.  It runs BY_LANES
   if the lanes of a warp are independent.  */
function build_function (const call_graph &, const options &, symbol,
                         bool by_lanes);

} // namespace gomp::plugin::nvptx::ptx

#endif
