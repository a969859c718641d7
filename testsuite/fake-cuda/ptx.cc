#include "testsuite/fake-cuda/ptx.h"

#include <cctype>
#include <cstdlib>

namespace emulator::nvptx
{

namespace
{

/* A token is a word, a directive with its dot, a string or one other
   character.  It is empty at the end of the text.  */
class token_reader
{
public:
  explicit token_reader (std::string_view text) : m_rest (text) { take (); }

  std::string_view
  peek () const
  {
    return m_next;
  }

  std::string_view
  take ()
  {
    std::string_view taken = m_next;
    skip_spaces ();
    size_t length = !m_rest.empty ();
    if (m_rest.starts_with ('"'))
      length = m_rest.find ('"', 1) + 1;
    else if (m_rest.starts_with ('.') || m_rest.starts_with ('-')
             || (length && in_word (m_rest[0])))
      while (length < m_rest.size () && in_word (m_rest[length]))
        length++;
    m_next = m_rest.substr (0, length);
    m_rest.remove_prefix (length);
    return taken;
  }

  bool
  accept (std::string_view token)
  {
    return m_next == token && !take ().empty ();
  }

  /* Skips to just after the CLOSE that matches an OPEN already taken.  */
  bool
  skip_group (std::string_view open, std::string_view close)
  {
    for (int depth = 1; depth; take ())
      {
        if (m_next.empty ())
          return false;
        depth += (m_next == open) - (m_next == close);
      }
    return true;
  }

private:
  static bool
  in_word (unsigned char c)
  {
    return isalnum (c) || c == '_' || c == '$' || c == '%';
  }

  void
  skip_past (std::string_view end)
  {
    size_t at = m_rest.find (end);
    m_rest.remove_prefix (at == m_rest.npos ? m_rest.size ()
                                            : at + end.size ());
  }

  void
  skip_spaces ()
  {
    while (!m_rest.empty ())
      if (m_rest.starts_with ("//"))
        skip_past ("\n");
      else if (m_rest.starts_with ("/*"))
        skip_past ("*/");
      else if (isspace (static_cast<unsigned char> (m_rest[0])))
        m_rest.remove_prefix (1);
      else
        break;
  }

  std::string_view m_rest, m_next;
};

} // namespace

static size_t
number (std::string_view token)
{
  return strtoull (std::string (token).c_str (), nullptr, 0);
}

/* Reads "[.align N] .TYPE NAME [[N]] [= VALUES];".  */
static bool
read_variable (token_reader &in, declaration &d)
{
  if (in.accept (".align"))
    in.take ();
  std::string_view type = in.take ();
  d.element_size = type.size () > 2 ? number (type.substr (2)) / 8 : 0;
  d.name = in.take ();
  if (in.accept ("["))
    {
      d.elements = in.peek () == "]" ? 0 : number (in.take ());
      in.take ();
    }

  for (bool initialized = in.accept ("="); initialized && in.peek () != ";";)
    {
      std::string_view token = in.take ();
      if (token.empty ())
        return false;
      if (token == "+")
        in.take ();
      else if (token != "generic" && token.find_first_of ("{}(),") != 0)
        d.initial_values.emplace_back (token);
    }
  if (!d.elements)
    d.elements = d.initial_values.size ();
  return d.element_size && in.accept (";")
         && d.initial_values.size () <= d.elements;
}

/* Reads "[(RESULT)] NAME [(PARAMETERS)]", and tells in DEFINED whether a body
   followed.  */
static bool
read_function (token_reader &in, declaration &d, bool &defined)
{
  if (in.accept ("(") && !in.skip_group ("(", ")"))
    return false;
  d.name = in.take ();
  while (!in.accept (";"))
    {
      std::string_view token = in.take ();
      if (token == ".param")
        d.parameters.emplace_back (in.take ());
      defined = token == "{";
      if (defined || token.empty ())
        return in.skip_group ("{", "}");
    }
  return true;
}

std::string
read_ptx (std::string_view text, std::vector<declaration> &found)
{
  token_reader in (text);
  if (!in.accept (".version"))
    return "Missing .version directive at start of file";

  declaration d;
  while (!in.peek ().empty ())
    {
      std::string_view token = in.take ();
      bool sound = true, defined = true;
      if (token == ".visible")
        d.linkage = declaration::visible;
      else if (token == ".weak")
        d.linkage = declaration::weak;
      else if (token == ".extern")
        d.linkage = declaration::external;
      else if (token == ".global" || token == ".const" || token == ".shared")
        sound = read_variable (in, d);
      else if (token == ".func" || token == ".entry")
        {
          d.kind
              = token == ".func" ? declaration::function : declaration::entry;
          sound = read_function (in, d, defined);
        }
      else if (token == "{")
        sound = in.skip_group ("{", "}");
      else
        sound = token != "}";

      if (!sound)
        return "Parsing error near '" + d.name + "': syntax error";
      if (!d.name.empty ())
        {
          if (defined || d.linkage == declaration::external)
            found.push_back (d);
          d = {};
        }
    }
  return {};
}

} // namespace emulator::nvptx
