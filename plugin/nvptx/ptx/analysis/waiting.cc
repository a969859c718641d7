#include "plugin/nvptx/ptx/analysis/waiting.h"

namespace gomp::plugin::nvptx::ptx
{

bool
leaves_loop (const function &f, const control_flow &flow, block_id which)
{
  const block_id loop = flow.loop_of (which);
  return loop != none
         && std::ranges::any_of (
             f.blocks[which].end.targets (),
             [&] (block_id next) { return !flow.contains (loop, next); });
}

std::vector<site>
polling_reads (const function &f, const control_flow &flow,
               const definitions &made)
{
  std::vector<site> found;
  for (block_id id : flow.order)
    if (leaves_loop (f, flow, id)
        && !f.blocks[flow.loop_of (id)].has (opcode::omp_turn))
      {
        const block_id loop = flow.loop_of (id);
        auto in_loop = [&] (const site &each) {
          return flow.contains (loop, each.block);
        };
        auto is_logic = [&] (const site &each) {
          return in_loop (each) && f.width (each->result) == 1;
        };

        /* A limit on the number of attempts is a condition of its own.  */
        for (reg test : made.sources (f.blocks[id].end.predicate, is_logic))
          {
            const std::vector<reg> inputs = made.sources (test, in_loop);
            if (std::ranges::none_of (inputs, [&] (reg each) {
                  return made[each]->op == opcode::phi
                         && flow.is_header (made[each].block);
                }))
              for (reg each : inputs)
                if (made[each]->accesses_memory () && !made[each]->invariant)
                  found.push_back (made[each]);
          }
      }
  return found;
}

} // namespace gomp::plugin::nvptx::ptx
