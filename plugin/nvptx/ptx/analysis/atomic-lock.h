/* The code that holds libgomp's one lock for atomic operations, between
   GOMP_atomic_start and GOMP_atomic_end.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_ATOMIC_LOCK_H
#define GOMP_PLUGIN_NVPTX_PTX_ATOMIC_LOCK_H

#include "plugin/nvptx/ptx/ir/function.h"
#include "plugin/nvptx/ptx/ir/module.h"

#include <optional>

namespace gomp::plugin::nvptx::ptx
{

struct lock_region
{
  /* CALLS take the lock and release it, and the first takes it.  */
  std::vector<instruction *> calls, code;
  std::vector<reg> predicates;
  /* It has several starts, and so may be of several constructs.  */
  bool is_merged = false;
};

/* Nothing if some code is reached both with the lock and without.  */
std::optional<std::vector<lock_region>> lock_regions_of (function &,
                                                         const module &);

} // namespace gomp::plugin::nvptx::ptx

#endif
