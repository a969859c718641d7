/* Kernels on the device's libgomp that keep their counts to themselves.

   libgomp has the number of threads among its global ICVs, and the number of
   teams in a variable, so two launches that differ cannot overlap.  But the
   first warp of each block stores both before that block reads them, and
   nothing else changes those variables.  So each block can have its own copies,
   in shared memory.  They start with the ICVs that the image was loaded with,
   and with one team.  */

#include "plugin/nvptx/ptx/ir/builder.h"
#include "plugin/nvptx/ptx/mending.h"
#include "plugin/nvptx/ptx/passes/passes.h"

#include <charconv>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

struct moved_variable
{
  symbol original, copy;
};

/* The number of 64-bit words in VARIABLE, or zero if it is no such array.  */
size_t
words_in (const item &variable)
{
  size_t words = 0;
  if (const size_t at = variable.header.find ('[');
      at != std::string_view::npos
      && variable.header.find (".u64 ") != std::string_view::npos)
    std::from_chars (&variable.header[at] + 1, variable.header.end (), words);
  return words;
}

void
use_copy (function &f, moved_variable variable)
{
  for (instruction &each : f.instructions ())
    for (operand &named : each.operands)
      if (named.what == operand::kind::symbol && named.id == variable.original)
        {
          if (each.op != opcode::address)
            throw malformed ("an instruction depends on a variable's space");
          named.id = variable.copy;
          each.where = space::shared;
        }
}

void
fill_copies (function &kernel, moved_variable icvs, size_t words,
             symbol last_team)
{
  builder out (kernel, 0);
  auto address = [&] (symbol which) {
    return out.address_of ({ operand::kind::symbol, which });
  };
  const reg is_first
      = out.compare (condition::eq, u32, out.special ("%tid.y"), immediate (0));
  auto store = [&] (type of, reg place, reg value, int64_t offset) {
    out.store (of, space::generic, place, value, offset);
    kernel.blocks[0].code.back ().guard = is_first;
  };
  const reg from = address (icvs.original), to = address (icvs.copy);
  for (int64_t at = 0; at < int64_t (words * 8); at += 8)
    store (u64, to, out.load (u64, space::generic, from, at), at);
  store (u32, address (last_team), out.copy (u32, immediate (0)), 0);
}

} // namespace

bool
give_blocks_own_counts (const module &code, std::span<const symbol> kernels,
                        function_edits &edits)
try
  {
    const moved_variable icvs = { code.find_visible ("gomp_global_icv"),
                                  code.find_visible ("__gomp_block_icvs") },
                         teams
                         = { code.find_visible ("gomp_num_teams_var"),
                             code.find_visible ("__gomp_block_last_team") };
    const size_t words
        = icvs.original == none ? 0 : words_in (code.items[icvs.original]);
    if (words == 0 || words > words_in (code.items[icvs.copy]))
      return false;

    function_edits changed = edits;
    auto edit = [&] (symbol which) -> function & {
      function f = as_edited (code, changed, which);
      return changed[which] = std::move (f);
    };
    for (moved_variable variable : { icvs, teams })
      for (symbol id = 0; variable.original != none && id < code.items.size ();
           id++)
        if (const item &user = code.items[id],
            &used = code.items[variable.original];
            user.defined && id != variable.original
            && code.pieces[user.piece].names.contains (used.name)
            && user.text.find (used.name) != std::string_view::npos)
          {
            if (user.what == item::kind::variable)
              return false;
            use_copy (edit (id), variable);
          }
    for (symbol kernel : kernels)
      fill_copies (edit (kernel), icvs, words, teams.copy);
    edits = std::move (changed);
    return true;
  }
catch (const malformed &)
  {
    return false;
  }

} // namespace gomp::plugin::nvptx::ptx
