/* Loops that may wait for another thread.

   GCC compiles a relaxed atomic read, and a read of a volatile, to a plain ld.
   So a loop is taken to wait if one of its exits depends on a value that it
   loads, and on nothing else that changes from one iteration to the next.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_WAITING_H
#define GOMP_PLUGIN_NVPTX_PTX_WAITING_H

#include "plugin/nvptx/ptx/analysis/control-flow.h"
#include "plugin/nvptx/ptx/analysis/definitions.h"

namespace gomp::plugin::nvptx::ptx
{

/* Whether the block WHICH can leave its innermost loop.  */
bool leaves_loop (const function &, const control_flow &, block_id which);

/* The loads and atomic operations that such loops repeat.  */
std::vector<site> polling_reads (const function &, const control_flow &,
                                 const definitions &);

} // namespace gomp::plugin::nvptx::ptx

#endif
