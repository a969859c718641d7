/* Catching the program at its use of watched memory.  libgomp-check.h describes
   most of these.  */

#ifndef GOMP_CHECK_GUARDS_H
#define GOMP_CHECK_GUARDS_H

#include "base/range.h"
#include "libgomp-check.h"

namespace gomp::check
{

void pause_guards ();
void resume_guards (const void *caller);
void add_watch (const watch &);
void cancel_watches (uintptr_t start, uintptr_t end);
void end_waits ();

/* The program is about to use BYTES in a way that cannot fault.  Their pages
   are then no longer guarded.  */
void note_access (range bytes, bool is_write);

} // namespace gomp::check

#endif
