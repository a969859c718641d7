/* Removing what -muniform-simt adds.

   Outside a SIMT region, all lanes of a warp run an OpenMP thread's code with
   equal values.  GCC lets only one of them do an atomic operation or call the
   driver, and shuffles the result to the rest.  This pass marks such
   instructions as "once", and the code of SIMT regions as run by each lane, and
   drops the machinery.  atomics.cc puts it back where a thread is still a warp.

   GCC's back end writes that machinery as fixed text, with the reserved
   register names %ustmp0 to %ustmp2.  Any other use of __nvptx_uni is an
   obstacle.  */

#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

namespace
{

struct simt_registers
{
  /* The lane that acts for this one, whether that is this one, whether this is
     outside a SIMT region, and where the mask that tells is kept.  */
  reg master = 0, is_master = 0, is_outside = 0, mask_address = 0;
};

bool
is_temporary (const function &f, operand which)
{
  return which.is_reg () && f.registers[which.id].name.starts_with ("%ustmp");
}

simt_registers
find_simt_registers (const function &f)
{
  simt_registers found;
  for (const instruction &each : f.instructions ())
    if (each.operands.size () != 2 || !is_temporary (f, each.operands[1]))
      continue;
    else if (each.op == opcode::add && !is_temporary (f, each.result))
      found.mask_address = each.result;
    else if (each.op == opcode::setp)
      found.is_master = each.result;

  for (const instruction &each : f.instructions ())
    if (each.op == opcode::ld && each.operands[0].is (found.mask_address))
      found.master = each.result;
    else if (each.op == opcode::setp && each.operands[0].is (found.master)
             && each.operands[1].is_constant ())
      found.is_outside = each.result;
  return found;
}

/* Gives any obstacle.  */
std::string
mark_simt_regions (function &f)
{
  std::vector<std::optional<bool>> starts_inside (f.blocks.size ());
  std::vector<block_id> left = { 0 };
  starts_inside[0] = false;
  bool is_mixed = false;
  while (!left.empty ())
    {
      block &here = f.blocks[left.back ()];
      bool inside = starts_inside[left.back ()].value_or (false);
      left.pop_back ();
      for (instruction &each : here.code)
        {
          if (each.op == opcode::mov
              && f.registers[each.result].name == "%ustmp2"
              && each.operands[0].is_constant ())
            if (std::exchange (inside, each.operands[0].bits != 0) && inside)
              return nested_simd;
          if (inside)
            each.run_by = unit::lane;
        }
      /* A call that does not return may fall into any other code.  */
      if (here.has (opcode::trap))
        continue;
      for (block_id next : here.end.targets ())
        if (!starts_inside[next])
          starts_inside[next] = inside, left.push_back (next);
        else if (starts_inside[next] != inside)
          is_mixed = true;
    }
  return is_mixed ? "has code that is both in and outside a simd loop" : "";
}

/* A function with no call and no atomic does not say where its SIMT regions
   start.  But each ends by synchronizing the warp, so code that cannot lead
   there is in none.  */
void
mark_leaf (function &f)
{
  if (std::ranges::none_of (f.instructions (), [&] (const instruction &each) {
        return each.spelling == "%laneid" && !is_temporary (f, each.result);
      }))
    return;

  auto is_end = [] (const instruction &each) {
    return each.spelling == "bar.warp.sync";
  };
  const bool has_ends = std::ranges::any_of (f.instructions (), is_end);
  const dominator_tree tree (successors_of (f), 0);
  block_set leads_to_end (f.blocks.size (), !has_ends);
  std::vector<block_id> left;
  for (block_id id : tree.order)
    if (std::ranges::any_of (f.blocks[id].code, is_end))
      left.push_back (id);
  while (!left.empty ())
    {
      const block_id next = left.back ();
      left.pop_back ();
      for (block_id before : tree.predecessors[next])
        if (!leads_to_end[before])
          leads_to_end[before] = true, left.push_back (before);
    }

  for (block_id id : tree.order)
    for (bool may_be_inside = leads_to_end[id];
         instruction & each : f.blocks[id].code | std::views::reverse)
      if (may_be_inside |= is_end (each);
          may_be_inside && each.op == opcode::st)
        each.run_by = unit::lane;
}

} // namespace

/* Our malloc, free and vprintf may spin, as the driver's do not.  */
bool
reconverge_after_calls (function &f, const module &code)
{
  const simt_registers known = find_simt_registers (f);
  bool changed = false;
  if (known.is_master && known.is_outside)
    rewrite_each (f, [&] (builder &out, const instruction &each) {
      out.add (each);
      if (each.op == opcode::call && each.guard == known.is_master
          && !each.operands[0].is_reg ()
          && code.items[each.operands[0].id].defined)
        {
          out.reconverge ().guard = known.is_outside;
          changed = true;
        }
      return false;
    });
  return changed;
}

std::string
strip_uniform_simt (function &f)
{
  if (std::string obstacle = mark_simt_regions (f); !obstacle.empty ())
    return obstacle;

  const simt_registers known = find_simt_registers (f);
  for (instruction &each : f.instructions ())
    if (each.guard && each.guard == known.is_master)
      each.guard = 0,
      each.once = each.op != opcode::fence && each.has_effects ();
  if (!f.register_named ("%ustmp2"))
    mark_leaf (f);

  /* With -msoft-stack, only a SIMT region has local memory.  */
  if (f.register_named ("%sspslot"))
    for (instruction &each : f.instructions ())
      if (each.op == opcode::address && each.where == space::local)
        each.run_by = unit::lane;

  f.erase_if ([&] (const instruction &each) {
    auto is_ours = [&] (reg which) {
      return which
             && (which == known.master || which == known.is_master
                 || which == known.is_outside || which == known.mask_address
                 || is_temporary (f, which));
    };
    return is_ours (each.result) || is_ours (each.guard)
           || std::ranges::any_of (each.operands, [&] (operand used) {
                return used.is_reg () && is_ours (used.id);
              });
  });
  return {};
}

} // namespace gomp::plugin::nvptx::ptx
