/* Splits PTX into tokens.  */

#pragma once

#include "emulator/base.h"

#include <string_view>

namespace emulator::nvptx
{

using std::string_view;

/* Thrown for PTX that NVIDIA's assembler would refuse too.  */
struct syntax_error
{
  std::string message;
};

/* A token is a name, a directive or modifier with its dot, a number, a string
   or one other character.  It is empty at the end of the text.  */
class token_reader
{
public:
  explicit token_reader (string_view text) : m_rest (text) { take (); }

  string_view
  peek () const
  {
    return m_next;
  }

  string_view take ();
  bool accept (string_view token);
  void expect (string_view token);

  bool at_name () const;
  bool at_number () const;
  string_view take_name ();
  u64 take_integer ();

  /* Skips the next token and the rest of its line.  */
  void skip_line ();

  /* The next token opens braces.  Skips them, and gives what they hold.  */
  string_view take_braces ();

  /* Gives the text before the next semicolon, and skips both.  */
  string_view take_statement ();

  [[noreturn]] void fail () const;

private:
  void skip_past (string_view end);
  void skip_spaces ();

  string_view m_rest, m_next;
};

/* A number as it was written, before its use gives it a type.  */
struct literal
{
  enum
  {
    integer,
    f32,
    f64
  } kind
      = integer;
  u64 bits = 0;
};

/* Reads a number, which may have a minus sign.  */
literal take_literal (token_reader &);

/* The statement that starts at TEXT, for a message.  */
std::string statement_at (const char *text);

} // namespace emulator::nvptx
