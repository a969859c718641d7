#include "plugin/nvptx/ptx/analysis/value-numbers.h"

#include "plugin/nvptx/ptx/analysis/folding.h"

namespace gomp::plugin::nvptx::ptx
{

value_numbers::value_numbers (const function &f, const dominator_tree &tree,
                              suppositions supposed)
    : m_function (f), m_tree (tree), m_supposed (std::move (supposed)),
      m_varies (f.registers.size ()), m_entered_late (f.blocks.size ())
{
  constexpr unsigned most_attempts = 12;
  unsigned attempts = 0;
  do
    {
      if (++attempts == most_attempts)
        for (block_id to : tree.order)
          for (block_id from : tree.predecessors[to])
            if (tree.rank[from] >= tree.rank[to])
              m_entered_late[to] = true;

      table = {};
      m_values.assign (f.registers.size (), 0);
      m_is_own.assign (f.registers.size (), false);
      m_runs = m_entered_late;
      m_runs[0] = true;
      /* All that dominates a block has run before it.  */
      for (block_id each : tree.order | std::views::reverse)
        if (m_runs[each])
          m_runs[tree.parent[each]] = true;
      for (block_id each : tree.order)
        if (m_runs[each])
          evaluate (each);
    }
  while (refute_suppositions ());
}

std::optional<int64_t>
value_numbers::constant (operand which) const
{
  if (which.is_constant ())
    return which.bits;
  if (!which.is_reg () || !m_values[which.id])
    return std::nullopt;
  return table.as_constant (m_values[which.id]);
}

bool
value_numbers::flows (block_id from, block_id to) const
{
  const terminator &end = m_function.blocks[from].end;
  if (!m_runs[from])
    return false;
  const std::optional<int64_t> taken
      = end.predicate ? constant (end.predicate) : std::nullopt;
  return !taken || end.next[!*taken] == to;
}

/* The values that come round a cycle are supposed to agree with the others.  */
value
value_numbers::merge (const instruction &phi, block_id home)
{
  value common = 0;
  bool varies = m_varies[phi.result] || m_entered_late[home];
  for (const operand &each : phi.operands)
    if (m_tree.rank[each.bits] < m_tree.rank[home] && flows (each.bits, home))
      {
        varies |= common && common != m_values[each.id];
        common = m_values[each.id];
      }
  if (common && !varies)
    return common;
  m_is_own[phi.result] = true;
  return table.unknown (m_function.width (phi.result));
}

void
value_numbers::evaluate (block_id id)
{
  const block &here = m_function.blocks[id];
  for (const instruction &each : here.code)
    if (!each.result)
      continue;
    else if (auto supposed = m_supposed.find (each.result);
             supposed != m_supposed.end ())
      {
        m_values[each.result]
            = table.unknown (m_function.width (each.result), supposed->second);
        /* GCC's SIMT loops take it that a lane's first iteration can be
         * counted. */
        if (each.spelling == "%laneid")
          table.offsets_in_range.push_back (m_values[each.result]);
      }
    /* Under suppositions, the lanes that a shuffle reads are of the same kind.
     */
    else if (!m_supposed.empty () && each.spelling == "shfl.sync.bfly.b32"
             && constant (each.operands[0]))
      m_values[each.result]
          = table.constant (constant (each.operands[0]).value_or (0), 32);
    else
      m_values[each.result] = each.op == opcode::phi
                                  ? merge (each, id)
                                  : fold (m_function, each, m_values, table);

  for (block_id next : here.end.targets ())
    if (m_tree.rank[next] > m_tree.rank[id] && flows (id, next))
      m_runs[next] = true;
}

bool
value_numbers::refute_suppositions ()
{
  bool refuted = false;
  for (block_id to : m_tree.order)
    for (block_id from : m_tree.predecessors[to])
      if (m_tree.rank[from] < m_tree.rank[to] || !flows (from, to))
        continue;
      else if (!m_runs[to])
        m_entered_late[to] = refuted = true;
      else
        for (const instruction &phi : m_function.blocks[to].code)
          {
            if (phi.op != opcode::phi)
              break;
            for (const operand &each : phi.operands)
              if (each.bits == from && !m_is_own[phi.result]
                  && m_values[each.id] != m_values[phi.result])
                m_varies[phi.result] = refuted = true;
          }
  return refuted;
}

} // namespace gomp::plugin::nvptx::ptx
