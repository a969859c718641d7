/* The instrumentation of "gomp-run --check".  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_CHECK_ACCESSES_H
#define GOMP_PLUGIN_NVPTX_PTX_CHECK_ACCESSES_H

#include "plugin/nvptx/ptx/base-module.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

/* The function of runtime/check.ptx.  */
inline constexpr const char *access_checker = "__gomp_check_access";

/* Calls that before each access of F that may be to mapped data.  */
void check_accesses (function &f, const module &);

/* Likewise for the program's functions in the base module, and the C library's
   that copy for them.  */
void check_base_accesses (const module &, base_contents &);

} // namespace gomp::plugin::nvptx::ptx

#endif
