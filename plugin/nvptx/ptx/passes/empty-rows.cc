/* Ending a collapsed simd loop at its last iteration.

   GCC gives such a loop an outer loop over rows, which takes min (LEFT, ROOM)
   iterations in each.  When none are left it still steps through all later
   rows. With one iteration for each team, that would be nearly all the work.

   This pass only copies code, and so cannot change what it does.  In a loop
   that starts with one iteration left, it branches on whether the minimum takes
   that one, and if so goes on in a second copy of the loop.  The value numbers
   then see that the copy does nothing, and it is removed as dead.  Any other
   such loop gets a test at the end of each row, which leads to the copy if no
   iteration is left.  */

#include "plugin/nvptx/ptx/passes/passes.h"

#include <map>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* A min in a loop.  Its operand number LEFT is a PHI of the loop's header.  */
struct row_length
{
  site minimum;
  size_t left;
  const instruction *phi;
  block_id header;
};

std::vector<row_length>
row_lengths (function &f, const control_flow &flow, const definitions &made)
{
  std::vector<row_length> found;
  for (block_id id : flow.order)
    for (instruction &each : f.blocks[id].code)
      if (each.op == opcode::min && each.of.kind != 'f')
        for (size_t i : { 0, 1 })
          if (const instruction *phi
              = made.made_by (each.operands[i], opcode::phi);
              phi && made[phi->result].block == flow.loop_of (id))
            found.push_back ({ { &each, id }, i, phi, flow.loop_of (id) });
  return found;
}

/* The header of a loop over rows has a phi for the iterations that are LEFT,
   which is END less its phi for the NEXT one.  */
struct row_counters
{
  block_id header, latch;
  reg left, next;
  operand end;
};

std::optional<row_counters>
counters_of (const function &f, const control_flow &flow,
             const definitions &made, const instruction &left, block_id header)
{
  for (const operand &back : left.operands)
    if (const instruction *rest = made.made_by (back, opcode::sub);
        rest && flow.retreats (back.bits, header) && rest->operands[1].is_reg ()
        && (!rest->operands[0].is_reg ()
            || !flow.contains (header, made[rest->operands[0].id].block)))
      for (const instruction &next : f.blocks[header].code)
        if (next.op == opcode::phi
            && std::ranges::any_of (next.operands, [&] (operand each) {
                 return each.bits == back.bits
                        && each.is (rest->operands[1].id);
               }))
          return row_counters{ header, block_id (back.bits), left.result,
                               next.result, rest->operands[0] };
  return std::nullopt;
}

/* The blocks of that loop, unless it cannot be copied.  */
std::optional<block_set>
blocks_to_copy (const function &f, const control_flow &flow, block_id header)
{
  block_set loop (f.blocks.size ());
  for (block_id id : flow.blocks_of (header))
    if (loop[id] = true; f.blocks[id].has (opcode::omp_fork)
                         || f.blocks[id].has (opcode::omp_turn))
      return std::nullopt;
  return loop;
}

/* Gives the header of the copy.  */
block_id
copy_as_empty (function &f, block_set loop, block_id header)
{
  const size_t originals = f.blocks.size ();
  loop.resize (originals);
  const block_id copied = f.clone (loop)[header];
  for (block &each : std::span (f.blocks).subspan (originals))
    for (instruction &copy : each.code)
      copy.in_empty_rows = true;
  return copied;
}

void
add_exit (function &f, const row_counters &rows, const block_set &loop)
{
  /* What brings a phi its value.  */
  auto carrier = [&] (reg phi) {
    return std::ranges::find (f.blocks[rows.header].code, phi,
                              &instruction::result)
        ->operands[0]
        .id;
  };
  const reg left = carrier (rows.left), next = carrier (rows.next);
  const block_id done
      = f.add_block (terminator::jump (copy_as_empty (f, loop, rows.header))),
      test = f.add_block ();
  builder (f, done).assign (left, immediate (0));
  builder (f, done).assign (next, rows.end);
  builder out (f, test);
  out.end_with (
      terminator::branch (out.compare (condition::eq,
                                       { 'u', uint8_t (f.width (left)) }, left,
                                       immediate (0)),
                          done, rows.header),
      done);
  std::ranges::replace (f.blocks[rows.latch].end.targets (), rows.header, test);
  for (block_id id = 0; id < loop.size (); id++)
    for (instruction &each : f.blocks[id].code)
      each.in_empty_rows &= !loop[id];
}

} // namespace

bool
leave_rows_early (function &f)
{
  const control_flow flow (f);
  const definitions made (f);
  std::map<block_id, std::pair<row_counters, block_set>> found;
  for (const row_length &each : row_lengths (f, flow, made))
    if (const auto rows = counters_of (f, flow, made, *each.phi, each.header))
      if (const auto loop = blocks_to_copy (f, flow, each.header))
        found.try_emplace (each.header, *rows, *loop);
  /* The copy of an outer loop would miss what is added to an inner one.  */
  std::erase_if (found, [&] (const auto &outer) {
    return std::ranges::any_of (found, [&] (const auto &inner) {
      return inner.first != outer.first && outer.second.second[inner.first];
    });
  });
  if (found.empty ())
    return false;

  leave_ssa (f);
  for (const auto &[rows, loop] : found | std::views::values)
    add_exit (f, rows, loop);
  enter_ssa (f);
  return true;
}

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
  const definitions made (f);
  const std::vector<row_length> all = row_lengths (f, flow, made);
  const auto found = std::ranges::find_if (all, [&] (const row_length &each) {
    return std::ranges::all_of (each.phi->operands, [&] (operand from) {
      return flow.retreats (from.bits, each.header)
             || made.constant (from) == 1;
    });
  });
  if (found == all.end ())
    return false;
  const auto [minimum, left, phi, header] = *found;
  std::optional<block_set> blocks = blocks_to_copy (f, flow, header);
  if (!blocks)
    return false;
  block_set &loop = *blocks;

  const instruction original = *minimum.what;
  const size_t index = minimum.what - f.blocks[minimum.block].code.data ();
  leave_ssa (f);
  const block_id tail = f.split (minimum.block, index + 1);
  loop.push_back (true);
  const block_id later_header = copy_as_empty (f, loop, header);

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
