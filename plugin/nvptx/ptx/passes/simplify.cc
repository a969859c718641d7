/* Using each value once it is known.

   A register is replaced by a constant, or by an earlier register, only where
   the value numbers prove them equal in modular arithmetic.  A branch goes one
   way only where they prove its predicate constant.  */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* ptxas may fuse a multiplication with an addition, unless it names a way to
   round.  Inlining must not give it new chances to, since the functions of libm
   depend on how their arguments are rounded.  */
void
keep_roundings (function &f)
{
  const definitions made (f);
  for (instruction &each : f.instructions ())
    if (each.op == opcode::rounded)
      {
        each.op = opcode::mov;
        if (instruction *product = made.made_by (each.operands[0], opcode::mul);
            product && product->of.kind == 'f')
          product->spelling = ".rn";
      }
}

} // namespace

bool
simplify (function &f)
{
  keep_roundings (f);
  const dominator_tree before (successors_of (f), 0);
  const value_numbers numbers (f, before);
  for (block_id id : before.order)
    if (terminator &end = f.blocks[id].end; !numbers.runs (id))
      end = { terminator::kind::stop };
    else if (std::optional<int64_t> taken
             = end.predicate ? numbers.constant (end.predicate) : std::nullopt)
      end = terminator::jump (end.next[!*taken]);

  /* The last register that got each value.  In preorder, if that does not
     dominate a block, it dominates no later one either.  */
  const dominator_tree tree (successors_of (f), 0);
  std::unordered_map<value, std::pair<reg, block_id>> leaders;
  std::vector<reg> replacement (f.registers.size ());
  std::vector<instruction> constants;
  for (block_id id : tree.preorder)
    for (instruction &each : f.blocks[id].code)
      if (const value number = numbers[each.result]; number && each.is_pure ())
        {
          auto &[leader, home] = leaders[number];
          if (leader && tree.dominates (home, id))
            {
              replacement[each.result] = leader;
              each = {};
              continue;
            }

          /* What needs no operand goes to the entry, for all blocks to use.  */
          leader = each.result, home = id;
          const uint8_t width = f.width (each.result);
          if (std::optional<int64_t> bits = numbers.constant (each.result))
            constants.push_back ({ opcode::mov,
                                   { width == 1 ? 'p' : 'b', width },
                                   leader,
                                   { immediate (*bits) } });
          else if (each.op == opcode::address)
            constants.push_back (each);
          else
            continue;
          each = {}, home = 0;
        }
      else if (number)
        leaders[number] = { each.result, id };

  f.erase_cleared ();
  f.blocks[0].code.insert (f.blocks[0].code.begin (), constants.begin (),
                           constants.end ());
  f.for_each_use (
      [&] (reg &used) { used = replacement[used] ? replacement[used] : used; });
  tidy_blocks (f);
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
