/* Names for the addresses in fault reports.  */

#pragma once

#include "emulator/gcn/base.h"

struct r_debug;

namespace emulator::gcn
{

/* Describes the instruction at ADDRESS as FUNCTION or FUNCTION+OFFSET, or
   failing that by its address.  LOADED, which may be null, is the list of code
   objects that the runtime keeps for debuggers.  */
std::string describe_code (const r_debug *loaded, u64 address);

} // namespace emulator::gcn
