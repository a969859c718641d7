/* What the launch of a kernel needs to know of its code.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_KERNEL_TRAITS_H
#define GOMP_PLUGIN_NVPTX_PTX_KERNEL_TRAITS_H

#include "plugin/nvptx/ptx/analysis/trip-count.h"

#include <bitset>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gomp::plugin::nvptx::ptx
{

inline constexpr unsigned warp_size = 32;

enum class mapping : uint8_t
{
  /* As GCC made it.  For OpenMP that is "warp", on the device's libgomp.  */
  general,
  /* A team is a block, and a thread is a warp.  */
  warp,
  /* A team is a block, and a thread is a lane.  */
  block,
  /* A team is a lane.  */
  flat
};

/* The stack of each thread, as GCC's own plugin gives.  */
inline constexpr size_t usual_stack_size = 128 << 10;

/* In a kernel with the general mapping, the libraries' frames are not counted
   or checked.  They have this much of each thread's stack.  */
inline constexpr size_t library_stack = 8 << 10;

/* The most entries of an argument array that can be parameters.  */
inline constexpr size_t most_words = 128;

struct launch_limits
{
  /* The launch sets these counts, by a clause or an ICV.  */
  bool teams = false, threads = false;
  /* Its arguments are only in the device's memory, as libgomp gives them.  */
  bool array_only = false;

  auto operator<=> (const launch_limits &) const = default;
};

struct kernel_traits
{
  mapping how = mapping::general;
  /* Why the mapping is a slow one, and what to change; or empty.  */
  std::string remark = {};
  /* GCC has compiled it wrongly; the remark says how.  */
  bool is_miscompiled = false;

  /* The code is right for a launch with these limits, or with fewer.  */
  launch_limits allows = { true, true, true };

  /* Unless it allows array_only, these entries of the array are its last
     parameters but two.  Those two say which words hold data, not addresses. */
  std::vector<uint8_t> words = {};
  std::bitset<most_words> may_be_data = {};
  trip_count iterations = {};

  /* It is general, but its counts of teams and threads are each block's own. */
  bool has_own_counts = false;
  bool has_teams = true, forks = true;
  /* The largest num_threads clause.  */
  unsigned threads_asked = 0;
  /* Where the program does not set them, it needs GCC's small counts.  */
  bool few_teams = false, few_threads = false;
  bool takes_locks = false;
  /* A thread is a warp, and one of its lanes may wait for another.  */
  bool lanes_wait = false;
  /* It can copy a word for each lane of a block to the host, as it ends.  */
  bool sends_result = false;
  /* It is known to poll no memory, so its end depends on no other work.  */
  bool never_waits = false;
  /* It is OpenACC's, and has atomic operations, as a reduction ends with.  */
  bool has_atomics = false;
  /* It is OpenACC's, and a block can have several of its gangs.  */
  bool packs_gangs = false;
  /* It may call malloc; it does, and its blocks cannot wait their turn.  */
  bool may_allocate = true, uses_heap = false;
  /* Some frames are on a stack for each thread, or on the native stack, because
     their size or their number is not known.  */
  bool has_stacks = false, recurses = false;
  /* What a kernel with the general mapping needs of each thread's stack, as far
     as that is known; and of the native stack, beyond the default.  */
  size_t soft_stack = 0, native_stack = 0;

  /* The global memory that each team, thread and lane needs for its frames.  */
  size_t team_bytes = 0, thread_bytes = 0, lane_bytes = 0;
};

} // namespace gomp::plugin::nvptx::ptx

#endif
