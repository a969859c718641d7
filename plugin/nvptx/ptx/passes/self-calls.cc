/* Making a function call itself through its address.

   When NVIDIA's assembler (12.9 and 13.0) makes relocatable code for a function
   that calls itself by name, it gives that function's branches no point at
   which the lanes meet again.  Yet it keeps values in the warp's uniform
   registers across those branches.  Lanes that return early then overwrite the
   values that the others still need.  A call through a register is assembled
   rightly, and adds no frame.  */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

bool
call_self_by_address (function &f)
{
  auto calls_self
      = [&] (const instruction &each) { return each.calls (f.self); };
  if (std::ranges::none_of (f.instructions (), calls_self))
    return false;

  rewrite_each (f, [&] (builder &out, instruction &each) {
    if (calls_self (each))
      each.operands[0] = out.copy (u64, each.operands[0]);
    return true;
  });
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
