/* A lock for each team, in place of libgomp's one for the device.

   The threads of a team end a reduction by merging their values into the
   team's, under GOMP_atomic_start.  If all such regions of a kernel's threads
   touch only variables whose addresses never leave the team, they need to
   exclude only that team's threads.  The team's sequential code keeps libgomp's
   lock, and never runs beside them.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/analysis/atomic-lock.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

static bool
stays_in_team (const addresses &pointers, const lock_region &region)
{
  auto is_unseen = [&] (const instruction *each) {
    if (!each->accesses_memory () || each->is_pure ())
      return each->is_pure ();
    const uint32_t which = pointers.target (*each).variable;
    return which != none && !pointers.escapes[which];
  };
  return region.calls[0]->run_by == unit::thread
         && std::ranges::all_of (region.code, is_unseen);
}

bool
give_teams_locks (function &f, const module &code)
{
  if (!f.has (opcode::omp_fork))
    return false;
  std::vector<lock_region> regions
      = lock_regions_of (f, code).value_or (std::vector<lock_region> ());
  std::erase_if (regions, [] (const lock_region &each) {
    return each.calls[0]->run_by == unit::team;
  });
  if (regions.empty ())
    return false;
  const addresses pointers (f);
  if (!std::ranges::all_of (regions, [&] (const lock_region &each) {
        return stays_in_team (pointers, each);
      }))
    return false;

  leave_ssa (f);
  const reg lock = builder (f, 0).copy (
      u64, f.add_variable ({ 4, 4, space::shared, unit::team }));
  const block_id first = f.add_block (f.blocks[0].end);
  f.blocks[0].end = terminator::jump (first);
  builder (f, first).store (u32, space::shared, lock, immediate (0));

  const symbol start = code.find_visible ("GOMP_atomic_start"),
               end = code.find_visible ("GOMP_atomic_end");
  rewrite_each (f, [&] (builder &out, const instruction &each) {
    if (each.run_by != unit::thread
        || !(each.calls (start) || each.calls (end)))
      return true;
    auto exchange = [&] (bool taken) {
      return out.value ({ .op = opcode::atom,
                          .of = b32,
                          .operands = { lock, immediate (taken) },
                          .where = space::shared,
                          .run_by = unit::thread,
                          .once = true },
                        32);
    };
    if (each.calls (start))
      out.repeat ([&] {
        return out.compare (condition::ne, u32, exchange (true), immediate (0));
      });
    out.add ({ .op = opcode::fence,
               .spelling = "membar.cta",
               .run_by = unit::thread });
    if (each.calls (end))
      exchange (false);
    return false;
  });
  enter_ssa (f);
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
