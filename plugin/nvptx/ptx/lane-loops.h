/* Using all the lanes of a warp for a loop that is not SIMD.

   An OpenMP thread is a warp, whose 32 lanes all do the same work unless the
   loop has a simd clause and no collapse.  But the body of a "parallel for"
   works out its own stretch of the iterations.  We make that stretch a single
   iteration, the next one for the next lane, and have each lane run the body
   again until none is left.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_LANE_LOOPS_H
#define GOMP_PLUGIN_NVPTX_PTX_LANE_LOOPS_H

#include "plugin/nvptx/ptx/call-graph.h"

namespace gomp::plugin::nvptx::ptx
{

/* The text of BODY, which GRAPH has found not to be general, changed so; or
   nothing, if the program could tell.  It cannot if these four hold:

   - The thread's number, and the number of threads, serve only to cut one loop.
   - A thread whose stretch is empty does nothing.
   - No iteration can tell where the stretch began.
   - Nothing uses the warp's soft stack, or meets another thread.  */
std::optional<std::string> shared_among_lanes (const item &body,
                                               call_graph &graph);

} // namespace gomp::plugin::nvptx::ptx

#endif
