/* A team for each lane.

   With as many teams as iterations (turns.cc), each team's parallel region has
   one iteration, which is its first thread's.  If the other threads provably do
   nothing, however many the program asks for, they need not run.  A team is
   then one lane, and all its memory is that lane's.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

/* GCC calls GOMP_teams4 in a loop, which runs a team each time that the answer
   is true.  A block is free to run just one, so the answer is "true" at the
   first call, and "false" at the second.  A copy of the code for each stage
   lets those fold.  A call that is left in the last copy was not such a loop.
 */
void
run_one_team (function &f)
{
  leave_ssa (f);
  std::vector<block_id> calls;
  for (block_id id = 0; id < f.blocks.size (); id++)
    if (auto call = std::ranges::find (f.blocks[id].code, opcode::omp_teams,
                                       &instruction::op);
        call != f.blocks[id].code.end ())
      {
        f.split (id, call - f.blocks[id].code.begin () + 1);
        calls.push_back (id);
      }

  block_set all (f.blocks.size (), true);
  all[0] = false;
  const std::vector<block_id> during = f.clone (all), after = f.clone (all);
  for (block_id id : calls)
    {
      const block_id next = f.blocks[id].end.next[0];
      for (auto [from, to] :
           { std::pair (id, during[next]), { during[id], after[next] } })
        {
          instruction &call = f.blocks[from].code.back ();
          call = { opcode::mov, u32, call.result, { call.operands[3] } };
          f.blocks[from].end = terminator::jump (to);
        }
      /* What follows would only be thrown away.  */
      f.blocks[after[id]].end = { terminator::kind::stop };
    }
  enter_ssa (f);
}

void
make_variables_private (function &f)
{
  for (variable &each : f.variables)
    each.owner = unit::lane;
  for (instruction &each : f.instructions ())
    each.run_by = unit::lane;
}

bool
dissolve_regions (function &f)
{
  constexpr int most_threads = 1024;
  for (const parallel_region &region : parallel_regions (f))
    {
      const schedule loop = thread_schedule (f, region);
      suppositions others;
      for (reg each : loop.numbers)
        others[each] = { 1, most_threads - 1 };
      for (reg each : loop.counts)
        others[each] = { 2, most_threads };
      if (loop.is_read
          || !is_idle (f, region.body, others, idleness::removable))
        return false;
    }

  for (instruction &each : f.instructions ())
    if (each.op == opcode::omp_join)
      each = {};
    else if (each.op == opcode::omp_fork || each.op == opcode::omp_is_member
             || each.op == opcode::omp_thread_num)
      each = { opcode::mov,
               each.of,
               each.result,
               { immediate (each.op != opcode::omp_thread_num) } };
    else if (each.op == opcode::omp_data)
      each.op = opcode::mov;
  f.erase_cleared ();
  return true;
}

/* The threads of a kernel's only region share nothing but global memory, if its
   sequential part has no effects and reads only what cannot change.  Each can
   then run that part for itself, as a team does.  */
bool
threads_as_teams (function &f)
{
  const std::vector<parallel_region> regions = parallel_regions (f);
  if (regions.size () != 1 || f.has (opcode::omp_barrier)
      || f.has (opcode::omp_team_num) || f.has (opcode::omp_num_teams))
    return false;
  const parallel_region &region = regions[0];
  if (control_flow (f).loop_of (region.fork) != none
      || definitions (f).constant (
             f.blocks[region.fork].code.back ().operands[0])
             != 0)
    return false;
  for (block_id id : f.block_ids ())
    for (const instruction &each : f.blocks[id].code)
      if (each.op == opcode::address
              ? each.operands[0].what == operand::kind::variable
                    && f.variables[each.operands[0].id].owner == unit::team
              : !region.body.contains (id) && !each.is_pure ()
                    && each.op != opcode::omp_fork
                    && each.op != opcode::omp_join)
        return false;

  for (instruction &each : f.instructions ())
    if (each.op == opcode::omp_join)
      each = {};
    else if (each.op == opcode::omp_is_member)
      each = { opcode::mov, pred, each.result, { immediate (1) } };
    else if (each.op == opcode::omp_fork || each.op == opcode::omp_thread_num)
      each = { each.op == opcode::omp_fork ? opcode::omp_num_teams
                                           : opcode::omp_team_num,
               u32, each.result };
  f.erase_cleared ();
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
