/* Atomic operations as the hardware has them.

   Local memory has none, but only its own lane can reach it, so a plain load
   and store do.  An update that has no instruction becomes a loop of
   compare-and-swap, which need not write a value that is already there.  Where
   a thread is a warp, one lane acts for it, as in GCC's code.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* What the atom or red ATOMIC leaves in memory that held OLD.  */
reg
updated (builder &out, const instruction &atomic, reg old)
{
  if (atomic.update == opcode::mov)
    return out.copy (atomic.of, atomic.operands[1]);
  if (atomic.update != opcode::selp)
    return out.apply (atomic.update, atomic.of, { old, atomic.operands[1] });
  const reg matches = out.compare (condition::eq, atomic.of.as ('b'), old,
                                   atomic.operands[1]);
  return out.apply (opcode::selp, atomic.of,
                    { atomic.operands[2], old, matches });
}

void
update_by_swapping (builder &out, const instruction &atomic)
{
  const type bits = atomic.of.as ('b');
  const reg old = out.value ({ opcode::ld,
                               bits,
                               0,
                               { atomic.operands[0] },
                               ".volatile",
                               atomic.offset,
                               atomic.where },
                             bits.width);
  out.repeat ([&] {
    const reg expected = out.copy (bits, old),
              wanted = updated (out, atomic, old);
    out.when (out.compare (condition::ne, bits, wanted, expected), [&] {
      instruction &swap = out.add (atomic);
      swap.op = opcode::atom, swap.update = opcode::selp, swap.of = bits,
      swap.result = old;
      swap.operands = { atomic.operands[0], expected, wanted };
    });
    return out.compare (condition::ne, bits, old, expected);
  });
  if (atomic.result)
    out.assign (atomic.result, old);
}

void
update_atomically (builder &out, const instruction &atomic,
                   unsigned architecture)
{
  const bool is_float = atomic.of.kind == 'f';
  if (atomic.update == opcode::mul
      || (is_float
          && (atomic.update == opcode::min || atomic.update == opcode::max
              || (atomic.of == f64 && architecture < 60))))
    return update_by_swapping (out, atomic);
  if (atomic.of != f32 || atomic.update != opcode::add)
    return void (out.add (atomic));

  /* The hardware's sum flushes subnormal floats.  An addend of at least 2^-100
     absorbs those, and gives none.  */
  constexpr int64_t least_addend = (127 - 100) << 23;
  const reg magnitude = out.apply (
      opcode::bit_and, b32,
      { out.copy (f32, atomic.operands[1]), immediate (INT32_MAX) });
  out.when (
      out.compare (condition::ge, u32, magnitude, immediate (least_addend)),
      [&] { out.add (atomic); }, [&] { update_by_swapping (out, atomic); });
}

} // namespace

void
update_in_place (builder &out, const instruction &atomic)
{
  const reg old
      = out.load (atomic.of, atomic.where, atomic.operands[0], atomic.offset);
  out.store (atomic.of, atomic.where, atomic.operands[0],
             updated (out, atomic, old), atomic.offset);
  if (atomic.result)
    out.assign (atomic.result, old);
}

void
expand_private_atomics (function &f)
{
  if (std::ranges::none_of (f.instructions (), &instruction::is_atomic))
    return;
  const addresses pointers (f);
  leave_ssa (f);
  rewrite_each (f, [&] (builder &out, const instruction &each) {
    if (!each.is_atomic () || !pointers.may_be_local (each))
      return true;
    if (pointers.is_private (each))
      update_in_place (out, each);
    else
      out.when (
          out.compute ("isspacep.local", pred, { each.operands[0] }),
          [&] { update_in_place (out, each); }, [&] { out.add (each); });
    return false;
  });
  enter_ssa (f);
}

void
lower_atomics (function &f, bool wide, unsigned architecture)
{
  leave_ssa (f);
  const bool lanes_may_spin
      = wide
        && std::ranges::any_of (
            f.instructions (), [] (const instruction &each) {
              return each.run_by == unit::lane
                     && (each.is_atomic () || each.is_ordered ()
                         || each.op == opcode::call);
            });
  rewrite_each (f, [&] (builder &out, const instruction &each) {
    if (lanes_may_spin && each.spelling == "bar.warp.sync")
      return out.reconverge (), false;
    auto act = [&] {
      if (each.is_atomic ())
        update_atomically (out, each, architecture);
      else
        out.add (each);
    };
    if (!wide || !each.once || each.run_by == unit::lane)
      {
        act ();
        return false;
      }
    /* A callee may read or free what the other lanes have written.  */
    if (each.op == opcode::call)
      out.act (opcode::collective, "bar.warp.sync", { immediate (-1) });
    out.when (out.compare (condition::eq, u32, out.special ("%laneid"),
                           immediate (0)),
              act);
    out.reconverge ();
    if (each.result)
      out.assign (each.result, out.shuffle ("shfl.sync.idx.b32", each.result,
                                            immediate (0)));
    return false;
  });
}

} // namespace gomp::plugin::nvptx::ptx
