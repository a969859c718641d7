/* Reading a lock before trying to take it.

   With a thread for each lane, so many may spin on one lock that its holder's
   own accesses wait behind their atomic operations.  The reads of a whole warp
   cost only one access.  An exchange that finds its own value, and a swap that
   fails, are no more than such a read.

   A pause would not help.  The lane that wins waits for the rest of its warp,
   and so would hold the lock while they sleep.  */

#include "plugin/nvptx/ptx/analysis/waiting.h"
#include "plugin/nvptx/ptx/passes/passes.h"

#include <set>

namespace gomp::plugin::nvptx::ptx
{

bool
test_locks_first (function &f)
{
  std::set<reg> attempts;
  for (const site &each : polling_reads (f, control_flow (f), definitions (f)))
    if (each->op == opcode::atom && !each->is_ordered ()
        && (each->update == opcode::mov || each->update == opcode::selp))
      attempts.insert (each->result);
  if (attempts.empty ())
    return false;

  leave_ssa (f);
  rewrite_each (f, [&] (builder &out, const instruction &each) {
    if (!attempts.contains (each.result))
      return true;
    instruction &read = out.add (each);
    read.op = opcode::ld, read.spelling = ".volatile", read.once = false;
    read.operands.resize (1);
    out.when (
        out.compare (each.update == opcode::mov ? condition::ne : condition::eq,
                     each.of.as ('b'), each.result, each.operands[1]),
        [&] { out.add (each); });
    return false;
  });
  enter_ssa (f);
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
