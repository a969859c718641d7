/* Into static single assignment form, and out of it.

   Entering drops all copies between registers.  A register that is read before
   it is assigned reads as zero, which is one of the values that it could have.
 */

#include "plugin/nvptx/ptx/analysis/dominators.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* Of the first COUNT registers, those for which some read has no one assignment
   that always comes before it.  */
reg_set
merged_registers (const function &f, const dominator_tree &tree, size_t count)
{
  std::vector<block_id> home (count, none), assigned_in (count, none);
  reg_set several_homes (count), merged (count);
  for (block_id id : tree.order)
    for (const instruction &each : f.blocks[id].code)
      if (each.result && home[each.result] != id)
        several_homes[each.result]
            = std::exchange (home[each.result], id) != none;

  for (block_id id : tree.order)
    {
      auto read = [&] (reg used) {
        if (assigned_in[used] != id && home[used] != none
            && (several_homes[used] || home[used] == id
                || !tree.dominates (home[used], id)))
          merged[used] = true;
      };
      for (const instruction &each : f.blocks[id].code)
        {
          for (const operand &used : each.operands)
            if (used.is_reg ())
              read (used.id);
          assigned_in[each.result] = id;
        }
      read (f.blocks[id].end.predicate);
    }
  return merged;
}

instruction
clearing (const function &f, reg which)
{
  const uint8_t width = f.width (which);
  return {
    opcode::mov, { width == 1 ? 'p' : 'b', width }, which, { immediate (0) }
  };
}

class renamer
{
public:
  explicit renamer (function &f)
      : m_function (f), m_tree (successors_of (f), 0),
        m_old (std::exchange (f.registers, { {} })), m_current (m_old.size ())
  {
  }

  void place_phis ();
  void rename ();

private:
  reg current (reg old);
  void rename_block (block_id);

  function &m_function;
  const dominator_tree m_tree;
  const std::vector<register_info> m_old;
  /* The new name of each old register, and what to put back on the way up.  */
  std::vector<reg> m_current;
  std::vector<std::pair<reg, reg>> m_undo;
  std::vector<instruction> m_zeros;
};

/* A phi keeps its old register in its offset until all are renamed.  */
void
renamer::place_phis ()
{
  std::vector<std::pair<reg, block_id>> assignments;
  const reg_set needs_phis
      = merged_registers (m_function, m_tree, m_old.size ());
  for (block_id id : m_tree.order)
    for (const instruction &each : m_function.blocks[id].code)
      if (needs_phis[each.result])
        assignments.emplace_back (each.result, id);

  const graph frontiers = m_tree.frontiers ();
  std::vector<std::vector<instruction>> phis (frontiers.size ());
  /* Those of one register are taken together, from the end.  */
  std::ranges::sort (assignments);
  while (!assignments.empty ())
    {
      const auto [old, home] = assignments.back ();
      assignments.pop_back ();
      for (block_id join : frontiers[home])
        if (phis[join].empty () || phis[join].back ().result != old)
          {
            const uint8_t width = m_old[old].width;
            phis[join].push_back ({ opcode::phi,
                                    { width == 1 ? 'p' : 'b', width },
                                    old,
                                    {},
                                    {},
                                    old });
            assignments.emplace_back (old, join);
          }
    }
  for (block_id id : m_tree.order)
    m_function.blocks[id].code.insert (m_function.blocks[id].code.begin (),
                                       phis[id].begin (), phis[id].end ());
}

reg
renamer::current (reg old)
{
  if (m_current[old])
    return m_current[old];
  const uint8_t width = m_old[old].width;
  for (const instruction &zero : m_zeros)
    if (zero.of.width == width)
      return zero.result;
  m_zeros.push_back (clearing (m_function, m_function.add_register (width)));
  return m_zeros.back ().result;
}

void
renamer::rename_block (block_id id)
{
  block &here = m_function.blocks[id];
  for (instruction &each : here.code)
    {
      if (each.op != opcode::phi)
        for (operand &used : each.operands)
          if (used.is_reg ())
            used.id = current (used.id);
      if (const reg old = each.result)
        {
          const bool is_copy
              = each.op == opcode::mov && each.operands[0].is_reg ();
          each.result
              = is_copy ? 0 : m_function.add_register (m_old[old].width);
          m_undo.emplace_back (
              old, std::exchange (m_current[old],
                                  is_copy ? each.operands[0].id : each.result));
        }
    }

  if (here.end.predicate)
    here.end.predicate = current (here.end.predicate);
  for (block_id next : here.end.targets ())
    for (instruction &phi : m_function.blocks[next].code)
      if (phi.op == opcode::phi)
        phi.operands.emplace_back (operand::kind::reg, current (phi.offset),
                                   id);
      else
        break;
}

void
renamer::rename ()
{
  std::vector<std::pair<block_id, size_t>> path;
  for (block_id id : m_tree.preorder)
    {
      for (; !path.empty () && path.back ().first != m_tree.parent[id];
           path.pop_back ())
        for (; m_undo.size () > path.back ().second; m_undo.pop_back ())
          m_current[m_undo.back ().first] = m_undo.back ().second;
      path.emplace_back (id, m_undo.size ());
      rename_block (id);
    }
  std::vector<instruction> &entry = m_function.blocks[0].code;
  entry.insert (entry.begin (), m_zeros.begin (), m_zeros.end ());
}

/* Most phis that were placed merge a register that is dead by then.  */
void
drop_unused_phis (function &f)
{
  const definitions made (f);
  reg_set used (f.registers.size ());
  std::vector<reg> left;
  auto use = [&] (operand which) {
    if (made.made_by (which, opcode::phi) && !used[which.id])
      used[which.id] = true, left.push_back (which.id);
  };
  for (const block &each : f.blocks)
    {
      use (each.end.predicate);
      for (const instruction &user : each.code)
        if (user.op != opcode::phi)
          std::ranges::for_each (user.operands, use);
    }
  while (!left.empty ())
    {
      const reg next = left.back ();
      left.pop_back ();
      std::ranges::for_each (made[next]->operands, use);
    }
  f.erase_if ([&] (const instruction &each) {
    return each.op == opcode::phi && !used[each.result];
  });
}

} // namespace

void
enter_ssa (function &f)
{
  if (f.in_ssa)
    return;
  tidy_blocks (f);
  renamer pass (f);
  pass.place_phis ();
  pass.rename ();
  f.erase_cleared ();
  drop_unused_phis (f);
  f.in_ssa = true;
}

/* Each phi gets a register of its own, which all its predecessors assign.  The
   other registers keep their numbers, and so what an analysis knows of them. */
void
leave_ssa (function &f)
{
  if (!std::exchange (f.in_ssa, false))
    return;
  for (block_id id : f.block_ids ())
    for (size_t i = 0; i < f.blocks[id].code.size ()
                       && f.blocks[id].code[i].op == opcode::phi;
         i++)
      {
        instruction &phi = f.blocks[id].code[i];
        const reg carrier = f.add_register (phi.of.width);
        phi.op = opcode::mov;
        for (const operand &each : std::exchange (phi.operands, { carrier }))
          builder (f, each.bits).assign (carrier, each.id);
      }
}

void
assign_on_all_paths (function &f)
{
  const reg_set merged = merged_registers (
      f, dominator_tree (successors_of (f), 0), f.registers.size ());
  std::vector<instruction> zeros;
  for (reg each = 1; each < merged.size (); each++)
    if (merged[each])
      zeros.push_back (clearing (f, each));
  f.blocks[0].code.insert (f.blocks[0].code.begin (), zeros.begin (),
                           zeros.end ());
}

} // namespace gomp::plugin::nvptx::ptx
