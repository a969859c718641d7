/* This is the last pass, so it sees only the accesses that the kernel really
   makes.  The calls change nothing that the program can read.

   Not every load is a read in the source.  GCC loads a whole word to store a
   bit-field, copies a structure with its padding, and moves a load ahead of the
   test that guards it.  What becomes of the value tells those from the rest. */

#include "plugin/nvptx/ptx/passes/check-accesses.h"

#include "plugin/nvptx/ptx/analysis/definitions.h"
#include "plugin/nvptx/ptx/ir/text.h"

#include <map>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* As in runtime/check.ptx.  */
constexpr unsigned reads = 16, writes = 32;

bool
is_checked (const function &f, const instruction &access)
{
  return access.accesses_memory ()
         && (access.where == space::generic || access.where == space::global)
         && access.operands[0].is_reg ()
         && f.width (access.operands[0].id) == 64;
}

/* Whether USER only moves or masks the bits of VALUE.  */
bool
passes_on (const instruction &user, reg value)
{
  if (user.op == opcode::shl || user.op == opcode::shr)
    return !user.operands[1].is (value);
  if (user.op == opcode::cvt)
    return user.of.kind != 'f' && user.from.kind != 'f';
  if (user.op == opcode::collective)
    return user.spelling.starts_with ("shfl.") && user.operands[0].is (value);
  return user.op == opcode::mov || user.op == opcode::pack
         || user.op == opcode::bit_and;
}

/* Whether USER puts the bits of several values into one.  */
bool
merges (const instruction &user)
{
  return user.op == opcode::bit_or
         || (user.op == opcode::compute && user.spelling.starts_with ("bfi."));
}

/* The accesses that have the same base as ACCESS, and itself.  */
auto
siblings (const instruction &access, const uses &users)
{
  const reg base = access.operands[0].is_reg () ? access.operands[0].id : 0;
  return users[base] | std::views::transform (&site::what)
         | std::views::filter ([base] (const instruction *other) {
             return other && other->accesses_memory ()
                    && other->operands[0].is (base);
           });
}

/* Whether ACCESS may be to one member of several.  */
bool
has_neighbors (const instruction &access, const uses &users)
{
  return std::ranges::any_of (siblings (access, users),
                              [&] (const instruction *other) {
                                return other->offset != access.offset;
                              });
}

/* Whether STORE may only be keeping the value of LOAD: where it was, in a
   frame, or in the record through which OpenACC's workers get all live values.
 */
bool
only_keeps (const instruction &store, const instruction &load,
            const uses &users)
{
  return store.operands[0].is (load.operands[0].id)
         || store.where == space::local || store.where == space::shared
         || has_neighbors (store, users);
}

/* What becomes of the value that LOAD gives.  */
struct fate
{
  fate (const instruction &load, const uses &);

  /* LOAD, and the instructions that pass the value on, also through memory.  */
  std::vector<const instruction *> carriers;
  /* Those that make use of it, or failing any, those that keep it.  */
  std::vector<site> takers;
  /* It may be padding, or the neighbour of a bit-field.  */
  bool may_be_unused = false;
};

fate::fate (const instruction &load, const uses &users)
{
  std::vector<site> keepers;
  std::vector<reg> values;
  auto carry = [&] (const instruction *each) {
    carriers.push_back (each);
    if (each->result && std::ranges::count (values, each->result) == 0)
      values.push_back (each->result);
  };
  bool is_only_stored = load.op == opcode::ld;
  carry (&load);
  for (size_t i = 0; i < values.size (); i++)
    for (const reg value = values[i]; const site &user : users[value])
      if (!user.what
          || (user->op == opcode::selp && !user->operands[2].is (value)))
        continue;
      else if (passes_on (*user.what, value))
        carry (user.what);
      else if (user->op != opcode::st || user->operands[0].is (value))
        {
          takers.push_back (user);
          is_only_stored = false;
          may_be_unused |= merges (*user.what);
        }
      else if (only_keeps (*user.what, load, users))
        {
          keepers.push_back (user);
          carry (user.what);
          for (const instruction *other : siblings (*user.what, users))
            if (other->op == opcode::ld && other->offset == user->offset)
              carry (other);
        }
      else
        takers.push_back (user);

  /* memcpy moves bytes and 64-bit words.  */
  may_be_unused |= is_only_stored
                   && (takers.empty () || has_neighbors (load, users)
                       || (load.of.kind != 'f' && load.of.width != 32));
  if (takers.empty ())
    takers = std::move (keepers);
}

