/* Naming the state space of each access.

   GCC's loads and stores are generic.  One whose address is tracked to a
   variable is in that variable's space.  One that can point to no local or
   shared variable is global, where generic addresses are the space's own.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

bool
infer_address_spaces (function &f)
{
  const addresses pointers (f);
  /* Such a variable has no need of a generic address at all.  */
  auto is_direct = [&] (uint32_t which) {
    return !pointers.escapes[which] && !pointers.compared[which]
           && f.variables[which].where != space::global;
  };

  rewrite_each (f, [&] (builder &out, instruction &each) {
    if (each.op == opcode::address
        && each.operands[0].what == operand::kind::variable
        && is_direct (each.operands[0].id))
      each.op = opcode::mov, each.where = space::generic;
    if (!each.accesses_memory () && each.op != opcode::omp_combine)
      return true;

    if (const uint32_t which = pointers.target (each).variable; which != none)
      {
        each.where = f.variables[which].where;
        if (each.where == space::local)
          each.spelling = {};
        if (!is_direct (which) && each.where != space::global)
          each.operands[0] = out.value ({ opcode::cvta,
                                          u64,
                                          0,
                                          { each.operands[0] },
                                          ".to",
                                          0,
                                          each.where },
                                        64);
      }
    else if (pointers.is_global (each))
      each.where = space::global;
    return true;
  });
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
