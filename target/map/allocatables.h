/* Fortran allocatables that OpenACC's "declare create" names in a module.

   Their ALLOCATE and DEALLOCATE statements are to act on the device too, but
   GCC does not tell of them.  So the data is mapped when a clause first insists
   that it is present, which would otherwise be an error.  It is unmapped when
   no declared variable leads to it any more.

   It starts as a copy of the host's.  That is right if the earlier regions have
   copied their results back.  So after a clause that may not have, the error
   stands, unless the program is uploading all of the data anyway.  */

#ifndef GOMP_TARGET_MAP_ALLOCATABLES_H
#define GOMP_TARGET_MAP_ALLOCATABLES_H

#include "target/transfer/transfer.h"

namespace gomp::target
{

/* With the lock.  HOST is a declared variable of a program with Fortran code.
 */
void note_fortran_variable (data_environment &, range host);

/* Without the lock.  Maps those that a directive's ITEMS need.  */
status map_allocatables (data_environment &, std::span<const map_item> items,
                         bool is_update);

/* With the lock.  Erases the mappings of those that have been deallocated.  */
void drop_deallocated (data_environment &, transfer &);

} // namespace gomp::target

#endif
