/* Fewer fences in a kernel's call to the host.

   The device's GOMP_target_ext takes a lock, fills in the mailbox, and polls
   that.  Two of its system-wide fences are more than it needs.

   - The lock is a variable that only its own piece can name, so every thread
     that takes it is on this GPU.  A fence of the GPU's scope acquires it.
   - A fence that comes straight after another orders nothing more.  */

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

/* Whether nothing but arithmetic follows the last fence of BEFORE.  */
static bool
ends_with_fence (const block &before)
{
  for (const instruction &each : before.code | std::views::reverse)
    if (each.op != opcode::setp)
      return is_system_fence (each) && !each.guard;
  return false;
}

void
unfence_host_call (const module &code, function_edits &edits)
{
  const symbol which = code.find_visible ("GOMP_target_ext");
  if (which == none)
    return;

  function f = parse_function (code, which);
  const dominator_tree tree (successors_of (f), 0);
  for (block_id id : tree.order)
    {
      std::vector<instruction> &list = f.blocks[id].code;
      for (size_t i = 0; i + 2 < list.size (); i++)
        if (const auto run = std::span (list).subspan (i, 3);
            run[0].op == opcode::address
            && run[0].operands[0].what == operand::kind::symbol
            && !code.items[run[0].operands[0].id].visible
            && run[1].op == opcode::atom
            && run[1].operands[0].is (run[0].result)
            && is_system_fence (run[2]))
          run[2].spelling = "membar.gl";

      if (!list.empty () && is_system_fence (list[0])
          && tree.predecessors[id].size () == 1
          && ends_with_fence (f.blocks[tree.predecessors[id][0]]))
        list.erase (list.begin ());
    }
  edits[which] = std::move (f);
}

} // namespace gomp::plugin::nvptx::ptx
