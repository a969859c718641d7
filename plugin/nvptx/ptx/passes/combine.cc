/* One update for each block, in place of one for each thread.

   A red gives its thread nothing back.  If it is the thread's last act, apart
   from other such updates, then putting it off equals a thread that ran late.
   All the updates of one address can then be applied together, since their
   operation is commutative and associative.  For floating-point sums that holds
   only up to rounding, but their order was never defined.

   The same goes for the teams that share a block in the flat mapping.  A thread
   must not run so late that another waits for it, so this pass is not for a
   kernel that polls.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/analysis/folding.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

namespace
{

constexpr size_t most_accumulators = 32;

struct deferred
{
  block_id home;
  instruction update;
  /* The instructions that compute its address, in order.  */
  std::vector<instruction> address;
};

class combiner
{
public:
  combiner (function &f, bool wide)
      : m_function (f), m_wide (wide), m_flow (f), m_made (f), m_pointers (f)
  {
  }

  /* Takes the updates that can be put off out of PART.  */
  std::vector<deferred> take_from (const scope &part);

private:
  bool can_defer (const instruction &, const auto &is_inside,
                  std::vector<instruction> &address) const;

  function &m_function;
  const bool m_wide;
  const control_flow m_flow;
  const definitions m_made;
  const addresses m_pointers;
};

/* The block's first lane must be able to compute the address for all.  */
bool
combiner::can_defer (const instruction &update, const auto &is_inside,
                     std::vector<instruction> &address) const
{
  if (update.op != opcode::red || update.is_ordered ()
      || (m_wide && update.run_by == unit::lane)
      || m_pointers.may_be_local (update))
    return false;

  std::vector<reg> sources
      = m_made.sources (update.operands[0].id, [&] (const site &each) {
          return is_inside (each.block);
        });
  std::ranges::sort (sources, {}, [this] (reg each) {
    return std::pair (m_flow.rank[m_made[each].block], m_made[each].what);
  });
  for (reg each : sources)
    {
      const instruction &step = *m_made[each].what;
      if (!step.is_pure () || step.op == opcode::phi
          || step.op == opcode::special
          || (step.op == opcode::ld && m_made[step.operands[0].id].block != 0))
        return false;
      address.push_back (step);
    }
  return true;
}

std::vector<deferred>
combiner::take_from (const scope &part)
{
  /* What comes before a loop of turns is the same in all lanes.  */
  block_id turns = none;
  for (block_id id : m_flow.order)
    if (part.contains (id) && m_function.blocks[id].has (opcode::omp_turn))
      turns = id;
  auto is_inside = [&] (block_id id) {
    return turns == none ? part.contains (id) : m_flow.contains (turns, id);
  };

  std::vector<deferred> found;
  block_set starts_quiet (m_function.blocks.size ());
  for (block_id id : m_flow.order | std::views::reverse)
    if (is_inside (id))
      {
        bool quiet = std::ranges::all_of (
            m_function.blocks[id].end.targets (), [&] (block_id next) {
              return next == turns
                     || (is_inside (next)
                             ? starts_quiet[next]
                             : turns == none
                                   || m_flow.dominates (
                                       id, m_flow.predecessors[turns].back ()));
            });
        for (instruction &each :
             m_function.blocks[id].code | std::views::reverse)
          if (std::vector<instruction> address;
              quiet && found.size () < most_accumulators
              && can_defer (each, is_inside, address))
            {
              found.push_back ({ id, each, std::move (address) });
              each.op = opcode::omp_combine;
            }
          else
            quiet
                &= each.is_pure ()
                   || (each.accesses_memory () && m_pointers.is_private (each));
        starts_quiet[id] = quiet;
      }
  std::ranges::reverse (found);
  return found;
}

/* UPDATES are the omp_combine instructions of a part of F, in order.  */
void
accumulate (function &f, std::span<const deferred> updates, block_id start,
            block_id end)
{
  block_id last_home = none;
  reg happened = 0;
  for (const auto &[home, update, address] : updates)
    {
      const reg sum = f.add_register (update.of.width);
      builder (f, start).assign (
          sum,
          immediate (neutral_element (update.update, update.of), update.of));
      if (std::exchange (last_home, home) != home)
        {
          happened = f.add_register (1);
          builder (f, start).assign (happened, immediate (0));
          builder (f, home).assign (happened, immediate (1));
        }
      *std::ranges::find (f.blocks[home].code, opcode::omp_combine,
                          &instruction::op)
          = { update.update, update.of, sum, { sum, update.operands[1] } };

      builder out (f, end);
      for (const instruction &each : address)
        out.add (each);
      instruction &combined = out.add (update);
      combined.op = opcode::omp_combine;
      combined.operands = { update.operands[0], sum, happened };
    }
}

} // namespace

