/* Device memory for constructs.  Call these without the environment's lock.  */

#ifndef GOMP_TARGET_MAP_BLOCKS_H
#define GOMP_TARGET_MAP_BLOCKS_H

#include "target/map/data-environment.h"

namespace gomp::target
{

/* What the drivers promise of every allocation.  */
inline constexpr size_t block_alignment = 256;

/* A new block has one user, and is null if the plugin fails.  It IS_PRIVATE if
   it is for one region, on QUEUE or else synchronous.  The plugin can then
   reuse it without asking the driver whether some stream still needs it.  */
block *allocate_block (data_environment &, size_t size, bool is_private,
                       async_queue *queue = nullptr);
void free_block (data_environment &, block *);

} // namespace gomp::target

#endif
