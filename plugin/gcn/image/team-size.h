/* Keeping an OpenMP team within the waves that were launched for it.  */

#ifndef GOMP_PLUGIN_GCN_IMAGE_TEAM_SIZE_H
#define GOMP_PLUGIN_GCN_IMAGE_TEAM_SIZE_H

#include "include/gcn-processors.h"
#include "plugin/gcn/image/code-object.h"

#include <string>

namespace gomp::plugin::gcn
{

/* Changes COPY, which has the bytes of FILE, so that no parallel region takes
   more threads than its work-group has waves.  */
void bound_teams (const code_object &file, const processor &gpu,
                  std::string &copy);

} // namespace gomp::plugin::gcn

#endif
