#include "plugin/nvptx/ptx/syntax.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace gomp::plugin::nvptx::ptx
{

static bool
starts_symbol (char c)
{
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'
         || c == '$';
}

static bool
in_word (char c)
{
  return starts_symbol (c) || (c >= '0' && c <= '9') || c == '%';
}

void
scanner::skip_blanks ()
{
  auto pass = [this] (std::string_view end) {
    m_at = std::min (m_text.find (end, m_at + 2), m_text.size () - end.size ())
           + end.size ();
  };
  while (m_at < m_text.size ())
    if (char c = m_text[m_at]; c == ' ' || c == '\n' || c == '\t' || c == '\r')
      m_at++;
    else if (c == '/' && m_text.substr (m_at, 2) == "//")
      pass ("\n");
    else if (c == '/' && m_text.substr (m_at, 2) == "/*")
      pass ("*/");
    else
      break;
}

std::string_view
scanner::next ()
{
  skip_blanks ();
  const size_t start = m_at, size = m_text.size ();
  if (start == size)
    return m_text.substr (start);

  const char first = m_text[m_at++];
  if (first == '.' || in_word (first))
    while (m_at < size && in_word (m_text[m_at]))
      m_at++;
  else if (first == '"')
    {
      while (m_at < size && m_text[m_at] != '"')
        m_at += m_text[m_at] == '\\' ? 2 : 1;
      m_at = std::min (m_at + 1, size);
    }
  return m_text.substr (start, m_at - start);
}

bool
is_symbol (std::string_view token)
{
  return !token.empty () && starts_symbol (token[0])
         && std::ranges::all_of (token, in_word);
}

std::optional<size_t>
number (std::string_view token)
{
  uint32_t value = 0;
  const char *end = token.end ();
  auto [stop, error] = std::from_chars (token.begin (), end, value);
  if (error != std::errc () || stop != end)
    return std::nullopt;
  return value;
}

std::string
filled (
    std::string_view text,
    std::initializer_list<std::pair<std::string_view, std::string_view>> pairs)
{
  editor copy (text);
  scanner in (text);
  for (std::string_view token; !(token = in.next ()).empty ();)
    for (const auto &[from, to] : pairs)
      if (token == from)
        copy.replace (token, to);
  return copy.finish ();
}

bool
statement::is (std::string_view name) const
{
  return opcode.starts_with (name)
         && (opcode.size () == name.size () || opcode[name.size ()] == '.');
}

std::string_view
statement::callee () const
{
  /* The place for a result comes first.  */
  return is ("call") ? operand (operand (0).starts_with ('(') ? 1 : 0) : "";
}

/* Reads from IN up to a semicolon.  Commas within brackets divide nothing.  */
static std::vector<std::string_view>
read_operands (scanner &in)
{
  std::vector<std::string_view> operands;
  bool fresh = true;
  size_t depth = 0;
  for (std::string_view token; !(token = in.next ()).empty () && token != ";";)
    if (token == "," && depth == 0)
      fresh = true;
    else
      {
        if (token == "(" || token == "[" || token == "{")
          depth++;
        else if (depth > 0 && (token == ")" || token == "]" || token == "}"))
          depth--;

        if (fresh)
          operands.push_back (token);
        operands.back () = { operands.back ().begin (), in.position () };
        fresh = false;
      }
  return operands;
}

/* Reads the rest of the statement that begins with FIRST.  */
static statement
read_statement (scanner &in, std::string_view first)
{
  if (first == "{" || first == "}")
    return { first, {}, first, {} };
  if (in.peek () == ":")
    {
      std::string_view colon = in.next ();
      return { { first.begin (), in.position () }, {}, colon, { first } };
    }

  statement made = { {}, {}, first, {} };
  if (first == "@")
    {
      std::string_view start = in.next ();
      if (start == "!")
        in.next ();
      made.guard = { start.begin (), in.position () };
      made.opcode = in.next ();
    }
  while (in.peek ().starts_with ('.') && in.peek ().data () == in.position ())
    {
      in.next ();
      made.opcode = { made.opcode.begin (), in.position () };
    }
  made.operands = read_operands (in);
  made.text = { first.begin (), in.position () };
  return made;
}

std::vector<statement>
statements_of (std::string_view text)
{
  std::vector<statement> all;
  scanner in (text);
  for (std::string_view token; !(token = in.next ()).empty ();)
    if (token == ".loc" || token == ".file")
      /* These have no semicolon.  */
      while (number (in.peek ()) || in.peek ().starts_with ('"'))
        in.next ();
    else
      all.push_back (read_statement (in, token));
  return all;
}

std::vector<statement>
body_of (std::string_view function)
{
  scanner in (function);
  std::string_view token = in.next ();
  while (!token.empty () && token != "{")
    token = in.next ();
  return statements_of (function.substr (token.data () - function.data ()));
}

std::optional<label_table>
labels_of (std::span<const statement> statements)
{
  label_table labels;
  for (size_t i = 0; i < statements.size (); i++)
    if (statements[i].opcode == ":"
        && !labels.emplace (statements[i].operand (0), i).second)
      return std::nullopt;
  return labels;
}

std::optional<size_t>
target_of (const statement &branch, const label_table &labels)
{
  const auto found = labels.find (branch.operand (0));
  if (found == labels.end ())
    return std::nullopt;
  return found->second;
}

void
editor::replace (std::string_view part, std::string_view with)
{
  size_t start = part.data () - m_rest.data ();
  m_done.append (m_rest, 0, start).append (with);
  m_rest.remove_prefix (start + part.size ());
}

} // namespace gomp::plugin::nvptx::ptx
