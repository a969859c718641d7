/* Proving that a team or a thread with no iterations does nothing.

   The flat mapping and virtual threads both rest on this.  It shows that the
   code around a loop is cheap enough to run for each iteration, and that the
   program cannot count how often it runs.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/analysis/folding.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

bool
is_idle (const function &f, const scope &part, const suppositions &supposed,
         idleness wanted)
{
  constexpr unsigned most_stores = 48;
  const dominator_tree tree (successors_of (f), 0);
  const value_numbers numbers (f, tree, supposed);
  const addresses pointers (f);

  unsigned stores = 0;
  auto is_harmless = [&] (const instruction &each) {
    if (!each.has_effects () || each.op == opcode::omp_fork
        || each.op == opcode::omp_join || each.op == opcode::omp_barrier)
      return true;
    if ((each.op != opcode::st && each.op != opcode::red)
        || ++stores > most_stores)
      return false;
    if (pointers.is_private (each)
        || (each.op == opcode::st && wanted == idleness::cheap))
      return true;
    const std::optional<int64_t> bits = numbers.constant (each.operands[1]);
    return each.op == opcode::red && !each.is_ordered () && bits
           && is_initial_value (each.update, each.of, *bits);
  };

  for (block_id id : tree.order)
    if (part.contains (id) && numbers.runs (id))
      {
        if (!std::ranges::all_of (f.blocks[id].code, is_harmless))
          return false;
        for (block_id next : f.blocks[id].end.targets ())
          if (tree.rank[next] <= tree.rank[id] && numbers.flows (id, next))
            return false;
      }
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