bool
combine_updates (function &f, bool wide)
{
  if (!f.has (opcode::red))
    return false;
  std::vector<scope> parts;
  for (const parallel_region &each : parallel_regions (f))
    parts.push_back (each.body);
  if (parts.empty () && f.has (opcode::omp_turn))
    parts.emplace_back (f, 0, none);

  combiner finder (f, wide);
  std::vector<std::vector<deferred>> updates;
  updates.reserve (parts.size ());
  for (const scope &each : parts)
    updates.push_back (finder.take_from (each));
  if (std::ranges::all_of (updates, &std::vector<deferred>::empty))
    return false;

  leave_ssa (f);
  if (parts[0].exit == none)
    {
      parts[0].exit = f.add_block ();
      for (block &each : std::span (f.blocks).first (parts[0].exit))
        if (each.end.what == terminator::kind::ret)
          each.end = terminator::jump (parts[0].exit);
    }
  for (size_t i = 0; i < parts.size (); i++)
    accumulate (f, updates[i], parts[i].entry, parts[i].exit);
  enter_ssa (f);
  return true;
}

/* Each warp combines its lanes' values by shuffles, and leaves the result in
   shared memory for the block's first lane.  */
void
lower_combining (function &f, bool wide)
{
  constexpr unsigned warp_size = 32, cell = 8;
  leave_ssa (f);
  for (block_id id : f.block_ids ())
    {
      std::vector<instruction> updates;
      std::ranges::copy_if (f.blocks[id].code, std::back_inserter (updates),
                            [] (const instruction &each) {
                              return each.op == opcode::omp_combine;
                            });
      if (updates.empty ())
        continue;
      std::erase_if (f.blocks[id].code, [] (const instruction &each) {
        return each.op == opcode::omp_combine;
      });

      const terminator end = f.blocks[id].end;
      builder out (f, id);
      const reg lane = out.special ("%tid.x");
      const reg warp
          = wide ? out.special ("%tid.y")
                 : out.apply (opcode::shr, u32, { lane, immediate (5) });
      const reg warps
          = wide ? out.special ("%ntid.y")
                 : out.apply (opcode::shr, u32,
                              { out.special ("%ntid.x"), immediate (5) });
      const size_t row = updates.size () * cell;
      const reg cells
          = out.copy (u64, f.add_variable ({ warp_size * row, cell,
                                             space::shared, unit::team }));
      auto row_of = [&] (reg which) {
        return out.apply (
            opcode::add, u64,
            { cells, out.convert (u64, u32,
                                  out.apply (opcode::mul, u32,
                                             { which, immediate (row) })) });
      };

      std::vector<reg> sums;
      for (const instruction &each : updates)
        {
          reg sum = out.copy (each.of, each.operands[1]);
          for (unsigned distance = wide ? 0 : warp_size / 2; distance > 0;
               distance /= 2)
            sum = out.apply (each.update, each.of,
                             { sum, out.shuffle ("shfl.sync.bfly.b32", sum,
                                                 immediate (distance)) });
          sums.push_back (sum);
        }
      out.when (out.compare (condition::eq, u32, out.special ("%laneid"),
                             immediate (0)),
                [&] {
                  const reg own = row_of (warp);
                  for (size_t i = 0; i < updates.size (); i++)
                    out.store (updates[i].of, space::shared, own, sums[i],
                               i * cell);
                });

      std::unordered_map<reg, reg> any_happened;
      for (const instruction &each : updates)
        if (reg &any = any_happened[each.operands[2].id]; !any)
          any = out.value ({ opcode::barrier,
                             pred,
                             0,
                             { immediate (0), each.operands[2] },
                             "barrier.red.or.pred" },
                           1);

      out.when (
          out.compare (condition::eq, u32,
                       out.apply (opcode::bit_or, u32, { lane, warp }),
                       immediate (0)),
          [&] {
            const reg other = out.copy (u32, immediate (1));
            out.when (out.compare (condition::lt, u32, other, warps), [&] {
              out.repeat ([&] {
                const reg theirs = row_of (other);
                for (size_t i = 0; i < updates.size (); i++)
                  out.add ({ updates[i].update,
                             updates[i].of,
                             sums[i],
                             { sums[i], out.load (updates[i].of, space::shared,
                                                  theirs, i * cell) } });
                out.add ({ opcode::add, u32, other, { other, immediate (1) } });
                return out.compare (condition::lt, u32, other, warps);
              });
            });
            for (size_t i = 0; i < updates.size (); i++)
              out.when (any_happened[updates[i].operands[2].id], [&] {
                instruction &update = out.add (updates[i]);
                update.op = opcode::red, update.once = false;
                update.operands = { update.operands[0], sums[i] };
              });
          });
      if (wide)
        out.act (opcode::collective, "bar.warp.sync", { immediate (-1) });
      f.blocks[out.at].end = end;
    }
}

} // namespace gomp::plugin::nvptx::ptx
