/* Parallel regions within a block.

   The first thread runs the team's sequential code, while the others wait at a
   barrier.  At a fork it leaves in shared memory which region to run, and the
   registers which that region reads.  All threads then come round one loop, so
   each region has one copy, and the lanes of a warp enter it together.

   A barrier counts every lane of the block, so those that have left the region,
   or were never in it, keep attending until all have left.  That does not work
   within a warp, where ptxas may hold idle lanes back until the others rejoin
   them.  So threads that do not fill whole warps count their arrivals in shared
   memory instead.  */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* In shared memory.  The first cell has the number of the region, or zero.  */
constexpr unsigned cell_size = 8;

/* The rest of that cell has three fields: the threads that wait at a barrier,
   those that have left the region, and the barriers that are over.  */
constexpr unsigned counts_offset = 4, field_bits = 11;
constexpr int64_t one_waits = 1, one_has_left = 1 << field_bits,
                  one_is_over = 1 << 2 * field_bits;

class fork_lowering
{
public:
  fork_lowering (function &f, bool wide, bool with_fences);
  void lower ();

private:
  std::vector<reg> inputs_of (const parallel_region &) const;
  void lower_region (const parallel_region &, unsigned number, builder &resume,
                     builder &start);
  void synchronize (builder &) const;
  reg vote_to_leave (builder &, bool leaving) const;
  reg splits_warp (builder &, operand threads) const;
  void count_thread (builder &, operand threads, int64_t step) const;
  void lower_barrier (builder &, operand threads) const;
  void lower_join (builder &, const instruction &) const;

  function &m_function;
  const bool m_wide, m_with_fences;
  const std::vector<parallel_region> m_regions;
  std::vector<std::vector<reg>> m_inputs;
  const operand m_cells;
  reg m_thread, m_base, m_region;
  /* Where all threads go after a join, and where they wait for a fork.  */
  block_id m_dispatch, m_wait;
};

fork_lowering::fork_lowering (function &f, bool wide, bool with_fences)
    : m_function (f), m_wide (wide), m_with_fences (with_fences),
      m_regions (parallel_regions (f)),
      m_cells (
          f.add_variable ({ cell_size, cell_size, space::shared, unit::team })),
      m_dispatch (f.add_block ({ terminator::kind::stop })),
      m_wait (f.add_block ({ terminator::kind::stop }))
{
  builder entry (f, 0);
  m_thread = entry.special (wide ? "%tid.y" : "%tid.x");
  m_base = entry.copy (u64, m_cells);
  m_region = entry.copy (u32, immediate (0));
}

void
fork_lowering::synchronize (builder &out) const
{
  if (m_with_fences)
    out.act (opcode::fence, "membar.gl");
  out.act (opcode::barrier, "barrier.sync", { immediate (0) });
}

/* A barrier that tells whether all lanes are LEAVING the region.  */
reg
fork_lowering::vote_to_leave (builder &out, bool leaving) const
{
  if (m_with_fences)
    out.act (opcode::fence, "membar.gl");
  const reg vote = out.copy (pred, immediate (leaving));
  return out.value ({ opcode::barrier,
                      pred,
                      0,
                      { immediate (0), vote },
                      "barrier.red.and.pred" },
                    1);
}

reg
fork_lowering::splits_warp (builder &out, operand threads) const
{
  return out.compare (
      condition::ne, u32,
      out.apply (opcode::bit_and, u32, { threads, immediate (warp_size - 1) }),
      immediate (0));
}

/* Adds STEP to the counts.  The last of the THREADS to do so ends the barrier.
 */
