#include "emulator/gcn/isa/instruction.h"

namespace emulator::gcn::isa
{

opcode_table::opcode_table ()
{
  add_scalar_opcodes (*this);
  add_control_opcodes (*this);
  add_integer_opcodes (*this);
  add_floating_opcodes (*this);
  add_division_opcodes (*this);
  add_comparison_opcodes (*this);
  add_cross_lane_opcodes (*this);
  add_memory_opcodes (*this);
}

/* The table is never destroyed, since kernels run during exit.  */
const opcode_table &
opcode_table::get ()
{
  static const opcode_table table;
  return table;
}

void
opcode_table::add (family space, const row &r)
{
  m_opcodes[unsigned (space)][r.number]
      = new opcode{ r.meaning, std::string (r.name), space, r.number, r.since };
}

void
opcode_table::add (family space, std::span<const row> rows)
{
  for (const row &r : rows)
    add (space, r);
}

const opcode *
opcode_table::find (family space, unsigned number) const
{
  return m_opcodes[unsigned (space)][number];
}

} // namespace emulator::gcn::isa
