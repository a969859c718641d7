#include "emulator/nvptx/ptx/tokens.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <memory>

namespace emulator::nvptx
{

static bool
is_digit (char c)
{
  return c >= '0' && c <= '9';
}

static bool
in_name (char c)
{
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit (c)
         || c == '_' || c == '$';
}

/* The length of the token at the start of TEXT.  */
static size_t
token_length (string_view text)
{
  if (text.empty ())
    return 0;
  const char first = text[0];
  if (first == '"')
    return std::min (text.find ('"', 1), text.size () - 1) + 1;
  if (!in_name (first) && first != '%' && first != '.')
    return 1;

  size_t length = 1;
  bool fraction = false;
  for (; length < text.size (); length++)
    {
      const char c = text[length];
      if (first == '.' && text.substr (length, 2) == "::")
        length++;
      else if (c == '.' && is_digit (first) && !fraction)
        fraction = true;
      else if (!in_name (c)
               && !(fraction && (c == '-' || c == '+')
                    && (text[length - 1] | ' ') == 'e'))
        break;
    }
  return length;
}

void
token_reader::skip_past (string_view end)
{
  size_t at = m_rest.find (end);
  m_rest.remove_prefix (at == m_rest.npos ? m_rest.size () : at + end.size ());
}

void
token_reader::skip_spaces ()
{
  while (!m_rest.empty ())
    if (u8 (m_rest[0]) <= ' ')
      m_rest.remove_prefix (1);
    else if (m_rest.starts_with ("//"))
      skip_past ("\n");
    else if (m_rest.starts_with ("/*"))
      skip_past ("*/");
    else
      break;
}

string_view
token_reader::take ()
{
  string_view taken = m_next;
  skip_spaces ();
  m_next = m_rest.substr (0, token_length (m_rest));
  m_rest.remove_prefix (m_next.size ());
  return taken;
}

bool
token_reader::accept (string_view token)
{
  return m_next == token && !take ().empty ();
}

void
token_reader::expect (string_view token)
{
  if (!accept (token))
    fail ();
}

bool
token_reader::at_number () const
{
  return !m_next.empty () && is_digit (m_next[0]);
}

bool
token_reader::at_name () const
{
  return !m_next.empty () && !at_number ()
         && (in_name (m_next[0]) || m_next[0] == '%');
}

string_view
token_reader::take_name ()
{
  if (!at_name ())
    fail ();
  return take ();
}

u64
token_reader::take_integer ()
{
  literal number = take_literal (*this);
  if (number.kind != literal::integer)
    fail ();
  return number.bits;
}

void
token_reader::skip_line ()
{
  skip_past ("\n");
  take ();
}

/* Most of an image is the bodies of functions that never run, so this looks at
   characters and not at tokens.  */
string_view
token_reader::take_braces ()
{
  const char *start = m_rest.data ();
  for (size_t depth = 1; depth;)
    {
      size_t at = 0;
      while (at < m_rest.size () && m_rest[at] != '{' && m_rest[at] != '}'
             && m_rest[at] != '/' && m_rest[at] != '"')
        at++;
      m_rest.remove_prefix (at);
      take ();
      if (m_next.empty ())
        throw syntax_error{ "Parsing error: a brace is not closed" };
      depth += (m_next == "{") - (m_next == "}");
    }
  return { start, std::to_address (take ().begin ()) };
}

string_view
token_reader::take_statement ()
{
  const char *start = m_next.data ();
  if (m_next != ";")
    {
      skip_past (";");
      m_next = { m_rest.data () - 1, 1 };
    }
  const char *end = m_next.data ();
  expect (";");
  return { start, end };
}

void
token_reader::fail () const
{
  throw syntax_error{ "Parsing error near '" + std::string (m_next)
                      + "': syntax error" };
}

template <typename T, typename... Base>
static bool
parse_all (string_view text, T &value, Base... base)
{
  const char *start = std::to_address (text.begin ());
  const char *end = start + text.size ();
  auto [stop, error] = std::from_chars (start, end, value, base...);
  return error == std::errc () && stop == end;
}

literal
take_literal (token_reader &in)
{
  const bool negative = in.accept ("-");
  string_view text = in.peek ();
  const char prefix = text.size () > 2 && text[0] == '0' ? text[1] | ' ' : 0;

  literal number;
  bool sound = false;
  if (prefix == 'f' || prefix == 'd')
    {
      number.kind = prefix == 'f' ? literal::f32 : literal::f64;
      sound = parse_all (text.substr (2), number.bits, 16);
    }
  else if (text.find ('.') != text.npos)
    {
      double value = 0;
      sound = parse_all (text, value);
      number = { literal::f64, std::bit_cast<u64> (value) };
    }
  else
    {
      text.remove_suffix (text.ends_with ('U'));
      sound = prefix == 'x'   ? parse_all (text.substr (2), number.bits, 16)
              : prefix == 'b' ? parse_all (text.substr (2), number.bits, 2)
                              : parse_all (text, number.bits,
                                           text.starts_with ('0') ? 8 : 10);
    }
  if (!sound)
    in.fail ();
  in.take ();

  if (negative && number.kind == literal::integer)
    number.bits = -number.bits;
  else if (negative)
    number.bits ^= u64 (1) << (number.kind == literal::f32 ? 31 : 63);
  return number;
}

std::string
statement_at (const char *text)
{
  std::string words (text, std::strcspn (text, ";\n"));
  std::ranges::replace (words, '\t', ' ');
  return words.erase (words.find_last_not_of (' ') + 1);
}

} // namespace emulator::nvptx
