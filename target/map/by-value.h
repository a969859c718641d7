/* Scalars that reach a kernel in the parameters of its launch.

   The plugin says which entries of the argument array a kernel only ever loads
   through, and only for their first 8 bytes.  If such an entry would lead to a
   copy that nothing can change while the kernel runs, it can hold the bytes
   themselves.  That saves the copy, and often the region's only upload.

   - Firstprivate data is the region's own.
   - So is an unmapped pointer on the caller's stack, which gfortran maps beside
     its array.  No directive updates such a pointer.
   - OpenACC passes firstprivate values as unmapped data on the stack.  A copy
   to that would wait for the kernel, and one back would find no change.

   The last two must be neither named nor pointed to by another item, and no
   queued download may be about to write them.  */

#ifndef GOMP_TARGET_MAP_BY_VALUE_H
#define GOMP_TARGET_MAP_BY_VALUE_H

#include "target/map/data-environment.h"
#include "target/map/kinds.h"

namespace gomp::target
{

/* Turns into values those of ITEMS that can be, among the ALLOWED, and gives
   them.  The caller holds the lock.  */
gomp_offload_entry_set pass_by_value (data_environment &,
                                      std::span<map_item> items,
                                      const gomp_offload_entry_set &allowed,
                                      std::pmr::memory_resource *arena);

} // namespace gomp::target

#endif
