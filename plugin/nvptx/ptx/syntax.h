/* The tokens and statements of PTX.  All of this takes any text, in time
   proportional to its length.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_SYNTAX_H
#define GOMP_PLUGIN_NVPTX_PTX_SYNTAX_H

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace gomp::plugin::nvptx::ptx
{

/* A token is a word, a string or one other character.  A dot starts a new word,
   so "add.f64" is two.  */
class scanner
{
public:
  explicit scanner (std::string_view text) : m_text (text) {}

  /* Empty at the end.  */
  std::string_view next ();

  std::string_view
  peek () const
  {
    return scanner (*this).next ();
  }

  /* Just after the last token.  */
  const char *
  position () const
  {
    return m_text.data () + m_at;
  }

private:
  void skip_blanks ();

  std::string_view m_text;
  size_t m_at = 0;
};

/* Whether TOKEN could name a function or a variable.  */
bool is_symbol (std::string_view token);

/* The value of TOKEN, if it is a decimal number of a sensible size.  */
std::optional<size_t> number (std::string_view token);

/* TEXT, with each token that is the first of a pair changed to the second.  */
std::string filled (
    std::string_view text,
    std::initializer_list<std::pair<std::string_view, std::string_view>> pairs);

inline std::string
renamed (std::string_view text, std::string_view from, std::string_view to)
{
  return filled (text, { { from, to } });
}

struct statement
{
  /* All of it, with its semicolon.  */
  std::string_view text;
  /* As in "%p" or "!%p", or empty.  */
  std::string_view guard;
  /* As in "add.f64" or ".reg"; also "{" and "}", and ":" for a label.  */
  std::string_view opcode;
  /* A label has its name here.  */
  std::vector<std::string_view> operands;

  /* Whether the opcode is NAME, with or without suffixes.  */
  bool is (std::string_view name) const;

  /* The opcode's last suffix, as in ".f64", if it has one.  */
  std::string_view
  type () const
  {
    return opcode.substr (std::min (opcode.rfind ('.'), opcode.size ()));
  }

  /* Empty if there are not that many.  */
  std::string_view
  operand (size_t index) const
  {
    return index < operands.size () ? operands[index] : std::string_view ();
  }

  bool
  guard_is_inverted () const
  {
    return guard.starts_with ('!');
  }

  /* The register that the guard tests.  */
  std::string_view
  predicate () const
  {
    return guard.substr (guard_is_inverted ());
  }

  /* The function or register that a call goes to; otherwise empty.  */
  std::string_view callee () const;
};

/* Those of TEXT, without line numbers.  */
std::vector<statement> statements_of (std::string_view text);

/* Likewise for the body of FUNCTION, with its braces.  */
std::vector<statement> body_of (std::string_view function);

/* The index of each label among STATEMENTS, unless a name is used twice.  */
using label_table = std::unordered_map<std::string_view, size_t>;
std::optional<label_table> labels_of (std::span<const statement> statements);

/* Where BRANCH goes when it is taken, if that is among LABELS.  */
std::optional<size_t> target_of (const statement &branch,
                                 const label_table &labels);

/* A copy of a text, in which parts are replaced from first to last.  */
class editor
{
public:
  explicit editor (std::string_view original) : m_rest (original) {}

  /* PART is a view of the original, after those replaced so far.  */
  void replace (std::string_view part, std::string_view with);

  std::string
  finish ()
  {
    return std::move (m_done.append (m_rest));
  }

private:
  std::string m_done;
  std::string_view m_rest;
};

} // namespace gomp::plugin::nvptx::ptx

#endif