/* What to do before one instruction.  */
struct step
{
  enum
  {
    /* Check its own access.  */
    check,
    /* Put the address of its load in PENDING.  */
    remember,
    /* Check the load at PENDING unless that is zero, and make it so.  */
    check_pending,
    forget
  } what;
  unsigned how = 0;
  reg pending = 0;
};
using step_map = std::multimap<const instruction *, step>;

/* A load whose value is taken only in other blocks is checked there, provided
   that nothing has replaced the value by then.  */
step_map
plan_steps (function &f)
{
  const uses users (f);
  std::vector<std::vector<const instruction *>> setters (f.registers.size ());
  for (const instruction &each : f.instructions ())
    setters[each.result].push_back (&each);

  step_map steps;
  for (block_id id : f.block_ids ())
    for (const instruction &each : f.blocks[id].code)
      {
        if (!is_checked (f, each))
          continue;
        /* An exchange is how GCC stores atomically.  */
        const bool is_load = each.op == opcode::ld;
        const fate value (each, users);
        const bool is_read
            = is_load || each.update == opcode::selp
                  ? !value.may_be_unused
                  : each.is_atomic () && each.update != opcode::mov;
        const unsigned how
            = each.of.bytes () | (is_read ? reads : 0) | (is_load ? 0 : writes);
        if (!is_load || std::ranges::count (value.takers, id, &site::block))
          {
            steps.insert ({ &each, { step::check, how } });
            continue;
          }
        const reg pending = f.add_register (64);
        steps.insert ({ &each, { step::remember, how, pending } });
        for (const site &taker : value.takers)
          steps.insert ({ taker.what, { step::check_pending, how, pending } });
        auto forget_at = [&] (const instruction *setter) {
          if (std::ranges::count (value.carriers, setter) == 0)
            steps.insert ({ setter, { step::forget, how, pending } });
        };
        for (const instruction *carrier : value.carriers)
          if (carrier->result)
            std::ranges::for_each (setters[carrier->result], forget_at);
          else
            for (const instruction *other : siblings (*carrier, users))
              if (other->op != opcode::ld && other->offset == carrier->offset)
                forget_at (other);
      }
  return steps;
}

void
take_step (builder &out, const step &next, const instruction &before,
           symbol checker)
{
  auto call = [&] (operand address, reg guard, bool negated) {
    operand how = immediate (next.how);
    address.of = u64;
    how.of = u32;
    out.add ({ .op = opcode::call,
               .operands = { { operand::kind::symbol, checker }, address, how },
               .negated = negated,
               .guard = guard });
  };
  auto address = [&] {
    return out.apply (opcode::add, u64,
                      { before.operands[0], immediate (before.offset) });
  };
  if (next.what == step::check)
    return call (address (), before.guard, before.negated);
  if (next.what == step::check_pending)
    call (next.pending,
          out.compare (condition::ne, u64, next.pending, immediate (0)), false);
  out.add ({ .op = opcode::mov,
             .of = b64,
             .result = next.pending,
             .operands
             = { next.what == step::remember ? address () : immediate (0) },
             .negated = before.negated,
             .guard = before.guard });
}

} // namespace

void
check_accesses (function &f, const module &code)
{
  const symbol checker = code.find_visible (access_checker);
  const step_map steps = plan_steps (f);
  rewrite_each (f, [&] (builder &out, const instruction &each) {
    for (auto [next, end] = steps.equal_range (&each); next != end; ++next)
      take_step (out, next->second, each, checker);
    return true;
  });

  std::vector<instruction> &entry = f.blocks[0].code;
  for (const step &each : steps | std::views::values)
    if (each.what == step::remember)
      entry.insert (entry.begin (),
                    { opcode::mov, b64, each.pending, { immediate (0) } });
}

void
check_base_accesses (const module &code, base_contents &base)
{
  function_edits &edits = base.edits;
  base.added.push_back (code.find_visible (access_checker));
  for (symbol id = 0; id < code.items.size (); id++)
    if (const item &each = code.items[id];
        each.defined
        && (each.what == item::kind::function
            || (each.what == item::kind::kernel
                && std::ranges::count (base.moved, id) == 0))
        && (code.pieces[each.piece].has_kernel || each.name == "memcpy"
            || each.name == "memmove" || each.name == "memset"))
      {
        if (!edits.contains (id))
          edits[id] = parse_function (code, id);
        check_accesses (edits[id], code);
      }
}

} // namespace gomp::plugin::nvptx::ptx
