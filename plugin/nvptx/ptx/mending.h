/* The changes that GCC's functions need even where no kernel is rebuilt.  Those
   that take EDITS leave alone a function that cannot be read.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_MENDING_H
#define GOMP_PLUGIN_NVPTX_PTX_MENDING_H

#include "plugin/nvptx/ptx/passes/passes.h"

#include <unordered_set>

namespace gomp::plugin::nvptx::ptx
{

/* The function WHICH, as EDITS have left it.  */
function as_edited (const module &, const function_edits &edits, symbol which);

/* Tells whether the function has changed.  */
bool mend (function &, const module &);

/* Mends the functions of the first PIECES, and their calls of themselves.  */
void mend_functions (const module &, uint32_t pieces, function_edits &edits);

/* Does keep_polling to the program's own functions that ROOTS lead to, other
   than through those SEEN.  */
void keep_polling_from (const module &, std::vector<symbol> roots,
                        std::unordered_set<symbol> seen, function_edits &edits);

} // namespace gomp::plugin::nvptx::ptx

#endif
