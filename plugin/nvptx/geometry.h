/* Choosing the size of a launch.  This knows no driver.  */

#ifndef GOMP_PLUGIN_NVPTX_GEOMETRY_H
#define GOMP_PLUGIN_NVPTX_GEOMETRY_H

#include "plugin/backend.h"
#include "plugin/nvptx/ptx/kernel-traits.h"

namespace gomp::plugin::nvptx
{

using ptx::warp_size;
inline constexpr unsigned most_lanes = 1024;

struct device_limits
{
  unsigned multiprocessors;
  unsigned registers_per_multiprocessor;
  unsigned lanes_per_multiprocessor;
  unsigned shared_per_multiprocessor;
};

struct kernel_limits
{
  unsigned registers_per_lane;
  unsigned most_lanes_per_block;
  /* In bytes for each block.  */
  unsigned shared_memory = 0;
  /* For each warp of a kernel with the general mapping.  */
  size_t stack = ptx::usual_stack_size;
  ptx::kernel_traits traits = {};
};

/* The lanes that a block of a rebuilt OpenMP kernel should be able to have, if
   the launch has the thread limit THREADS.  */
unsigned lanes_wanted (int threads, const ptx::kernel_traits &);

/* TEAMS, THREADS and WORDS are the launch's arguments.  Device code makes up
   for the teams that get no block.  */
geometry openmp_geometry (int teams, int threads, device_limits,
                          const kernel_limits &,
                          const gomp_offload_words *words = nullptr);

/* The width and the height of a block in an OpenMP launch of that SIZE.  */
std::pair<unsigned, unsigned> block_shape (const geometry &size);

/* Chooses those of DIMS that are zero.  FROM_USER is GOMP_OPENACC_DIM.  */
openacc_dims complete_dims (openacc_dims dims, openacc_dims from_user,
                            device_limits, const kernel_limits &);

/* How many of a launch's GANGS share each block.  */
unsigned gangs_per_block (unsigned gangs, device_limits, const kernel_limits &);

/* Fails if the kernel NAME cannot be launched with DIMS.  */
result<geometry> openacc_geometry (const char *name, openacc_dims dims,
                                   const kernel_limits &);

} // namespace gomp::plugin::nvptx

#endif
