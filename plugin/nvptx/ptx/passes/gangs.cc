/* Several OpenACC gangs in one block.

   A gang that is one warp leaves half of a multiprocessor idle, since that
   holds only so many blocks.  So a block gets several, along its third
   dimension, and the kernel counts them there.

   Gangs share a block unawares if they use neither its barriers nor its shared
   memory, and if only the kernel's own code asks where it is.  */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

static bool
notices_block (const instruction &what, const call_graph &calls)
{
  static constexpr std::string_view harmless[]
      = { "%tid.x",   "%ntid.x",   "%tid.y", "%ntid.y",
          "%ctaid.x", "%nctaid.x", "%laneid" };
  if (what.op == opcode::special)
    return !std::ranges::count (harmless, what.spelling);
  return what.op == opcode::barrier
         || std::ranges::any_of (what.operands, [&] (const operand &named) {
              if (named.what != operand::kind::symbol)
                return false;
              const routine *callee = calls.find (named.id);
              return callee ? callee->knows_grid || callee->uses_heap
                            : calls.code.items[named.id].where == space::shared;
            });
}

bool
pack_gangs (function &f, const call_graph &calls)
{
  if (std::ranges::count (f.variables, space::shared, &variable::where)
      || std::ranges::any_of (f.instructions (), [&] (const instruction &each) {
           return notices_block (each, calls);
         }))
    return false;

  rewrite_each (f, [] (builder &out, const instruction &each) {
    if (each.op != opcode::special || !each.spelling.ends_with ("ctaid.x"))
      return true;
    reg gangs
        = out.apply (opcode::mul, u32,
                     { out.special (each.spelling), out.special ("%ntid.z") });
    if (each.spelling == "%ctaid.x")
      gangs = out.apply (opcode::add, u32, { gangs, out.special ("%tid.z") });
    out.assign (each.result, gangs);
    return false;
  });
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
