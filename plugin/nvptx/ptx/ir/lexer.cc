#include "plugin/nvptx/ptx/ir/lexer.h"

#include <algorithm>

namespace gomp::plugin::nvptx::ptx
{

/* The length of the comment or string that TEXT starts with, or zero.  */
static size_t
quoted_length (std::string_view text)
{
  size_t end = 0;
  if (text.starts_with ("//"))
    end = text.find ('\n');
  else if (text.starts_with ("/*"))
    end = std::min (text.find ("*/", 2), text.size ()) + 2;
  else if (text.starts_with ('"'))
    end = std::min (text.find ('"', 1), text.size ()) + 1;
  return std::min (end, text.size ());
}

void
lexer::advance ()
{
  const char *const start = m_rest.begin ();
  while (!m_rest.empty ())
    if (static_cast<unsigned char> (m_rest[0]) <= ' ')
      m_rest.remove_prefix (1);
    else if (size_t comment = m_rest[0] == '/' ? quoted_length (m_rest) : 0)
      m_rest.remove_prefix (comment);
    else
      break;
  m_skipped = { start, m_rest.begin () };

  size_t length = std::min<size_t> (1, m_rest.size ());
  const char first = length ? m_rest[0] : ' ';
  if (first == '"')
    length = quoted_length (m_rest);
  else if (starts_name (first) || is_digit (first) || first == '%'
           || first == '.')
    while (length < m_rest.size ()
           && (starts_name (m_rest[length]) || is_digit (m_rest[length])
               || (m_rest[length] == '.' && first != '.')))
      length++;
  m_token = m_rest.substr (0, length);
  m_rest.remove_prefix (length);
}

std::string_view
lexer::take ()
{
  std::string_view token = m_token;
  if (token.empty ())
    fail ("the text ends too soon");
  advance ();
  return token;
}

bool
lexer::accept (std::string_view token)
{
  if (m_token != token)
    return false;
  advance ();
  return true;
}

void
lexer::expect (std::string_view token)
{
  if (!accept (token))
    fail ("'" + std::string (token) + "' is missing");
}

std::string_view
lexer::take_value ()
{
  for (size_t i = 1; i + 1 < m_token.size (); i++)
    if (m_token[i] == '.' && starts_name (m_token[i + 1]))
      {
        m_rest = { m_token.begin () + i, m_rest.end () };
        m_token = m_token.substr (0, i);
      }
  return take ();
}

void
lexer::skip_line ()
{
  m_rest.remove_prefix (std::min (m_rest.find ('\n'), m_rest.size ()));
  advance ();
}

const char *
lexer::skip_braces ()
{
  size_t at = 0;
  for (size_t depth = 1; depth > 0; at++)
    if (at >= m_rest.size ())
      fail ("a brace is not closed");
    else if (m_rest[at] == '/' || m_rest[at] == '"')
      at += std::max<size_t> (quoted_length (m_rest.substr (at)), 1) - 1;
    else
      depth += (m_rest[at] == '{') - (m_rest[at] == '}');

  m_rest.remove_prefix (at);
  const char *end = m_rest.data ();
  advance ();
  return end;
}

void
lexer::fail (std::string_view problem) const
{
  constexpr size_t shown = 40;
  throw malformed (
      std::string (problem) + " at '" + std::string (m_token.substr (0, shown))
      + std::string (m_rest.substr (0, std::min (m_rest.find ('\n'), shown)))
      + "'");
}

} // namespace gomp::plugin::nvptx::ptx
