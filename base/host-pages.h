/* What the host may do with a range of its own addresses.  */

#ifndef GOMP_BASE_HOST_PAGES_H
#define GOMP_BASE_HOST_PAGES_H

#include "base/range.h"

namespace gomp
{

/* No system protects memory in smaller units.  */
inline constexpr size_t smallest_page = 4096;

bool is_readable (uintptr_t host);

/* The readable part of HOST, which is at most a page long, and whose first byte
   is readable.  */
range readable_part (range host);

/* Whether HOST, which is not empty, can be read but not written.  Constants and
   Fortran parameters lie in such pages, and may be mapped "tofrom".  */
bool is_read_only (range host);

} // namespace gomp

#endif
