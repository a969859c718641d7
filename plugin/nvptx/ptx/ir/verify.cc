/* Checking that a function is well formed.  */

#include "plugin/nvptx/ptx/ir/function.h"
#include "plugin/nvptx/ptx/ir/lexer.h"

namespace gomp::plugin::nvptx::ptx
{

/* The number of operands that WHAT must have, or -1 for any.  */
static int
arity (const instruction &what)
{
  using enum opcode;
  switch (what.op)
    {
    case special:
    case clock:
    case parameter:
    case omp_team_num:
    case omp_num_teams:
    case omp_thread_limit:
    case omp_max_threads:
    case omp_thread_num:
    case omp_join:
      return 0;
    case mov:
    case neg:
    case bit_not:
    case cvt:
    case cvta:
    case address:
    case set_result:
    case rounded:
    case ld:
    case omp_data:
    case omp_fork:
    case omp_is_member:
    case omp_barrier:
    case omp_schedule:
    case omp_release:
      return 1;
    case atom:
      return what.update == selp ? 3 : 2;
    case selp:
    case assume:
    case omp_combine:
    case omp_turn:
    case omp_pair:
      return 3;
    case omp_teams:
    case omp_allocate:
      return 4;
    case compute:
    case phi:
    case call:
    case collective:
    case barrier:
    case fence:
    case sleep:
    case trap:
    case opaque:
      return -1;
    default:
      return 2;
    }
}

static const char *
fault_in (const function &f, const instruction &what)
{
  if (arity (what) >= 0 && int (what.operands.size ()) != arity (what))
    return "an instruction has the wrong number of operands";
  if (what.result >= f.registers.size ())
    return "a result is not a register";
  if (f.in_ssa ? what.guard : what.op == opcode::phi)
    return "an instruction does not suit the form of its function";
  for (const operand &each : what.operands)
    if ((each.is_reg () && (!each.id || each.id >= f.registers.size ()))
        || (each.what == operand::kind::variable
            && each.id >= f.variables.size ()))
      return "an operand is not declared";

  /* The value numbers rely on the widths of what they interpret.  */
  if (what.op > opcode::cvta)
    return nullptr;
  if (f.width (what.result) != (what.op == opcode::setp ? 1 : what.of.width))
    return "a result has the wrong width";
  const bool shifts = what.op == opcode::shl || what.op == opcode::shr;
  for (size_t i = 0; i < what.operands.size (); i++)
    if (const operand &each = what.operands[i]; each.is_reg ())
      if (const unsigned width = f.width (each.id);
          what.op == opcode::cvt ? width < what.from.width
          : i == 2               ? width != 1
          : i == 1 && shifts     ? width != 32
                                 : width != what.of.width)
        return "an operand has the wrong width";
  return nullptr;
}

static const char *
fault_in (const function &f)
{
  std::vector<bool> defined (f.registers.size ());
  for (const block &each : f.blocks)
    {
      for (block_id target : each.end.targets ())
        if (target == 0 || target >= f.blocks.size ())
          return "a jump has no target";
      if ((each.end.what == terminator::kind::branch)
          != (f.width (each.end.predicate) == 1))
        return "a branch has no predicate";
      for (const instruction &what : each.code)
        {
          if (const char *fault = fault_in (f, what))
            return fault;
          if (f.in_ssa && what.result && defined[what.result])
            return "a register is assigned twice";
          defined[what.result] = true;
        }
    }

  if (f.in_ssa)
    for (const instruction &what : f.instructions ())
      for (const operand &each : what.operands)
        if (each.is_reg () && !defined[each.id])
          return "a register is never assigned";
  return nullptr;
}

void
verify (const function &f, std::string_view after)
{
  if (const char *fault = fault_in (f))
    throw malformed (fault + (" after " + std::string (after)));
}

} // namespace gomp::plugin::nvptx::ptx
