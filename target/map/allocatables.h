/* Fortran allocatables that OpenACC's "declare create" names.

   Their ALLOCATE and DEALLOCATE statements are to act on the device too, but
   GCC does not tell of them.  So the data is mapped when a clause first insists
   that it is present, which would otherwise be an error.  It starts as a copy
   of the host's, since earlier regions have copied their results back.  It is
   unmapped when its descriptor is found to have changed.  */

#ifndef GOMP_TARGET_MAP_ALLOCATABLES_H
#define GOMP_TARGET_MAP_ALLOCATABLES_H

#include "target/transfer/transfer.h"

namespace gomp::target
{

/* Without the lock.  Maps those that a directive's ITEMS need, which are the
   ones with the flag INSISTS.  */
status map_allocatables (data_environment &, std::span<const map_item> items,
                         map_flag insists);

/* With the lock.  Erases the mappings of those that have been deallocated.  */
void drop_deallocated (data_environment &, transfer &);

} // namespace gomp::target

#endif
