#include "plugin/nvptx/ptx/ir/builder.h"

namespace gomp::plugin::nvptx::ptx
{

reg
builder::value (instruction made, unsigned width)
{
  made.result = f.add_register (width);
  return add (std::move (made)).result;
}

reg
builder::apply (opcode op, type of, std::vector<operand> operands)
{
  return value ({ op, of, 0, std::move (operands) }, of.width);
}

reg
builder::compute (std::string_view mnemonic, type of,
                  std::vector<operand> operands)
{
  return value ({ opcode::compute, of, 0, std::move (operands), mnemonic },
                of.width);
}

reg
builder::copy (type of, operand from)
{
  return apply (opcode::mov, of, { from });
}

reg
builder::compare (condition test, type of, operand left, operand right)
{
  return value ({ .op = opcode::setp,
                  .of = of,
                  .operands = { left, right },
                  .test = test },
                1);
}

reg
builder::convert (type to, type from, operand source)
{
  return value (
      { .op = opcode::cvt, .of = to, .operands = { source }, .from = from },
      to.width);
}

reg
builder::special (std::string_view name)
{
  return value ({ opcode::special, u32, 0, {}, name }, 32);
}

reg
builder::address_of (operand variable)
{
  return apply (opcode::address, u64, { variable });
}

reg
builder::load (type of, space where, operand address, int64_t offset)
{
  return value ({ opcode::ld, of, 0, { address }, {}, offset, where },
                std::max<unsigned> (of.width, 16));
}

reg
builder::shuffle (std::string_view mnemonic, reg source, operand lane)
{
  const type whole = { 'u', uint8_t (f.width (source)) };
  auto word = [&] (reg part) {
    return value ({ opcode::collective,
                    b32,
                    0,
                    { part, lane, immediate (31), immediate (-1) },
                    mnemonic },
                  32);
  };
  if (whole == u32)
    return word (source);
  const reg low = word (convert (u32, whole, source));
  if (whole != u64)
    return convert (whole, u32, low);
  const reg top = apply (opcode::shr, u64, { source, immediate (32) });
  return apply (opcode::pack, b64, { low, word (convert (u32, u64, top)) });
}

void
builder::assign (reg to, operand from)
{
  const uint8_t width = f.width (to);
  const type of = from.what == operand::kind::floating ? from.of
                  : width == 1                         ? pred
                                                       : type{ 'b', width };
  add ({ opcode::mov, of, to, { from } });
}

void
builder::store (type of, space where, operand address, operand value,
                int64_t offset)
{
  add ({ opcode::st, of, 0, { address, value }, {}, offset, where });
}

void
builder::act (opcode op, std::string_view mnemonic,
              std::vector<operand> operands)
{
  add ({ op, {}, 0, std::move (operands), mnemonic });
}

/* The barriers 0 and 1 are the block's and libgomp's.  */
instruction &
builder::reconverge ()
{
  return add ({ .op = opcode::barrier,
                .operands = { immediate (2), immediate (32) },
                .spelling = "bar.sync" });
}

void
builder::leave_if (reg predicate, block_id target)
{
  const block_id rest = f.add_block ();
  end_with (terminator::branch (predicate, target, rest), rest);
}

} // namespace gomp::plugin::nvptx::ptx
