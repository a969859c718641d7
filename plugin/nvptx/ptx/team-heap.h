/* The memory behind runtime/team-heap.ptx.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_TEAM_HEAP_H
#define GOMP_PLUGIN_NVPTX_PTX_TEAM_HEAP_H

#include <cstddef>
#include <cstdint>

namespace gomp::plugin::nvptx::ptx
{

struct team_heap
{
  /* The device variable that has one of these.  Until it is set, all requests
     go to CUDA's heap.  */
  static constexpr const char *variable = "__gomp_team_heap";
  static constexpr size_t group_size = 184448;

  /* Zeroed memory, of group_size for each of GROUPS.  */
  uint64_t base;
  uint64_t groups;
};

} // namespace gomp::plugin::nvptx::ptx

#endif
