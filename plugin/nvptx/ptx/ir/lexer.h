/* The tokens of PTX.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_LEXER_H
#define GOMP_PLUGIN_NVPTX_PTX_LEXER_H

#include <stdexcept>
#include <string>
#include <string_view>

namespace gomp::plugin::nvptx::ptx
{

/* Text that we cannot read, or a function that a pass has broken.  */
struct malformed : std::runtime_error
{
  using runtime_error::runtime_error;
};

constexpr bool
is_digit (char c)
{
  return c >= '0' && c <= '9';
}

constexpr bool
starts_name (char c)
{
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$';
}

/* A token is a string, a directive such as ".reg", one character of
   punctuation, or a word.  A word keeps its dots, as in "ld.global.u32".  */
class lexer
{
public:
  explicit lexer (std::string_view text) : m_rest (text) { advance (); }

  /* The next token, which is empty at the end.  */
  std::string_view
  peek () const
  {
    return m_token;
  }

  /* The spaces and comments before that token.  */
  std::string_view
  skipped () const
  {
    return m_skipped;
  }

  std::string_view take ();
  bool accept (std::string_view token);
  void expect (std::string_view token);

  /* Takes a word up to any directive that is joined to it, as in "6.0.target".
   */
  std::string_view take_value ();

  /* Skips the line that the next token is on.  */
  void skip_line ();

  /* Skips a brace, and all up to its partner.  Returns the end of that.  */
  const char *skip_braces ();

  [[noreturn]] void fail (std::string_view problem) const;

private:
  void advance ();

  std::string_view m_skipped, m_token, m_rest;
};

} // namespace gomp::plugin::nvptx::ptx

#endif
