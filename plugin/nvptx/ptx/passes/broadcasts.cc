/* Values that each lane of an OpenACC gang works out for itself.

   Between loops GCC runs only a gang's first lane, and then shuffles each of
   its registers to the others.  Most of those hold arguments.  This is for a
   gang that is one warp.

   A block that only the first lane runs may be run by all, if it has no effects
   and they give it the first lane's operands.  They then make the loads that
   the first makes, at the same point, except from a frame, of which each lane
   has its own at one address.  The barrier that follows shows that the first
   lane is among them, and keeps its later stores behind their loads.  We add
   one that keeps its earlier stores ahead, since GCC ends a vector loop with
   none.  So they get what the shuffles would bring.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

namespace
{

class broadcast_remover
{
public:
  explicit broadcast_remover (function &f)
      : m_function (f), m_original (f), m_made (m_original),
        m_pointers (m_original), m_tree (successors_of (f), 0),
        m_first (f.registers.size ()), m_runs_for (f.blocks.size (), none)
  {
  }

  bool run ();

private:
  bool is (operand, int64_t) const;
  bool is_special (operand, std::string_view name) const;
  bool is_broadcast (const instruction &) const;
  reg whole_of (const instruction &pack) const;
  void find_lone_block (block_id);
  reg first_lanes (const instruction &, block_id home, builder &);

  function &m_function;
  function m_original;
  const definitions m_made;
  const addresses m_pointers;
  const dominator_tree m_tree;
  /* For each register, one in which all lanes have the first lane's value.  */
  std::vector<reg> m_first;
  /* For a block that only the first lane runs, where all can do that instead.
   */
  std::vector<block_id> m_runs_for;
  /* The last such block whose loads have got a barrier before them.  */
  block_id m_last_ordered = none;
};

bool
broadcast_remover::is (operand given, int64_t value) const
{
  const std::optional<int64_t> bits = m_made.constant (given);
  return bits && uint32_t (*bits) == uint32_t (value);
}

bool
broadcast_remover::is_special (operand given, std::string_view name) const
{
  const instruction *source = m_made.made_by (given, opcode::special);
  return source && source->spelling == name;
}

bool
broadcast_remover::is_broadcast (const instruction &what) const
{
  return what.spelling == "shfl.sync.idx.b32" && what.operands[0].is_reg ()
         && is (what.operands[1], 0) && is (what.operands[2], warp_size - 1)
         && is (what.operands[3], -1);
}

/* The register whose two halves PACK gets by broadcasts, or zero.  */
reg
broadcast_remover::whole_of (const instruction &pack) const
{
  operand halves[2];
  for (size_t i = 0; i < 2; i++)
    {
      const instruction *sent
          = m_made.made_by (pack.operands[i], opcode::collective);
      const instruction *cut
          = sent && is_broadcast (*sent)
                ? m_made.made_by (sent->operands[0], opcode::cvt)
                : nullptr;
      if (!cut || cut->from != u64 || cut->of != u32)
        return 0;
      halves[i] = cut->operands[0];
    }
  const instruction *high = m_made.made_by (halves[1], opcode::shr);
  return high && high->of == u64 && halves[0].is_reg ()
                 && high->operands[0].is (halves[0].id)
                 && is (high->operands[1], 32)
             ? halves[0].id
             : 0;
}

/* Looks for such a block straight after the block FORK.  */
void
broadcast_remover::find_lone_block (block_id fork)
{
  const terminator &end = m_original.blocks[fork].end;
  const instruction *test
      = end.predicate ? m_made.made_by (end.predicate, opcode::setp) : nullptr;
  if (fork == 0 || !test || test->test != condition::ne || test->of.width != 32
      || !is_special (test->operands[0], "%tid.x")
      || !is (test->operands[1], 0))
    return;

  const auto [join, lone] = end.next;
  const block &body = m_original.blocks[lone];
  const auto &after = m_original.blocks[join].code;
  const auto wait = std::ranges::find_if (after, &instruction::has_effects);
  if (m_tree.predecessors[lone].size () == 1
      && m_tree.predecessors[join].size () == 2 && body.end.count () == 1
      && body.end.next[0] == join
      && std::ranges::none_of (body.code, &instruction::has_effects)
      && wait != after.end () && wait->spelling == "bar.warp.sync"
      && is (wait->operands[0], -1))
    m_runs_for[lone] = fork;
}

/* A register in which all lanes have what WHAT gives the first, or zero.  Any
   code for that goes to OUT.  */
reg
broadcast_remover::first_lanes (const instruction &what, block_id home,
                                builder &out)
{
  const bool is_lone = m_runs_for[home] != none;
  if (what.op == opcode::phi)
    {
      for (const operand &each : what.operands)
        if (m_runs_for[each.bits] != none)
          return m_first[each.id];
      return 0;
    }
  if (is_broadcast (what))
    return m_first[what.operands[0].id] ? m_first[what.operands[0].id]
                                        : what.result;
  if (const reg whole = what.op == opcode::pack ? whole_of (what) : 0;
      m_first[whole])
    return m_first[whole];
  if (what.op == opcode::special
          ? what.spelling != "%ctaid.x" && what.spelling != "%nctaid.x"
          : !(what.op == opcode::ld ? is_lone && !m_pointers.may_be_local (what)
                                    : what.is_pure ()))
    return 0;

  instruction copy = what;
  bool differs = is_lone;
  for (operand &each : copy.operands)
    if (each.is_reg () && m_first[each.id])
      differs |= std::exchange (each.id, m_first[each.id]) != each.id;
    else if (!each.is_constant ())
      return 0;
  if (!what.is_pure () && std::exchange (m_last_ordered, home) != home)
    out.act (opcode::collective, "bar.warp.sync", { immediate (-1) });
  return differs ? out.value (std::move (copy), m_function.width (what.result))
                 : what.result;
}

bool
broadcast_remover::run ()
{
  function &f = m_function;
  bool changed = false;
  for (block_id id : m_tree.order)
    {
      builder here (f, id),
          common (f, m_runs_for[id] == none ? id : m_runs_for[id]);
      f.blocks[id].code.clear ();
      for (const instruction &each : m_original.blocks[id].code)
        {
          const reg first = each.result ? first_lanes (each, id, common) : 0;
          m_first[each.result] = first;
          if (first && first != each.result
              && (is_broadcast (each)
                  || (each.op == opcode::pack && whole_of (each))))
            {
              here.add ({ opcode::rounded,
                          { 'b', uint8_t (f.width (first)) },
                          each.result,
                          { first } });
              changed = true;
            }
          else
            here.add (each);
        }
      find_lone_block (id);
    }
  if (!changed)
    f = std::move (m_original);
  return changed;
}

} // namespace

bool
remove_broadcasts (function &f)
{
  return broadcast_remover (f).run ();
}

} // namespace gomp::plugin::nvptx::ptx
