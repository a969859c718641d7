/* Choosing the size of a launch.  This knows no driver.  */

#ifndef GOMP_PLUGIN_NVPTX_GEOMETRY_H
#define GOMP_PLUGIN_NVPTX_GEOMETRY_H

#include "plugin/common/backend.h"

namespace gomp::plugin::nvptx
{

inline constexpr unsigned warp_size = 32;

/* OpenMP code keeps its stack frames in global memory, at most this much
   to a warp unless the user says otherwise.  */
inline constexpr size_t soft_stack_size = 128 << 10;

struct device_limits
{
  unsigned multiprocessors;
  unsigned registers_per_multiprocessor;
  unsigned lanes_per_multiprocessor;
};

/* What is known of a kernel that runs without the device's libgomp.  */
struct lean_needs
{
  /* The soft stack that a warp can use, if there is a bound.  */
  std::optional<size_t> stack;
  /* Its teams wait for each other, at a lock for example.  */
  bool contended;
};

struct kernel_limits
{
  unsigned registers_per_lane;
  unsigned most_lanes_per_block;
  std::optional<lean_needs> lean = {};
  size_t most_stack = soft_stack_size;
};

size_t stack_per_warp (const kernel_limits &);

/* An OpenMP thread is a warp, and a team is a block.  No more teams start
   than can run at once; device code makes up for the rest.  */
geometry openmp_geometry (int teams, int threads, device_limits,
                          const kernel_limits &);

/* The launch that the driver says would fill the device.  */
struct occupancy
{
  unsigned blocks;
  unsigned lanes_per_block;
};

/* Chooses those of DIMS that are zero.  FROM_USER is GOMP_OPENACC_DIM.  */
openacc_dims complete_dims (openacc_dims dims, openacc_dims from_user,
                            occupancy);

/* Fails if the kernel NAME cannot be launched with DIMS.  */
result<geometry> openacc_geometry (const char *name, openacc_dims dims,
                                   const kernel_limits &);

} // namespace gomp::plugin::nvptx

#endif
