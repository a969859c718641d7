/* Host addresses that have reached a device, in words for the report of a
   fault.  These may load libgomp-trace.  */

#ifndef GOMP_TARGET_HOST_POINTERS_H
#define GOMP_TARGET_HOST_POINTERS_H

#include "target/map/data-environment.h"

namespace gomp::target
{

/* What ADDRESS is and what to do, if it is a function or a virtual table.  */
std::string as_host_code (uintptr_t address);

/* As in " ('p')", if a variable is at ADDRESS or points there.  */
std::string as_variable (uintptr_t address);

/* A line for each of the first few host pointers in mapped data.  */
std::string host_pointers_in (data_environment &);

} // namespace gomp::target

#endif
