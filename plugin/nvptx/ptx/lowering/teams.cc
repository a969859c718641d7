/* Teams as blocks.

   A block runs the team of its own number, and then those that the launch has
   no block for.  The counts follow the clauses as in the device's libgomp, but
   stay in registers, so that any kernels can run at the same time.  The host
   has already applied the ICVs to the size of the launch.  */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

void
lower_teams (function &f)
{
  leave_ssa (f);
  const reg granted = read_parameter (f, thread_limit_parameter);
  const reg by_default = read_parameter (f, default_threads_parameter);
  builder entry (f, 0);
  const reg blocks = entry.special ("%nctaid.x");
  const reg team = entry.copy (u32, immediate (0)),
            teams = entry.copy (u32, immediate (1));
  const reg limit = entry.copy (u32, granted);

  auto unless_zero = [] (builder &out, operand given, operand otherwise) {
    return out.apply (
        opcode::selp, u32,
        { otherwise, given,
          out.compare (condition::eq, u32, given, immediate (0)) });
  };
  auto next_team = [&] (builder &out, const instruction &call) {
    const operand least = call.operands[0], most = call.operands[1];
    out.when (
        out.compare (condition::ne, u32, call.operands[3], immediate (0)),
        [&] {
          out.add ({ opcode::min,
                     u32,
                     limit,
                     { unless_zero (out, call.operands[2], limit),
                       immediate (INT32_MAX) } });
          const reg launched = out.apply (
              opcode::min, u32, { unless_zero (out, most, blocks), blocks });
          out.add (
              { opcode::max,
                u32,
                teams,
                { launched, out.apply (opcode::min, u32, { least, most }) } });
          out.assign (team, out.special ("%ctaid.x"));
        },
        [&] { out.add ({ opcode::add, u32, team, { team, blocks } }); });
    out.add ({ opcode::selp,
               u32,
               call.result,
               { immediate (1), immediate (0),
                 out.compare (condition::lt, u32, team, teams) } });
  };

  rewrite_each (f, [&] (builder &out, instruction &each) {
    switch (each.op)
      {
      case opcode::omp_teams:
        next_team (out, each);
        return false;
      case opcode::omp_team_num:
      case opcode::omp_num_teams:
      case opcode::omp_thread_limit:
        out.assign (each.result, each.op == opcode::omp_team_num    ? team
                                 : each.op == opcode::omp_num_teams ? teams
                                                                    : limit);
        return false;
      case opcode::omp_max_threads:
        out.assign (each.result, by_default);
        return false;
      case opcode::omp_fork:
        /* From here on, its operand is the number of threads.  */
        each.operands[0]
            = out.apply (opcode::min, u32,
                         { unless_zero (out, each.operands[0], by_default),
                           out.apply (opcode::min, u32, { limit, granted }) });
        return true;
      case opcode::omp_data:
      case opcode::omp_schedule:
        each.op = opcode::mov;
        return true;
      default:
        return each.op != opcode::omp_turn;
      }
  });
}

} // namespace gomp::plugin::nvptx::ptx
