/* A kernel's call to the host, with fewer fences and copies.

   The device's GOMP_target_ext takes a lock, fills in the mailbox, and polls
   that.  Each system-wide fence costs about a microsecond, and it needs
   only the one before the store that the host is watching for.

   - The lock is a variable that only its own piece can name, and guards only
   the mailbox.  No store there can start before the lock has been taken, and
   the last holder's had landed before the host answered it.
   - The loop that polls has a fence in each round, and another follows it.  A
     load that acquires does for both.  Before sm_70 there is none, so the load
   is made volatile and the last fence stays.

   After the loop the caller still has the mailbox, and takes the host's
   replies.  */

#include "plugin/nvptx/ptx/analysis/dominators.h"
#include "plugin/nvptx/ptx/ir/text.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

static bool
is_system_fence (const instruction &what)
{
  return what.op == opcode::fence && what.spelling == "membar.sys";
}

static void
drop_lock_fence (const module &code, std::vector<instruction> &list)
{
  for (size_t i = 0; i + 2 < list.size (); i++)
    if (const auto run = std::span (list).subspan (i, 3);
        run[0].op == opcode::address
        && run[0].operands[0].what == operand::kind::symbol
        && !code.items[run[0].operands[0].id].visible
        && run[1].op == opcode::atom && run[1].operands[0].is (run[0].result)
        && is_system_fence (run[2]))
      list.erase (list.begin () + i + 2);
}

/* Whether the block POLL ends with a load, a fence and a test, on which it
   either goes to AFTER or does nothing but start again.  */
static bool
polls_until (const function &f, block_id poll, block_id after)
{
  const auto &[list, end] = f.blocks[poll];
  if (list.size () < 3 || end.count () != 2
      || std::ranges::count_if (list, &instruction::has_effects) != 1)
    return false;
  block_id again = end.next[end.next[0] == after];
  for (size_t steps = 0;
       steps < f.blocks.size () && f.blocks[again].code.empty ()
       && f.blocks[again].end.count () == 1;
       steps++)
    again = f.blocks[again].end.next[0];

  const auto last = std::span (list).last (3);
  return again == poll && last[0].op == opcode::ld && last[0].offset == 0
         && is_system_fence (last[1]) && last[2].op == opcode::setp
         && std::ranges::none_of (last, &instruction::guard);
}

/* Gives code that takes the replies in MAILBOX, if the call has maps.  */
static std::vector<instruction>
taking_replies (function &f, const module &code, operand mailbox)
{
  constexpr int64_t count_parameter = 2, addresses_parameter = 3;
  builder out (f, f.add_block ());
  auto parameter = [&] (int64_t number) {
    return out.value ({ opcode::parameter, u64, 0, {}, {}, number }, 64);
  };
  operand addresses = parameter (addresses_parameter);
  addresses.of = u64;
  const reg has_maps = out.compare (condition::ne, u64,
                                    parameter (count_parameter), immediate (0));
  out.add ({ .op = opcode::call,
             .operands = { { operand::kind::symbol,
                             code.find_visible ("__gomp_take_replies") },
                           mailbox,
                           addresses },
             .guard = has_maps });
  std::vector<instruction> made = std::move (f.blocks.back ().code);
  f.blocks.pop_back ();
  return made;
}

bool
shorten_host_call (const module &code, unsigned architecture,
                   function_edits &edits)
{
  const symbol which = code.find_visible ("GOMP_target_ext");
  if (which == none)
    return false;

  function f = parse_function (code, which);
  const dominator_tree tree (successors_of (f), 0);
  std::vector<block_id> answered;
  for (block_id id : tree.order)
    if (const std::vector<instruction> &list = f.blocks[id].code;
        !list.empty () && is_system_fence (list[0]) && !list[0].guard
        && tree.predecessors[id].size () == 1
        && polls_until (f, tree.predecessors[id][0], id))
      answered.push_back (id);
  if (answered.size () != 1 || f.parameters.size () != 9)
    return false;

  const block_id polling = tree.predecessors[answered[0]][0];
  operand mailbox = f.blocks[polling].code.end ()[-3].operands[0];
  mailbox.of = u64;
  const auto added = taking_replies (f, code, mailbox);
  auto &poll = f.blocks[polling].code, &after = f.blocks[answered[0]].code;
  after.insert (after.begin () + 1, added.begin (), added.end ());

  instruction &load = poll.end ()[-3], &fence = poll.end ()[-2];
  if (architecture >= 70 && load.of.width == 64)
    {
      fence = { opcode::mov, load.of, load.result, { immediate (0) } };
      load = { .op = opcode::call,
               .operands = { { operand::kind::symbol,
                               code.find_visible ("__gomp_await_answer") },
                             mailbox } };
      after.erase (after.begin ());
    }
  else
    {
      load.spelling = ".volatile";
      poll.erase (poll.end () - 2);
    }
  for (block &each : f.blocks)
    drop_lock_fence (code, each.code);
  edits[which] = std::move (f);
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
