/* Pausing between attempts to take a lock.

   With a thread for each lane, so many may spin on one lock that its holder's
   own accesses wait behind theirs.  A pause changes only how long a thread
   takes, and lets the other lanes of its warp run.  */

#include "plugin/nvptx/ptx/analysis/waiting.h"
#include "plugin/nvptx/ptx/passes/passes.h"

#include <set>

namespace gomp::plugin::nvptx::ptx
{

bool
add_back_off (function &f)
{
  constexpr int first_pause = 64, longest_pause = 1 << 16;
  const control_flow flow (f);
  std::set<block_id> loops;
  for (const site &each : polling_reads (f, flow, definitions (f)))
    if (each->op == opcode::atom)
      loops.insert (flow.loop_of (each.block));
  if (loops.empty ())
    return false;

  leave_ssa (f);
  for (block_id header : loops)
    {
      const reg nanoseconds = f.add_register (32);
      builder out (f, f.add_block (terminator::jump (header)));
      out.act (opcode::sleep, "nanosleep.u32", { nanoseconds });
      const reg doubled
          = out.apply (opcode::add, u32, { nanoseconds, nanoseconds });
      out.add ({ opcode::min,
                 u32,
                 nanoseconds,
                 { doubled, immediate (longest_pause) } });

      for (block_id from : flow.predecessors[header])
        if (flow.retreats (from, header))
          std::ranges::replace (f.blocks[from].end.targets (), header, out.at);
        else
          builder (f, from).assign (nanoseconds, immediate (first_pause));
    }
  enter_ssa (f);
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
