#include "plugin/nvptx/ptx/mending.h"

#include "plugin/nvptx/ptx/ir/text.h"

namespace gomp::plugin::nvptx::ptx
{

function
as_edited (const module &code, const function_edits &edits, symbol which)
{
  const auto edited = edits.find (which);
  return edited != edits.end () ? edited->second : parse_function (code, which);
}

/* Keeps what CHANGE does to the function WHICH, if it gives true.  */
static void
edit (const module &code, function_edits &edits, symbol which,
      const auto &change)
{
  try
    {
      if (function f = as_edited (code, edits, which); change (f))
        edits[which] = std::move (f);
    }
  catch (const malformed &)
    {
      return;
    }
}

bool
mend (function &f, const module &code)
{
  const bool has_masks = mask_atomic_arguments (f, code);
  return reconverge_after_calls (f, code) || has_masks;
}

static bool
may_need_mending (const item &defined, const piece &home)
{
  const std::string_view body (defined.name.end (), defined.text.end ());
  return is_narrow_atomic (defined.name)
         || body.find (defined.name) != body.npos
         || std::ranges::any_of (
             std::array{ "malloc", "free", "vprintf" }, [&] (const char *name) {
               return home.names.contains (name)
                      && defined.text.find (name) != defined.text.npos;
             });
}

void
mend_functions (const module &code, uint32_t pieces, function_edits &edits)
{
  for (symbol which = 0; which < code.items.size (); which++)
    if (const item &each = code.items[which];
        each.defined && each.what == item::kind::function && each.piece < pieces
        && may_need_mending (each, code.pieces[each.piece]))
      edit (code, edits, which, [&] (function &f) {
        const bool mended = mend (f, code);
        return call_self_by_address (f) || mended;
      });
}

void
keep_polling_from (const module &code, std::vector<symbol> roots,
                   std::unordered_set<symbol> seen, function_edits &edits)
{
  while (!roots.empty ())
    {
      const symbol next = roots.back ();
      const item &named = code.items[next];
      roots.pop_back ();
      if (!named.defined || !code.pieces[named.piece].has_kernel
          || !seen.insert (next).second)
        continue;
      code.for_each_reference (next,
                               [&] (symbol each) { roots.push_back (each); });
      if (named.what == item::kind::function
          || named.what == item::kind::kernel)
        edit (code, edits, next,
              [&] (function &f) { return keep_polling (f, code); });
    }
}

} // namespace gomp::plugin::nvptx::ptx