void
fork_lowering::count_thread (builder &out, operand threads, int64_t step) const
{
  const char *fence = m_with_fences ? "membar.gl" : "membar.cta";
  auto add = [&] (opcode op, operand amount) {
    instruction update
        = { op, u32, 0, { m_base, amount }, {}, counts_offset, space::shared };
    update.update = opcode::add;
    return update;
  };
  auto shifted = [&] (reg counts, unsigned fields) {
    return out.apply (opcode::shr, u32,
                      { counts, immediate (fields * field_bits) });
  };
  auto field = [&] (reg counts) {
    return out.apply (opcode::bit_and, u32,
                      { counts, immediate (one_has_left - 1) });
  };

  out.act (opcode::fence, fence);
  const reg counts
      = out.apply (opcode::add, u32,
                   { out.value (add (opcode::atom, immediate (step)), 32),
                     immediate (step) });
  const reg waiting = field (counts);
  out.when (out.compare (condition::eq, u32,
                         out.apply (opcode::add, u32,
                                    { waiting, field (shifted (counts, 1)) }),
                         threads),
            [&] {
              out.add (add (opcode::red,
                            out.apply (opcode::sub, u32,
                                       { immediate (one_is_over), waiting })));
            });
  if (step != one_waits)
    return;
  const reg over = shifted (counts, 2);
  out.repeat ([&] {
    const reg now = out.value ({ opcode::ld,
                                 u32,
                                 0,
                                 { m_base },
                                 ".volatile",
                                 counts_offset,
                                 space::shared },
                               32);
    return out.compare (condition::eq, u32, shifted (now, 2), over);
  });
  out.act (opcode::fence, fence);
}

void
fork_lowering::lower_barrier (builder &out, operand threads) const
{
  if (m_wide)
    vote_to_leave (out, false);
  else
    out.when (
        splits_warp (out, threads),
        [&] { count_thread (out, threads, one_waits); },
        [&] { vote_to_leave (out, false); });
}

/* If the region has barriers, JOIN has been given its number of threads.  */
void
fork_lowering::lower_join (builder &out, const instruction &join) const
{
  if (join.operands.empty ())
    return synchronize (out);
  const operand threads = join.operands[0];
  if (!m_wide)
    out.when (
        out.apply (opcode::bit_and, pred,
                   { splits_warp (out, threads),
                     out.compare (condition::lt, u32, m_thread, threads) }),
        [&] { count_thread (out, threads, one_has_left); });
  out.repeat ([&] {
    return out.apply (opcode::bit_not, pred, { vote_to_leave (out, true) });
  });
}

/* All lanes run the entry block, so they have what only it assigns.  */
std::vector<reg>
fork_lowering::inputs_of (const parallel_region &region) const
{
  reg_set is_read (m_function.registers.size ()), is_sequential = is_read;
  for (block_id id : m_function.block_ids ())
    {
      const bool inside = region.body.contains (id);
      is_read[m_function.blocks[id].end.predicate]
          = inside || is_read[m_function.blocks[id].end.predicate];
      for (const instruction &each : m_function.blocks[id].code)
        {
          if (!inside && id != 0 && id != region.join)
            is_sequential[each.result] = true;
          for (const operand &used : each.operands)
            if (inside && used.is_reg ())
              is_read[used.id] = true;
        }
    }
  std::vector<reg> found;
  for (reg each = 1; each < is_read.size (); each++)
    if (is_read[each] && is_sequential[each])
      found.push_back (each);
  return found;
}

/* RESUME and START are the ends of two chains of tests, which send the first
   thread back to the code after a join, and all threads into a region.  */
