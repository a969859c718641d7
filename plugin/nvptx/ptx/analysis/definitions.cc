#include "plugin/nvptx/ptx/analysis/definitions.h"

#include <numeric>

namespace gomp::plugin::nvptx::ptx
{

definitions::definitions (function &f)
    : m_sites (f.registers.size ()), m_visit (f.registers.size ())
{
  for (block_id id : f.block_ids ())
    for (instruction &each : f.blocks[id].code)
      if (each.result)
        m_sites[each.result] = { &each, id };
}

instruction *
definitions::made_by (operand value, opcode op) const
{
  instruction *found = value.is_reg () ? m_sites[value.id].what : nullptr;
  return found && found->op == op ? found : nullptr;
}

std::optional<int64_t>
definitions::constant (operand value) const
{
  if (const instruction *copy = made_by (value, opcode::mov))
    value = copy->operands[0];
  return value.is_constant () ? std::optional (value.bits) : std::nullopt;
}

uses::uses (function &f) : m_starts (f.registers.size () + 1)
{
  f.for_each_use ([this] (reg used) { m_starts[used]++; });
  std::partial_sum (m_starts.begin (), m_starts.end (), m_starts.begin ());
  m_sites.resize (m_starts.back ());
  for (block_id id : f.block_ids ())
    {
      for (instruction &user : f.blocks[id].code)
        for (const operand &used : user.operands)
          if (used.is_reg ())
            m_sites[--m_starts[used.id]] = { &user, id };
      if (const reg used = f.blocks[id].end.predicate)
        m_sites[--m_starts[used]] = { nullptr, id };
    }
}

} // namespace gomp::plugin::nvptx::ptx
