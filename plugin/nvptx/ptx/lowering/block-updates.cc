/* The updates that combine.cc has put off, as one for the whole block.

   Each warp combines its lanes' values by shuffles, and leaves the result in
   shared memory for the block's first lane.  */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

/* Takes the instructions that compute ADDRESS out of CODE, as they may be valid
   only in the first lane, and only if there is an update.  */
static std::vector<instruction>
take_address (std::vector<instruction> &code, operand address)
{
  std::vector<instruction> taken;
  std::vector<reg> needed = { address.id };
  for (instruction &each : code | std::views::reverse)
    if (each.op != opcode::mov && each.result
        && std::ranges::count (needed, each.result))
      {
        for (const operand &used : each.operands)
          if (used.is_reg ())
            needed.push_back (used.id);
        taken.insert (taken.begin (), std::exchange (each, {}));
      }
  return taken;
}

void
lower_combining (function &f, bool wide)
{
  constexpr unsigned cell = 8;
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

      std::vector<std::vector<instruction>> address_code;
      address_code.reserve (updates.size ());
      for (const instruction &each : updates)
        address_code.push_back (
            take_address (f.blocks[id].code, each.operands[0]));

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
                for (const instruction &each : address_code[i])
                  out.add (each);
                instruction &update = out.add (updates[i]);
                update.op = opcode::red, update.once = false;
                update.operands = { update.operands[0], sums[i] };
              });
          });
      if (wide)
        out.reconverge ();
      f.blocks[out.at].end = end;
    }
  f.erase_cleared ();
}

} // namespace gomp::plugin::nvptx::ptx
