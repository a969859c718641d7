/* Finding the loads whose memory does not change while a kernel runs.

   Constant variables are such memory.  So is a kernel's block of arguments: the
   host fills it before the launch, and GCC makes it read-only to the region. */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

bool
mark_invariant_loads (function &f)
{
  const uses users (f);
  bool found = false;
  for (const instruction &start : f.instructions ())
    {
      const bool is_block = f.is_kernel && start.op == opcode::parameter
                            && start.offset == arguments_parameter;
      if (!is_block
          && !(start.op == opcode::address && start.where == space::constant))
        continue;

      /* A sum points into the same object unless something else subtracts it,
         as code that steps through two arrays at once may.  */
      std::vector<instruction *> loads;
      bool is_plain = true;
      users.closure ({ start.result }, [&] (const site &user, reg used) {
        if (user.what && user->accesses_memory ()
            && user->operands[0].is (used))
          {
            is_plain &= user->op == opcode::ld;
            loads.push_back (user.what);
          }
        const bool is_sum = user.what && user->op == opcode::add;
        is_plain &= !user.what
                    || (user->op != opcode::sub && user->op != opcode::neg
                        && user->op != opcode::bit_not);
        return is_sum && (!is_block || user->operands[1].is_constant ());
      });
      for (instruction *each : loads)
        if (is_plain && !each->is_ordered ())
          found = each->invariant = true;
    }
  return found;
}

} // namespace gomp::plugin::nvptx::ptx
