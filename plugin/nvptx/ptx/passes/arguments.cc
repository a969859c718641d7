/* A kernel's arguments, as parameters of its launch.

   GCC's kernels get the address of an array in the device's memory, which the
   host must upload first.  If a kernel only ever loads from that array, at
   known places, each word that it reads can be a parameter instead.

   A word is often the address of a scalar that is copied in for the one launch.
   If the kernel only ever loads the first 8 bytes there, it cannot tell where
   they lie.  So the host may put those bytes in the word itself.  Only the host
   knows whether they can change meanwhile, and a mask says where it has done
   so.
 */

#include "plugin/nvptx/ptx/passes/passes.h"

#include <map>

namespace gomp::plugin::nvptx::ptx
{

static constexpr int64_t word_size = 8;

/* Whether USER is a plain load from within one of COUNT words at BASE.  */
static bool
loads_word (const instruction &user, reg base, size_t count)
{
  return user.op == opcode::ld && user.operands[0].is (base) && !user.guard
         && !user.is_ordered () && user.of.width <= 64 && user.offset >= 0
         && size_t (user.offset / word_size) < count
         && user.offset % word_size + user.of.bytes () <= word_size;
}

/* Adds code that gives LOAD its result from WORD, which has its bytes.  */
static void
extract (builder &out, const instruction &load, reg word)
{
  const uint8_t width = out.f.width (load.result);
  if (const int64_t skipped = load.offset % word_size)
    word = out.apply (opcode::shr, u64, { word, immediate (8 * skipped) });
  const type from = load.of.as (load.of.kind == 's' ? 's' : 'u');
  if (from.width == 64)
    out.assign (load.result, word);
  else
    out.add ({ .op = opcode::cvt,
               .of = { from.kind, width },
               .result = load.result,
               .operands = { word },
               .from = from.width < width ? from : u64 });
}

/* Gives the register of a new parameter, which is read before all else.  */
static reg
add_parameter (function &f)
{
  const int64_t number = f.parameters.size ();
  const reg value = f.add_register (64);
  f.parameters.push_back (u64);
  f.blocks[0].code.insert (f.blocks[0].code.begin (),
                           { opcode::parameter, u64, value, {}, {}, number });
  return value;
}

bool
pass_words (function &f, kernel_traits &traits)
{
  reg_set is_array (f.registers.size ());
  std::map<size_t, reg> words;
  {
    const uses users (f);
    for (const instruction &each : f.instructions ())
      if (each.op == opcode::parameter && each.offset == arguments_parameter)
        {
          is_array[each.result] = true;
          for (const site &user : users[each.result])
            if (user.what && loads_word (*user.what, each.result, most_words))
              words[user->offset / word_size];
            else
              return false;
        }
  }

  for (auto &[entry, word] : words)
    {
      word = add_parameter (f);
      traits.words.push_back (entry);
    }
  rewrite_each (f, [&] (builder &out, const instruction &each) {
    if (each.op != opcode::ld || !each.operands[0].is_reg ()
        || !is_array[each.operands[0].id])
      return true;
    extract (out, each, words[each.offset / word_size]);
    return false;
  });
  traits.allows.array_only = false;
  return true;
}

void
accept_data_in_words (function &f, kernel_traits &traits)
{
  leave_ssa (f);
  const size_t first = f.parameters.size () - traits.words.size ();
  std::vector<uint32_t> entry_in (f.registers.size (), none);
  for (const instruction &each : f.instructions ())
    if (each.op == opcode::parameter && size_t (each.offset) >= first)
      entry_in[each.result] = traits.words[each.offset - first];

  traits.may_be_data.set ();
  auto exclude = [&] (reg word) {
    if (entry_in[word] != none)
      traits.may_be_data[entry_in[word]] = false;
  };
  for (const instruction &each : f.instructions ())
    {
      if (each.op != opcode::parameter)
        exclude (each.result);
      for (const operand &used : each.operands)
        if (used.is_reg () && !loads_word (each, used.id, 1))
          exclude (used.id);
    }

  const reg masks[] = { add_parameter (f), add_parameter (f) };
  rewrite_each (f, [&] (builder &out, instruction &each) {
    const uint32_t entry = each.op == opcode::ld && each.operands[0].is_reg ()
                               ? entry_in[each.operands[0].id]
                               : none;
    if (entry == none || !traits.may_be_data[entry])
      return true;
    const reg bit
        = out.apply (opcode::bit_and, u64,
                     { masks[entry / 64], immediate (1ull << entry % 64) });
    extract (out, each, each.operands[0].id);
    each.guard = out.compare (condition::eq, u64, bit, immediate (0));
    return true;
  });
}

} // namespace gomp::plugin::nvptx::ptx
