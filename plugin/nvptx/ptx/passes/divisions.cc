/* Cheaper integer division, which "collapse" does for each index.

   A remainder is the dividend less the quotient times the divisor, so a pair
   needs one division.  And where both operands fit in 32 bits, which is tested
   as the code runs, the far shorter division of that width gives the same.  */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

bool
share_divisions (function &f)
{
  const definitions made (f);
  reg_set is_variable (f.registers.size ());
  for (const instruction &each : f.instructions ())
    if (each.op == opcode::rem && !made.constant (each.operands[1]))
      is_variable[each.result] = true;
  if (!std::ranges::count (is_variable, true))
    return false;

  rewrite_each (f, [&] (builder &out, instruction &each) {
    if (each.op == opcode::rem && is_variable[each.result])
      {
        const reg quotient = out.apply (opcode::div, each.of, each.operands);
        each.op = opcode::sub;
        each.operands[1]
            = out.apply (opcode::mul, each.of, { quotient, each.operands[1] });
      }
    return true;
  });
  return true;
}

bool
narrow_divisions (function &f)
{
  reg_set is_wide (f.registers.size ());
  const definitions made (f);
  for (const instruction &each : f.instructions ())
    if (each.op == opcode::div && each.of.width == 64
        && !made.constant (each.operands[1]))
      is_wide[each.result] = true;

  leave_ssa (f);
  rewrite_each (f, [&] (builder &out, const instruction &each) {
    if (each.op != opcode::div || !is_wide[each.result])
      return true;
    const reg dividend = out.copy (u64, each.operands[0]);
    const reg both
        = out.apply (opcode::bit_or, u64, { dividend, each.operands[1] });
    out.when (
        out.compare (condition::le, u64, both, immediate (UINT32_MAX)),
        [&] {
          const reg quotient
              = out.apply (opcode::div, u32,
                           { out.convert (u32, u64, dividend),
                             out.convert (u32, u64, each.operands[1]) });
          out.assign (each.result, out.convert (u64, u32, quotient));
        },
        [&] { out.add (each); });
    return false;
  });
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
