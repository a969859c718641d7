/* Removing what no effect depends on, by data or by control.

   A loop goes too if nothing in it is needed, since a program may assume that
   such a loop ends.  One that reads memory or a clock to decide whether to go
   on may be waiting for something, and stays.  So does a loop with no exit.  */

#include "plugin/nvptx/ptx/analysis/waiting.h"
#include "plugin/nvptx/ptx/passes/passes.h"

#include <map>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

class marker
{
public:
  explicit marker (function &f)
      : m_function (f), m_flow (f), m_made (f),
        m_after (reversed (), f.blocks.size ()),
        m_deciders (m_after.frontiers ()), m_live (f.registers.size ()),
        m_live_block (f.blocks.size ()), m_live_end (f.blocks.size ())
  {
  }

  void mark ();
  void sweep ();

private:
  graph reversed () const;
  bool must_branch (block_id) const;
  void need (const instruction &, block_id home);
  void need_block (block_id);
  void need_end (block_id);
  void need_register (reg);

  function &m_function;
  const control_flow m_flow;
  const definitions m_made;
  /* Postdominators, below a node that stands for the function's end.  */
  const dominator_tree m_after;
  const graph m_deciders;

  reg_set m_live;
  block_set m_live_block, m_live_end;
  std::vector<reg> m_registers_left;
  std::vector<block_id> m_blocks_left;
};

graph
marker::reversed () const
{
  graph edges = m_flow.predecessors;
  std::vector<block_id> &ends = edges.emplace_back ();
  for (block_id id : m_flow.order)
    if (m_function.blocks[id].end.count () == 0)
      ends.push_back (id);
  return edges;
}

bool
marker::must_branch (block_id id) const
{
  const block &here = m_function.blocks[id];
  if (here.end.count () == 0 || !m_after.reaches (id)
      || here.has (opcode::omp_is_member))
    return true;
  for (block_id next : here.end.targets ())
    if (!m_after.reaches (next)
        || (m_flow.retreats (id, next) && !m_flow.dominates (next, id)))
      return true;
  if (!leaves_loop (m_function, m_flow, id))
    return false;

  /* The exit may also depend on a read through the branches of the loop.  */
  const block_id loop = m_flow.loop_of (id);
  bool reads = false;
  auto inside = [&] (const site &each) {
    const bool is_inside = m_flow.contains (loop, each.block);
    reads |= is_inside
             && (!each->is_pure ()
                 || (each->op == opcode::phi && each.block != loop
                     && each->of == pred));
    return is_inside;
  };
  m_made.sources (here.end.predicate, inside);
  return reads;
}

void
marker::need_register (reg which)
{
  if (which && !m_live[which])
    m_live[which] = true, m_registers_left.push_back (which);
}

void
marker::need_block (block_id which)
{
  if (!m_live_block[which])
    m_live_block[which] = true, m_blocks_left.push_back (which);
}

void
marker::need_end (block_id which)
{
  m_live_end[which] = true;
  need_block (which);
  need_register (m_function.blocks[which].end.predicate);
}

void
marker::need (const instruction &what, block_id home)
{
  need_block (home);
  for (const operand &each : what.operands)
    if (each.is_reg ())
      {
        need_register (each.id);
        if (what.op == opcode::phi)
          need_end (each.bits);
      }
}

void
marker::mark ()
{
  for (block_id id : m_flow.order)
    {
      for (const instruction &each : m_function.blocks[id].code)
        if (each.has_effects ())
          need (each, id);
      if (must_branch (id))
        need_end (id);
    }

  while (!m_registers_left.empty () || !m_blocks_left.empty ())
    if (m_blocks_left.empty ())
      {
        const site made = m_made[m_registers_left.back ()];
        m_registers_left.pop_back ();
        need (*made.what, made.block);
      }
    else
      {
        const block_id next = m_blocks_left.back ();
        m_blocks_left.pop_back ();
        for (block_id decider : m_deciders[next])
          need_end (decider);
      }
}

void
marker::sweep ()
{
  m_function.erase_if ([this] (const instruction &each) {
    return !each.has_effects () && !m_live[each.result];
  });
  for (instruction &each : m_function.instructions ())
    if (each.op == opcode::atom && !m_live[each.result] && !each.is_ordered ()
        && each.update != opcode::mov && each.update != opcode::selp)
      each.op = opcode::red, each.result = 0;

  for (block_id id : m_flow.order)
    if (terminator &end = m_function.blocks[id].end;
        end.predicate && !m_live_end[id])
      end = terminator::jump (m_after.parent[id]);
}

/* A phi keeps the branches that choose among its edges.  Edges that bring the
   same values are joined first, so that a choice among just those is dead.  */
bool
join_equal_edges (function &f)
{
  bool changed = false;
  for (block_id id : f.block_ids ())
    {
      std::map<block_id, std::vector<reg>> values;
      for (const instruction &phi : f.blocks[id].code)
        if (phi.op == opcode::phi)
          for (const operand &each : phi.operands)
            values[each.bits].push_back (each.id);

      /* The blocks are in order, and a loop must keep its own edges.  */
      std::map<std::vector<reg>, std::vector<block_id>> groups;
      for (const auto &[from, brought] : values)
        if (from < id)
          groups[brought].push_back (from);
      for (const auto &[brought, edges] : groups)
        if (edges.size () > 1)
          {
            const block_id joint = f.add_block (terminator::jump (id));
            for (block_id from : edges)
              std::ranges::replace (f.blocks[from].end.targets (), id, joint);
            for (size_t i = 0; i < brought.size (); i++)
              f.blocks[id].code[i].operands.emplace_back (operand::kind::reg,
                                                          brought[i], joint);
            changed = true;
          }
    }
  if (changed)
    tidy_blocks (f);
  return changed;
}

} // namespace

bool
remove_dead_code (function &f)
{
  for (bool is_first : { true, false })
    if (is_first || join_equal_edges (f))
      {
        marker pass (f);
        pass.mark ();
        pass.sweep ();
        tidy_blocks (f);
      }
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
