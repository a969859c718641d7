/* Kernels that keep their counts of teams and threads to themselves.  */

#ifndef GOMP_PLUGIN_GCN_IMAGE_TEAM_COUNTS_H
#define GOMP_PLUGIN_GCN_IMAGE_TEAM_COUNTS_H

#include "include/gcn-processors.h"
#include "plugin/gcn/image/code-object.h"

#include <string>

namespace gomp::plugin::gcn
{

/* One launch's copies of libgomp's variables, in the device's memory.  */
struct alignas (128) team_counts
{
  char icvs[120];
  /* A region without teams reads the second, which stays zero.  */
  uint32_t last_team, only_team;
};

/* Where the changed code finds them.  This follows GCC's kernel arguments.  */
struct count_addresses
{
  static constexpr uint32_t place = 56;
  void *icvs, *last_team;
};

/* Makes COPY, which has the bytes of FILE, use those.  Gives their first
   values, or nothing if it has left COPY alone.  */
std::optional<team_counts> give_launches_own_counts (const code_object &file,
                                                     const processor &gpu,
                                                     std::string &copy);

} // namespace gomp::plugin::gcn

#endif
