/* A quicker end for each team that runs on the device's libgomp.

   gomp_free_thread updates libgomp's count of threads between two system-wide
   fences, of about a microsecond each.  They order nothing: the team's other
   threads are gone by then, and device code never reads the count.  */

#include "plugin/nvptx/ptx/ir/text.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

void
unfence_team_exit (const module &code, function_edits &edits)
{
  const symbol which = code.find_visible ("gomp_free_thread"),
               count = code.find_visible ("gomp_managed_threads");
  if (which == none)
    return;

  function f = parse_function (code, which);
  for (block &each : f.blocks)
    for (size_t i = 0; i + 3 < each.code.size (); i++)
      if (const auto run = std::span (each.code).subspan (i, 4);
          run[0].op == opcode::fence && run[3].op == opcode::fence
          && run[1].op == opcode::address
          && run[1].operands[0].what == operand::kind::symbol
          && run[1].operands[0].id == count && run[2].is_atomic ()
          && run[2].operands[0].is (run[1].result))
        run[0] = run[3] = {};
  f.erase_cleared ();
  edits[which] = std::move (f);
}

} // namespace gomp::plugin::nvptx::ptx
