/* One call for each parallel construct.

   GCC unrolls a "distribute" loop, and with it the call that starts its
   parallel region.  Each call would get a copy of the region's body.  So all go
   to one call, with their arguments and a number that says where to go back to.
 */

#include "plugin/nvptx/ptx/passes/passes.h"

#include <map>

namespace gomp::plugin::nvptx::ptx
{

void
merge_fork_sites (function &f)
{
  auto takes_address = [] (const instruction &each) {
    return each.op == opcode::mov
           && each.operands[0].what == operand::kind::symbol;
  };
  if (std::ranges::none_of (f.instructions (), takes_address))
    return;

  /* A callee, and the body that is its first argument.  */
  using construct = std::pair<symbol, symbol>;
  std::unordered_map<reg, construct> by_argument;
  std::map<construct, unsigned> calls;
  for (const instruction &each : f.instructions ())
    if (each.op == opcode::call && !each.result && !each.operands[0].is_reg ()
        && each.operands.size () >= 5 && each.run_by == unit::team)
      if (const symbol body = function_in (f, each.operands[1].id, none);
          body != none)
        calls[by_argument[each.operands[1].id]
              = { each.operands[0].id, body }]++;

  struct shared_call
  {
    instruction call;
    reg site;
    block_id start, last_test;
  };
  std::map<construct, shared_call> merged;
  int64_t number = 0;
  rewrite_each (f, [&] (builder &out, const instruction &each) {
    auto found = each.op == opcode::call && each.operands.size () > 1
                     ? by_argument.find (each.operands[1].id)
                     : by_argument.end ();
    if (found == by_argument.end () || calls[found->second] < 2)
      return true;

    auto [entry, is_first] = merged.try_emplace (found->second);
    shared_call &shared = entry->second;
    if (is_first)
      {
        shared = { each, f.add_register (32), f.add_block (), 0 };
        for (operand &argument : std::span (shared.call.operands).subspan (1))
          argument.id = f.add_register (argument.of.width);
        builder once (f, shared.last_test = shared.start);
        once.assign (shared.call.operands[1].id,
                     { operand::kind::symbol, found->second.second });
        once.add (shared.call);
      }

    const block_id sequel = f.add_block ();
    for (size_t i = 2;
         i < std::min (each.operands.size (), shared.call.operands.size ());
         i++)
      out.assign (shared.call.operands[i].id, each.operands[i]);
    out.assign (shared.site, immediate (++number));
    out.end_with (terminator::jump (shared.start), sequel);

    builder back (f, shared.last_test);
    back.leave_if (
        back.compare (condition::eq, u32, shared.site, immediate (number)),
        sequel);
    f.blocks[shared.last_test = back.at].end = terminator::jump (sequel);
    return false;
  });
}

} // namespace gomp::plugin::nvptx::ptx
