/* The module that has an image's variables, and its unchanged kernels.

   GCC links whole object files of its device libraries, and the driver would
   compile every function in them.  So only what something can reach is kept.
   Any word may be a reference, which errs on the side of keeping.

   Constants move to global memory, where other modules can reach them too.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_BASE_MODULE_H
#define GOMP_PLUGIN_NVPTX_PTX_BASE_MODULE_H

#include "plugin/nvptx/ptx/ir/function.h"
#include "plugin/nvptx/ptx/ir/module.h"

namespace gomp::plugin::nvptx::ptx
{

struct base_contents
{
  std::vector<symbol> host_variables;
  /* The kernels that have modules of their own.  */
  std::vector<symbol> moved = {};
  /* The functions that those may come to call, although they do not name them.
   */
  std::vector<symbol> added = {};
  /* Functions to print in place of their text.  */
  std::unordered_map<symbol, function> edits = {};
  bool prunes = true;
  /* How many of the module's pieces are the image's own.  */
  uint32_t pieces = 0;
};

/* An array in the base module, with the addresses of VARIABLES.  */
struct address_table
{
  std::string name;
  std::vector<symbol> variables;
};

struct base_module
{
  std::vector<std::string> pieces;
  /* These have every variable that a moved kernel can use.  */
  std::vector<address_table> tables;
  /* A call to the host ends by running runtime/replies.ptx.  */
  bool takes_replies = false;
};

base_module make_base_module (const module &, const base_contents &);

} // namespace gomp::plugin::nvptx::ptx

#endif
