/* The common OpenMP calls, for kernels that make no others.

   The device's libgomp builds a pool of threads for each team, and a record for
   each parallel region, so that it can run tasks and share out work.  A kernel
   with only teams, parallel regions, static loops and barriers needs neither.
   This keeps a few words for each team in shared memory instead, and nothing
   for the image, so any such kernels can run at the same time.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_LEAN_RUNTIME_H
#define GOMP_PLUGIN_NVPTX_PTX_LEAN_RUNTIME_H

#include "plugin/nvptx/ptx/program.h"

namespace gomp::plugin::nvptx::ptx
{

/* A piece that defines the teams' state, and what other pieces must declare. */
std::string lean_state_piece ();
std::string lean_declarations (const program &);

/* Our version of libgomp's FUNCTION, to be inlined; empty if we have none.  */
std::string lean_function (std::string_view function);

/* The body of a parallel construct.  A kernel has one copy of it, which its
   first warp jumps to from the construct and the others from their idle loop.
   The caller numbers bodies from 1.  */
struct parallel_body
{
  size_t id;
  /* Inlined, with its argument in the register that argument names.  */
  std::string code = {};
  /* The serial numbers with which its fork has been inlined.  */
  std::vector<size_t> sites = {};

  std::string argument () const;

  /* Our GOMP_parallel for this body, to be inlined as number SERIAL.  */
  std::string fork (size_t serial);
};

/* The end of a kernel, whose first warp runs the statements REGION.  */
std::string lean_kernel_code (std::string_view region,
                              const std::deque<parallel_body> &);

} // namespace gomp::plugin::nvptx::ptx

#endif
