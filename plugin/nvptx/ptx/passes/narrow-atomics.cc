/* The arguments of the library's atomic operations on one or two bytes.

   Those routines take an unsigned value, assume that the caller has extended it
   with zeros, and shift it into a word.  GCC extends a signed value with its
   sign, which then overwrites the neighbouring bytes.  So each routine clears
   the high bits itself.  Its only other integer arguments are memory orders,
   which fit in a byte.  */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

bool
is_narrow_atomic (std::string_view name)
{
  return (name.starts_with ("__atomic_") || name.starts_with ("__sync_"))
         && (name.ends_with ("_1") || name.ends_with ("_2"));
}

bool
mask_atomic_arguments (function &f, const module &code)
{
  const std::string_view name = code.items[f.self].name;
  if (!is_narrow_atomic (name))
    return false;
  const operand mask = immediate (name.back () == '1' ? UINT8_MAX : UINT16_MAX);
  rewrite_each (f, [&] (builder &out, const instruction &each) {
    out.add (each);
    if (each.op == opcode::parameter && each.of.width == 32)
      out.add ({ opcode::bit_and, b32, each.result, { each.result, mask } });
    return false;
  });
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
