/* Functions from text, and to text.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_TEXT_H
#define GOMP_PLUGIN_NVPTX_PTX_TEXT_H

#include "plugin/nvptx/ptx/ir/function.h"
#include "plugin/nvptx/ptx/ir/module.h"

#include <functional>

namespace gomp::plugin::nvptx::ptx
{

/* GCC's comment where all lanes end a vector loop of OpenACC.  It is kept, as a
   collective of this spelling.  */
inline constexpr std::string_view vector_loop_end = "// joining 4";

/* Parses the definition WHICH, or throws malformed.  */
function parse_function (const module &, symbol which);

using symbol_namer = std::function<std::string (symbol)>;

/* The declaration of F, without linkage or a semicolon.  */
std::string print_header (const function &f, const symbol_namer &);

/* The definition of F, without linkage.  It is valid PTX unless F is in SSA
   form or still has OpenMP's constructs.  */
std::string print_function (const module &, const function &f,
                            const symbol_namer &);

} // namespace gomp::plugin::nvptx::ptx

#endif
