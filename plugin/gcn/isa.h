/* The processors that GCC compiles for, and which code each can run.  */

#ifndef GOMP_PLUGIN_GCN_ISA_H
#define GOMP_PLUGIN_GCN_ISA_H

#include "plugin/common/status.h"

#include <elf.h>
#include <string_view>

namespace gomp::plugin::gcn
{

struct processor
{
  /* As HSA and as -march spell it.  */
  const char *name, *gcc_name;
  /* Its number in an ELF header's flags.  */
  unsigned machine;
  /* The vector registers of one SIMD unit.  */
  unsigned vector_registers;
  /* The threads of an OpenMP team, unless the program says otherwise.  */
  unsigned default_threads = 16;
};

/* Null if GCC has no code for it.  */
const processor *find_processor (std::string_view name);

/* Fails, with advice, unless CODE can run on a GPU.  Its TARGET is a name such
   as "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-".  */
status check_compatible (const Elf64_Ehdr &code, const processor &gpu,
                         std::string_view target);

} // namespace gomp::plugin::gcn

#endif
