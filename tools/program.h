/* What gomp-run learns from a program's files before it runs it.  */

#ifndef GOMP_TOOLS_PROGRAM_H
#define GOMP_TOOLS_PROGRAM_H

#include <optional>
#include <string_view>
#include <vector>

namespace gomp_run
{

struct amdgcn_isa
{
  const char *name;
  bool emulated;
};

/* Returns the ISA of the first amdgcn image in PROGRAM, which is looked for as
   a shell would, or else in the shared libraries that it needs.  */
std::optional<amdgcn_isa> find_amdgcn_isa (const char *program);

/* Returns the parts of TEXT between any of SEPARATORS, empty ones included.  */
std::vector<std::string_view> split (std::string_view text,
                                     const char *separators);

} // namespace gomp_run

#endif
