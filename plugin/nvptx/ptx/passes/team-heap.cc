/* A fast heap for the device's libgomp.

   Every team allocates a record when it starts a parallel region, and CUDA's
   device malloc serves one caller at a time.  So gomp_malloc is given a few
   fixed slots for each multiprocessor, claimed with one atomic operation.  What
   does not fit goes to CUDA's heap, as does the program's own malloc.

   The slots outlive their kernel and any team may free one, like that heap's
   blocks.  The pass does nothing unless newlib's wrapper is the only way to
   CUDA's free, so that no slot can reach it.  */

#include "plugin/nvptx/ptx/ir/text.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* The function ORIGINAL, with calls of TO for those of the function FROM.  */
function
redirected (const module &code, symbol original, std::string_view from,
            symbol to)
{
  function f = parse_function (code, original);
  for (instruction &each : f.instructions ())
    if (each.op == opcode::call && !each.operands[0].is_reg ()
        && code.items[each.operands[0].id].name == from)
      each.operands[0].id = to;
  return f;
}

} // namespace

void
link_team_heap (const module &code, function_edits &edits)
{
  const symbol user = code.find_visible ("gomp_malloc"),
               allocator = code.find_visible ("__nvptx_malloc"),
               deallocator = code.find_visible ("__nvptx_free"),
               copy = code.find_visible ("__gomp_team_malloc");
  if (user == none || allocator == none || deallocator == none
      || code.find_visible ("gomp_nvptx_main") == none)
    return;

  for (symbol each = 0; each < code.items.size (); each++)
    if (const item &other = code.items[each];
        other.defined && each != deallocator
        && other.piece != code.items[copy].piece
        && code.find ("free", other.piece) != none)
      {
        bool frees = false;
        code.for_each_reference (each, [&] (symbol named) {
          frees |= code.items[named].name == "free";
        });
        if (frees)
          return;
      }

  edits[user] = redirected (code, user, "__nvptx_malloc", copy);
  edits[copy] = redirected (code, allocator, "malloc",
                            code.find_visible ("__gomp_team_heap_take"));
  edits[copy].self = copy;
  edits[deallocator] = redirected (code, deallocator, "free",
                                   code.find_visible ("__gomp_team_heap_give"));
}

} // namespace gomp::plugin::nvptx::ptx
