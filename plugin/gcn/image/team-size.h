/* Keeping an OpenMP team within the waves that were launched for it.  */

#ifndef GOMP_PLUGIN_GCN_IMAGE_TEAM_SIZE_H
#define GOMP_PLUGIN_GCN_IMAGE_TEAM_SIZE_H

#include "include/gcn-processors.h"
#include "plugin/gcn/image/code-object.h"

#include <string>

namespace gomp::plugin::gcn
{

/* A copy of FILE in which no parallel region takes more threads than its
   work-group has waves.  Gives nothing if FILE starts no parallel regions.  */
std::optional<std::string> with_bounded_teams (const code_object &file,
                                               const processor &gpu);

} // namespace gomp::plugin::gcn

#endif
