/* Reaching the image's variables from a kernel's own module.

   Each variable has one copy, in the image's base module, where constants are
   in global memory too.  The host writes their addresses into an array of the
   kernel's module before it first runs.  */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

void
link_variables (function &f, const module &code, symbol table,
                std::vector<symbol> &variables)
{
  std::vector<instruction> entry;
  std::unordered_map<symbol, reg> loaded;
  const reg base = f.add_register (64);
  auto address_of = [&] (symbol which) {
    reg &known = loaded[which];
    if (known)
      return known;
    const int64_t index
        = std::ranges::find (variables, which) - variables.begin ();
    if (index == std::ssize (variables))
      variables.push_back (which);
    if (entry.empty ())
      entry.push_back (
          { opcode::mov, u64, base, { { operand::kind::symbol, table } } });
    entry.push_back ({ opcode::ld,
                       u64,
                       known = f.add_register (64),
                       { base },
                       {},
                       index * 8,
                       space::constant });
    return known;
  };

  for (instruction &each : f.instructions ())
    {
      if (each.where == space::constant)
        each.where = space::global;
      for (operand &named : each.operands)
        if (named.what == operand::kind::symbol
            && code.items[named.id].what == item::kind::variable
            && code.items[named.id].where != space::shared)
          {
            if (each.op == opcode::opaque)
              throw malformed ("an unknown instruction names a variable");
            named = address_of (named.id);
            each.op = opcode::mov, each.where = space::generic;
          }
    }
  f.blocks[0].code.insert (f.blocks[0].code.begin (), entry.begin (),
                           entry.end ());
}

} // namespace gomp::plugin::nvptx::ptx
