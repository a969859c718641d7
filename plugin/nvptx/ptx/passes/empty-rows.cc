/* Ending a collapsed simd loop at its last iteration.

   GCC gives such a loop an outer loop over rows, which takes min (LEFT, ROOM)
   iterations in each.  When none are left it still steps through all later
   rows. With one iteration for each team, that would be nearly all the work.

   This pass only copies code, and so cannot change what it does.  In a loop
   that starts with one iteration left, it branches on whether the minimum takes
   that one, and if so goes on in a second copy of the loop.  The value numbers
   then see that the copy does nothing, and it is removed as dead.  */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* A min, of something and a header's phi that starts as 1.  */
struct row_length
{
  site minimum;
  size_t left;
};

std::optional<row_length>
find_row_length (function &f, const control_flow &flow)
{
  const definitions made (f);
  for (block_id id : flow.order)
    for (instruction &each : f.blocks[id].code)
      if (each.op == opcode::min && each.of.kind != 'f')
        for (size_t i : { 0, 1 })
          if (const instruction *phi
              = made.made_by (each.operands[i], opcode::phi);
              phi && made[phi->result].block == flow.loop_of (id)
              && std::ranges::all_of (phi->operands, [&] (operand from) {
                   return flow.retreats (from.bits, flow.loop_of (id))
                          || made.constant (from) == 1;
                 }))
            return row_length{ { &each, id }, i };
  return std::nullopt;
}

} // namespace

bool
steps_through_rows (function &f)
{
  const control_flow flow (f);
  return std::ranges::any_of (flow.order, [&] (block_id id) {
    return flow.loop_of (id) != none
           && !f.blocks[flow.loop_of (id)].has (opcode::omp_turn)
           && std::ranges::any_of (
               f.blocks[id].code, [] (const instruction &each) {
                 return each.in_empty_rows && each.op == opcode::setp;
               });
  });
}

bool
skip_empty_rows (function &f)
{
  const control_flow flow (f);
  const std::optional<row_length> found = find_row_length (f, flow);
  if (!found)
    return false;
  const auto [minimum, left] = *found;
  const block_id header = flow.loop_of (minimum.block);
  block_set loop (f.blocks.size ());
  for (block_id id : flow.blocks_of (header))
    if (loop[id] = true; f.blocks[id].has (opcode::omp_fork)
                         || f.blocks[id].has (opcode::omp_turn))
      return false;

  const instruction original = *minimum.what;
  const size_t index = minimum.what - f.blocks[minimum.block].code.data ();
  leave_ssa (f);
  const block_id tail = f.split (minimum.block, index + 1);
  loop.push_back (true);
  const size_t originals = f.blocks.size ();
  const block_id later_header = f.clone (loop)[header];
  for (block &each : std::span (f.blocks).subspan (originals))
    for (instruction &copy : each.code)
      copy.in_empty_rows = true;

  block_set rest = f.reached_from (tail, header);
  for (block_id id = 0; id < rest.size (); id++)
    rest[id] = rest[id] && id < loop.size () && loop[id];
  const std::vector<block_id> taken = f.clone (rest);
  for (block_id id = 0; id < rest.size (); id++)
    if (rest[id])
      std::ranges::replace (f.blocks[taken[id]].end.targets (), header,
                            later_header);

  const block_id fits = f.add_block (terminator::jump (taken[tail])),
                 short_row = f.add_block (terminator::jump (tail));
  const operand wanted = original.operands[left],
                room = original.operands[!left];
  builder (f, fits).assign (original.result, wanted);
  builder out (f, short_row);
  const reg fewer
      = out.apply (opcode::sub, original.of, { wanted, immediate (1) });
  out.add ({ opcode::min, original.of, original.result, { fewer, room } });
  out.at = minimum.block;
  out.end_with (terminator::branch (
                    out.compare (condition::ge, original.of, room, wanted),
                    fits, short_row),
                fits);
  enter_ssa (f);
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