void
fork_lowering::lower_region (const parallel_region &region, unsigned number,
                             builder &resume, builder &start)
{
  function &f = m_function;
  const std::vector<reg> &inputs = m_inputs[number - 1];
  size_t &size = f.variables[m_cells.id].size;
  size = std::max (size, (inputs.size () + 1) * cell_size);
  if (size > 8 << 10)
    throw refusal ("has a parallel region that uses too many values");

  std::ranges::find (f.blocks[region.fork].code, opcode::omp_fork,
                     &instruction::op)
      ->op
      = opcode::mov;
  builder fork (f, region.fork),
      enter (f, f.add_block (terminator::jump (region.body.entry)));
  int64_t offset = 0;
  for (reg each : inputs)
    {
      const bool is_predicate = f.width (each) == 1;
      const type of = { 'u', uint8_t (is_predicate ? 32 : f.width (each)) };
      fork.store (of, space::shared, m_base,
                  is_predicate
                      ? fork.apply (opcode::selp, u32,
                                    { immediate (1), immediate (0), each })
                      : each,
                  offset += cell_size);
      const reg loaded = enter.load (of, space::shared, m_base, offset);
      enter.assign (each, is_predicate ? enter.compare (condition::ne, u32,
                                                        loaded, immediate (0))
                                       : loaded);
    }
  fork.store (u64, space::shared, m_base, immediate (number));
  fork.end_with (terminator::jump (m_wait), m_wait);

  auto is_this = [&] (builder &out) {
    return out.compare (condition::eq, u32, m_region, immediate (number));
  };
  start.leave_if (is_this (start), enter.at);
  terminator &after_join = f.blocks[region.join].end;
  const block_id sequel
      = std::exchange (after_join, terminator::jump (m_dispatch)).next[0];
  resume.leave_if (is_this (resume), sequel);

  bool has_barriers = false;
  for (block_id id = 0; id < region.body.blocks.size (); id++)
    has_barriers
        |= region.body.contains (id) && f.blocks[id].has (opcode::omp_barrier);
  if (has_barriers)
    std::ranges::find (f.blocks[region.join].code, opcode::omp_join,
                       &instruction::op)
        ->operands
        = std::ranges::find (f.blocks[region.body.entry].code,
                             opcode::omp_is_member, &instruction::op)
              ->operands;
}

void
fork_lowering::lower ()
{
  function &f = m_function;
  for (const parallel_region &each : m_regions)
    m_inputs.push_back (inputs_of (each));
  const block_id finish = f.add_block (terminator::jump (m_wait));
  builder (f, finish).store (u32, space::shared, m_base, immediate (0));
  for (block &each : f.blocks)
    if (each.end.what == terminator::kind::ret)
      each.end = terminator::jump (finish);

  builder resume (f, m_dispatch), start (f, m_wait);
  resume.leave_if (resume.compare (condition::ne, u32, m_thread, immediate (0)),
                   m_wait);
  synchronize (start);
  start.assign (m_region, start.load (u32, space::shared, m_base));
  for (size_t i = 0; i < m_regions.size (); i++)
    lower_region (m_regions[i], i + 1, resume, start);
  f.blocks[resume.at].end
      = std::exchange (f.blocks[0].end, terminator::jump (m_dispatch));

  rewrite_each (f, [this] (builder &out, const instruction &each) {
    if (each.op == opcode::omp_thread_num)
      out.assign (each.result, m_thread);
    else if (each.op == opcode::omp_is_member)
      out.assign (each.result,
                  out.compare (condition::lt, u32, m_thread, each.operands[0]));
    else if (each.op == opcode::omp_barrier)
      lower_barrier (out, each.operands[0]);
    else if (each.op == opcode::omp_join)
      lower_join (out, each);
    else
      return true;
    return false;
  });

  /* The loop has paths, never taken, that resume code which has not begun.  If
     one of them leaves a register unassigned, ptxas 13.0 may reload it from a
     spill slot that it has never written.  */
  assign_on_all_paths (f);
}

} // namespace

void
lower_parallel_regions (function &f, mapping how, bool with_fences)
{
  leave_ssa (f);
  if (f.has (opcode::omp_fork))
    fork_lowering (f, how == mapping::warp, with_fences).lower ();
  else if (how == mapping::block)
    {
      /* The first lane is all that the team needs.  */
      builder entry (f, 0);
      const reg is_first = entry.compare (
          condition::eq, u32, entry.special ("%tid.x"), immediate (0));
      const block_id start = f.blocks[0].end.next[0], choice = f.add_block (),
                     end = f.add_block ();
      entry.end_with (terminator::jump (choice), choice);
      entry.end_with (terminator::branch (is_first, start, end), end);
    }
}

} // namespace gomp::plugin::nvptx::ptx
