/* Frames as variables, in place of -msoft-stack.

   GCC keeps OpenMP code's frames on a stack in global memory.  A function whose
   stack pointer never moves needs a fixed number of bytes, so without recursion
   its frame can be a variable.  The prologue and the switch to a SIMT stack are
   fixed text, with the reserved registers %frame, %stack, %sspprev and
   %sspslot. Any other change to %stack is an obstacle.  */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

std::string
make_frames_static (function &f)
{
  const reg frame = f.register_named ("%frame"),
            stack = f.register_named ("%stack");
  const reg previous = f.register_named ("%sspprev"),
            slot = f.register_named ("%sspslot");
  if (!slot)
    return {};

  /* A SIMT stack is a local array.  Callees now have no need of it.  */
  std::vector<bool> is_local_address (f.registers.size ());
  for (const instruction &each : f.instructions ())
    if (each.op == opcode::address
            ? each.where == space::local
            : each.op == opcode::add && each.operands[0].is_reg ()
                  && is_local_address[each.operands[0].id])
      is_local_address[each.result] = true;

  bool moves = false;
  uint32_t frame_variable = none;
  rewrite_each (f, [&] (builder &out, instruction &each) {
    auto is_temporary = [&] (reg which) {
      return which == previous || which == slot
             || f.registers[which].name.starts_with ("%fstmp");
    };
    const operand first
        = each.operands.empty () ? immediate (0) : each.operands[0];
    const operand last = each.operands.empty () ? first : each.operands.back ();
    const bool from_simt_stack = first.is_reg () && is_local_address[first.id];

    /* The frame, and below it the arguments of variadic calls.  */
    if (each.op == opcode::sub && last.is_constant ()
        && ((each.result == frame && first.is (previous))
            || (each.result == stack && first.is (frame))))
      {
        constexpr unsigned stack_alignment = 16;
        const operand made = f.add_variable (
            { size_t (last.bits), stack_alignment, space::local, unit::team });
        frame_variable = each.result == frame ? made.id : frame_variable;
        out.add ({ opcode::address, u64, each.result, { made } });
        return false;
      }
    if (each.op == opcode::bit_and && each.result == frame
        && frame_variable != none)
      {
        f.variables[frame_variable].alignment = -last.bits;
        return false;
      }
    if (from_simt_stack
        && (each.result == stack
            || (each.op == opcode::st && last.is (stack) && each.offset == -8)))
      return false;
    moves |= each.result == stack || each.result == frame;
    return !is_temporary (each.result)
           && !(each.op == opcode::st && first.is (slot));
  });
  return moves ? "has an array of variable length on the stack" : "";
}

} // namespace gomp::plugin::nvptx::ptx
