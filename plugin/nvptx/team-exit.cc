#include "plugin/nvptx/team-exit.h"

namespace gomp::plugin::nvptx
{

/* The line of TEXT that holds the offset AT, without its newline.  */
static std::string_view
line_at (std::string_view text, size_t at)
{
  size_t start = at == 0 ? 0 : text.rfind ('\n', at - 1) + 1;
  return text.substr (start, text.find ('\n', at) - start);
}

static bool
is_fence (std::string_view line)
{
  return line.starts_with ("@%r")
         && line.substr (line.find (' ') + 1) == "membar.sys;";
}

bool
unfence_team_exit (ptx_program &program)
{
  std::optional<size_t> index = program.definer ("gomp_free_thread");
  if (!index)
    return false;

  std::string_view piece = program.pieces ()[*index];
  size_t start = piece.find (" DEF: gomp_free_thread\n");
  size_t end = piece.find ("\n// BEGIN ", start);
  size_t at
      = piece.find (" atom.global.add.u64 _,[gomp_managed_threads],", start);
  if (at >= end)
    return false;

  std::string_view update = line_at (piece, at);
  size_t update_start = update.data () - piece.data (),
         update_end = update_start + update.size ();
  if (update_end == piece.size ())
    return false;
  std::string_view before = line_at (piece, update_start - 1),
                   after = line_at (piece, update_end + 1);
  if (!is_fence (before) || !is_fence (after))
    return false;

  std::string text (piece);
  text.erase (update_end, after.size () + 1);
  text.erase (update_start - before.size () - 1, before.size () + 1);
  program.replace (*index, std::move (text));
  return true;
}

} // namespace gomp::plugin::nvptx
