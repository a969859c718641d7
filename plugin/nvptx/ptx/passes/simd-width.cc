/* A simd loop of one iteration, on one lane.

   Once each thread has one iteration (turns.cc), a SIMT region gives it to lane
   0. If the other lanes provably do nothing there, the thread needs no warp.

   Lane 0 hears from the others in three ways, all of which GCC puts at the end
   of the region.  A reduction doubles the distance of a butterfly, so each
   partner has so far met only idle lanes, and has the constant that they all
   have.  A vote finds the lane with the last iteration, and idle lanes vote no.
   A "lastprivate" value is then read from the lane that was found, which is
   lane 0 itself.  */

#include "plugin/nvptx/ptx/analysis/addresses.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* What lane 0 gets from the collective WHAT.  IDLE has the others' values.  */
std::optional<instruction>
alone (const instruction &what, const value_numbers &idle,
       const definitions &made)
{
  if (what.spelling == "bar.warp.sync")
    return instruction ();
  if (what.operands.size () < 2)
    return std::nullopt;
  const std::optional<int64_t> theirs = idle.constant (what.operands[0]);
  if (what.spelling == "shfl.sync.bfly.b32" && theirs)
    return instruction{
      opcode::mov, b32, what.result, { immediate (*theirs) }
    };
  if (what.spelling == "vote.sync.ballot.b32" && theirs.value_or (1) == 0)
    return instruction{ opcode::selp,
                        b32,
                        what.result,
                        { immediate (1), immediate (0), what.operands[0] } };
  if (what.spelling != "shfl.sync.idx.b32" || !what.operands[1].is_reg ())
    return std::nullopt;

  bool from_vote = false;
  made.sources (what.operands[1].id, [&] (const site &each) {
    from_vote |= each->spelling == "vote.sync.ballot.b32";
    return each->op == opcode::compute || each->op == opcode::cvt;
  });
  if (!from_vote)
    return std::nullopt;
  return instruction{ opcode::mov, b32, what.result, { what.operands[0] } };
}

/* Whether all lanes come to the block WHICH together, on the strength of a
   vote.  */
bool
follows_vote (const function &f, const dominator_tree &tree,
              const definitions &made, block_id which)
{
  const reg decision = f.blocks[tree.parent[which]].end.predicate;
  const instruction *test
      = decision ? made.made_by (decision, opcode::setp) : nullptr;
  const instruction *vote
      = test ? made.made_by (test->operands[0], opcode::collective) : nullptr;
  return vote && vote->spelling == "vote.sync.ballot.b32"
         && made.constant (test->operands[1])
         && tree.predecessors[which].size () == 1;
}

/* The tests of the loop fold only while its counter shows that it is a lane's.
 */
void
become_first_lane (function &f)
{
  const dominator_tree tree (successors_of (f), 0);
  const value_numbers first (f, tree, lanes_within (f, { 0, 0 }));
  for (instruction &each : f.instructions ())
    if (each.spelling == "%laneid")
      each = { opcode::mov, u32, each.result, { immediate (0) } };
    else if (const std::optional<int64_t> holds
             = each.op == opcode::setp ? first.constant (each.result)
                                       : std::nullopt)
      each = { opcode::mov, pred, each.result, { immediate (*holds) } };
}

} // namespace

bool
narrow_simd (function &f)
{
  const dominator_tree tree (successors_of (f), 0);
  const value_numbers idle (f, tree, lanes_within (f, { 1, 31 }));
  const definitions made (f);
  const addresses pointers (f);

  std::vector<std::pair<instruction *, instruction>> changes;
  for (block_id id : tree.order)
    for (instruction &each : f.blocks[id].code)
      if (each.op == opcode::collective)
        {
          const std::optional<instruction> plain
              = idle.runs (id) ? alone (each, idle, made) : std::nullopt;
          if (!plain)
            return false;
          changes.emplace_back (&each, *plain);
        }
      else if (idle.runs (id) && each.has_effects ()
               && each.run_by == unit::lane
               && !(each.op == opcode::st
                    && (pointers.is_private (each)
                        || follows_vote (f, tree, made, id))))
        return false;

  for (auto &[place, plain] : changes)
    *place = std::move (plain);
  f.erase_cleared ();
  become_first_lane (f);
  make_threads_lanes (f);
  return true;
}

void
make_threads_lanes (function &f)
{
  for (instruction &each : f.instructions ())
    each.run_by = std::min (each.run_by, unit::thread);
  for (variable &each : f.variables)
    each.owner = each.owner == unit::thread ? unit::lane : each.owner;
}

} // namespace gomp::plugin::nvptx::ptx
