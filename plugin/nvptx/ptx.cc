#include "plugin/nvptx/ptx.h"

#include <cstring>

namespace gomp::plugin::nvptx
{

std::vector<size_t>
ptx_program::containing (const std::string &line) const
{
  std::vector<size_t> found;
  for (size_t i = 0; i < m_pieces.size (); i++)
    if (memmem (m_pieces[i].data (), m_pieces[i].size (), line.data (),
                line.size ()))
      found.push_back (i);
  return found;
}

std::optional<size_t>
ptx_program::definer (std::string_view function) const
{
  std::vector<size_t> found = containing (
      "// BEGIN GLOBAL FUNCTION DEF: " + std::string (function) + '\n');
  return found.size () == 1 ? std::optional (found[0]) : std::nullopt;
}

std::vector<size_t>
ptx_program::declarers (std::string_view function) const
{
  return containing ("// BEGIN GLOBAL FUNCTION DECL: " + std::string (function)
                     + '\n');
}

void
ptx_program::replace (size_t index, std::string text)
{
  m_pieces[index] = m_own_text.emplace_back (std::move (text));
}

void
ptx_program::append (std::string text)
{
  m_pieces.emplace_back (m_own_text.emplace_back (std::move (text)));
}

size_t
count_definitions (std::string_view piece)
{
  constexpr std::string_view marker = " DEF: ";
  size_t count = 0;
  for (size_t at = 0; (at = piece.find (marker, at)) != piece.npos;
       at += marker.size ())
    count++;
  return count;
}

static bool
in_identifier (char c)
{
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')
         || (c >= '0' && c <= '9') || c == '_' || c == '$' || c == '%';
}

std::string
renamed (std::string_view piece, std::string_view from, std::string_view to)
{
  std::string text;
  text.reserve (piece.size ());
  for (size_t at = 0; at < piece.size ();)
    {
      size_t end = at + 1;
      if (in_identifier (piece[at]))
        while (end < piece.size () && in_identifier (piece[end]))
          end++;
      std::string_view token = piece.substr (at, end - at);
      text += token == from ? to : token;
      at = end;
    }
  return text;
}

} // namespace gomp::plugin::nvptx
