/* The count and the number that GCC 17 gets for a static schedule, in
   registers.

   Its routines return the two as a complex integer, and so through a temporary
   in the caller's frame.  The program cannot take that temporary's address, so
   only loads at its own constant offsets read it.  If those all come straight
   after such a call, they can take the values, and nothing need be stored.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/passes/passes.h"

#include <map>
#include <set>

namespace gomp::plugin::nvptx::ptx
{

bool
forward_pairs (function &f)
{
  if (!f.has (opcode::omp_pair))
    return false;
  constexpr int64_t half = 4;
  using place = std::pair<uint32_t, int64_t>;
  const addresses pointers (f);

  /* The words of the frames that some load still reads.  */
  std::set<place> read;
  for (block &each_block : f.blocks)
    {
      std::map<place, operand> known;
      for (instruction &each : each_block.code)
        if (each.op == opcode::ld)
          {
            const auto from = pointers.exact (each.operands[0], each.offset);
            const char kind = each.of.kind == 's' ? 's' : 'u';
            if (from && known.contains (*from) && each.of.bytes () == half)
              each = { .op = opcode::cvt,
                       .of = { kind, uint8_t (f.width (each.result)) },
                       .result = each.result,
                       .operands = { known[*from] },
                       .from = { kind, 32 } };
            else if (from)
              for (int64_t at = from->second & -half;
                   at < from->second + each.of.bytes (); at += half)
                read.emplace (from->first, at);
          }
        else if (each.has_effects ())
          {
            known.clear ();
            if (const auto to = each.op == opcode::omp_pair
                                    ? pointers.exact (each.operands[0])
                                    : std::nullopt)
              known
                  = { { *to, each.operands[1] },
                      { { to->first, to->second + half }, each.operands[2] } };
          }
    }

  rewrite_each (f, [&] (builder &out, const instruction &each) {
    if (each.op != opcode::omp_pair)
      return true;
    for (int i : { 0, 1 })
      if (const auto to = pointers.exact (each.operands[0], i * half);
          !to || read.contains (*to))
        out.add ({ .op = opcode::st,
                   .of = u32,
                   .operands = { each.operands[0], each.operands[1 + i] },
                   .offset = i * half,
                   .run_by = each.run_by });
    return false;
  });
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
