/* A region's small result, sent to the host by the kernel itself.

   That saves the driver call for a copy.  Each block counts itself when all its
   lanes have ended.  The block that comes last has then seen the end of every
   other, and so reads what a copy after the kernel would.

   Its first lane then makes a fence of the system's scope, and none of the
   program's code follows the stores.  So a host that has seen each word arrive
   can also see all that the region has done, and need not ask the driver.  */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

/* Gives, in each lane, whether its block is the last.  That one leaves COUNTER
   at zero for the next launch.  */
static reg
count_block (builder &out, reg counter, reg lane)
{
  const reg others = out.apply (opcode::sub, u32,
                                { out.special ("%nctaid.x"), immediate (1) });
  const reg is_last = out.compare (condition::eq, u32, others, immediate (0));
  out.act (opcode::barrier, "barrier.sync", { immediate (0) });
  const reg is_first = out.compare (condition::eq, u32, lane, immediate (0));
  out.when (
      is_last,
      [&] {
        out.when (is_first, [&] { out.act (opcode::fence, "membar.sys"); });
      },
      [&] {
        out.when (is_first, [&] {
          out.act (opcode::fence, "membar.gl");
          const reg before
              = out.value ({ .op = opcode::atom,
                             .of = u32,
                             .operands = { counter, immediate (1) },
                             .where = space::global,
                             .update = opcode::add },
                           32);
          out.assign (is_last,
                      out.compare (condition::eq, u32, before, others));
          out.when (is_last, [&] {
            out.store (u32, space::global, counter, immediate (0));
            out.act (opcode::fence, "membar.sys");
          });
        });
        out.assign (is_last, out.value ({ opcode::barrier,
                                          pred,
                                          0,
                                          { immediate (0), is_last },
                                          "barrier.red.or.pred" },
                                        1));
      });
  return is_last;
}

/* A barrier at the end makes ptxas give a plain loop up to 16 more registers,
   so that fewer lanes run at once.  A reduction ends with one anyway, and a
   serial region has a single lane.  */
bool
may_send_result (const function &f, const kernel_traits &traits)
{
  const bool is_serial
      = traits.how == mapping::block && !traits.has_teams && !traits.forks;
  return traits.how >= mapping::block
         && (is_serial || f.has (opcode::omp_combine));
}

void
send_result (function &f)
{
  leave_ssa (f);
  const block_id end = f.add_block ();
  for (block &each : std::span (f.blocks).first (end))
    if (each.end.what == terminator::kind::ret)
      each.end = terminator::jump (end);

  builder out (f, end);
  auto parameter = [&] (kernel_parameter which) {
    const type of = f.parameters[which];
    return out.value ({ opcode::parameter, of, 0, {}, {}, which }, of.width);
  };
  const reg bytes = parameter (result_size_parameter);
  out.when (out.compare (condition::ne, u32, bytes, immediate (0)), [&] {
    const reg lane = out.special ("%tid.x");
    const reg is_last = count_block (out, parameter (counter_parameter), lane);
    const reg offset = out.apply (opcode::shl, u32, { lane, immediate (2) });
    const reg has_word = out.compare (condition::lt, u32, offset, bytes);
    out.when (out.apply (opcode::bit_and, pred, { is_last, has_word }), [&] {
      const reg skipped = out.convert (u64, u32, offset);
      auto after = [&] (reg start) {
        return out.apply (opcode::add, u64, { start, skipped });
      };
      const reg word = out.value ({ opcode::ld,
                                    u32,
                                    0,
                                    { after (parameter (result_parameter)) },
                                    ".volatile",
                                    0,
                                    space::global },
                                  32);
      /* This is a carried_word of plugin/backend.h.  */
      out.add ({ opcode::st,
                 u64,
                 0,
                 { after (after (parameter (host_parameter))),
                   out.apply (opcode::bit_or, u64,
                              { out.convert (u64, u32, word),
                                immediate (1ull << 32) }) },
                 ".volatile",
                 0,
                 space::global });
    });
  });
}

} // namespace gomp::plugin::nvptx::ptx
