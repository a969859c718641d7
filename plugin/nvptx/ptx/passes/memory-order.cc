/* Keeping code that waits for other threads working.

   ptxas may take a plain load out of a loop, all the more once it knows the
   address space and sees no call.  So the loads that poll become volatile,
   which only forbids that.

   A barrier orders memory within its block.  OpenMP's flush also holds between
   teams, but only code that reads what another team is writing can tell.  Such
   a kernel gets a fence at each barrier.

   GCC ends a vector loop of OpenACC with no barrier, and counts on the lanes to
   leave it in step.  But a lane that spins, as in our malloc or printf, lets
   the others go on without it.  So such code gets a barrier of the warp there,
   where all its lanes come.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/analysis/waiting.h"
#include "plugin/nvptx/ptx/ir/text.h"
#include "plugin/nvptx/ptx/passes/passes.h"

#include <set>

namespace gomp::plugin::nvptx::ptx
{

/* Whether F or a callee polls by an instruction that COUNTS.  Of F itself, only
   the code that is run by LARGEST or a smaller unit is looked at.  */
static bool
reaches_poll (function &f, const call_graph &calls, unit largest,
              bool counts (const instruction &))
{
  std::set<symbol> seen;
  std::vector<symbol> left;
  auto examine = [&] (function &code) {
    const unit scope = &code == &f ? largest : unit::team;
    for (const instruction &each : code.instructions ())
      if (each.op == opcode::call && each.run_by >= scope
          && calls.find (each.operands[0].id)
          && !calls.find (each.operands[0].id)->is_service
          && seen.insert (each.operands[0].id).second)
        left.push_back (each.operands[0].id);
    const std::vector<site> reads
        = polling_reads (code, control_flow (code), definitions (code));
    return std::ranges::any_of (reads, [&] (const site &each) {
      return each->run_by >= scope && counts (*each.what);
    });
  };

  bool found = examine (f);
  while (!found && !left.empty ())
    {
      function callee = calls.find (left.back ())->code;
      left.pop_back ();
      enter_ssa (callee);
      found = examine (callee);
    }
  return found;
}

bool
polls (function &f, const call_graph &calls)
{
  return reaches_poll (f, calls, unit::team, [] (const instruction &each) {
    return each.update != opcode::mov || each.op == opcode::ld;
  });
}

bool
locks_in_simd (function &f, const call_graph &calls)
{
  return reaches_poll (f, calls, unit::lane, [] (const instruction &each) {
    return each.op == opcode::atom;
  });
}

/* The plain loads with which F, in SSA form, polls memory that others reach. */
static std::vector<instruction *>
plain_polls (function &f, const definitions &made)
{
  const std::vector<site> polls = polling_reads (f, control_flow (f), made);
  std::vector<instruction *> found;
  if (polls.empty ())
    return found;
  const addresses pointers (f);
  for (const site &each : polls)
    if (each->op == opcode::ld && !each->is_ordered ()
        && !pointers.is_private (*each.what) && each->where != space::local
        && each->where != space::constant)
      found.push_back (each.what);
  return found;
}

/* The analysis needs a copy in SSA form, whose loads have their numbers in
   place of their offsets.  */
bool
keep_polling (function &f, const module &code)
{
  if (f.has (opcode::opaque))
    return false;
  std::vector<instruction *> loads;
  for (instruction &each : f.instructions ())
    if (each.op == opcode::ld)
      loads.push_back (&each);

  function copy = f;
  int64_t number = 0;
  for (instruction &each : copy.instructions ())
    if (each.op == opcode::ld)
      each.offset = ++number;
  make_frames_static (copy, code);
  remove_guards (copy);
  enter_ssa (copy);
  const std::vector<bool> escapes = addresses (copy).escapes;
  for (size_t i = 0; i < escapes.size (); i++)
    if (!escapes[i])
      copy.variables[i].owner = unit::lane;

  const std::vector<instruction *> polls
      = plain_polls (copy, definitions (copy));
  for (const instruction *each : polls)
    if (each->offset > 0 && each->offset <= number)
      loads[each->offset - 1]->spelling = ".volatile";
  return !polls.empty ();
}

bool
order_memory (function &f)
{
  const definitions made (f);
  for (instruction *each : plain_polls (f, made))
    each->spelling = ".volatile";

  const bool communicates
      = std::ranges::any_of (f.instructions (), [] (const instruction &each) {
          return each.op == opcode::atom || each.op == opcode::fence
                 || each.is_ordered ();
        });
  const bool forks = f.has (opcode::omp_fork);
  for (instruction &each : f.instructions ())
    if (each.op == opcode::omp_barrier
        && (!forks || made.constant (each.operands[0]) == 1))
      each = communicates ? instruction{ opcode::fence, {}, 0, {}, "membar.gl" }
                          : instruction ();
  f.erase_cleared ();
  return communicates;
}

void
join_vector_loops (function &f)
{
  for (instruction &each : f.instructions ())
    if (each.spelling == vector_loop_end)
      each.spelling = "bar.warp.sync", each.operands = { immediate (-1) };
}

} // namespace gomp::plugin::nvptx::ptx
