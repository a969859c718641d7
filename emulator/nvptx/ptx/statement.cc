#include "emulator/nvptx/ptx/statement.h"

namespace emulator::nvptx
{

static operand
read_term (token_reader &in)
{
  operand o;
  o.negated = in.accept ("!");
  if (!in.at_name ())
    {
      o.kind = operand::immediate;
      o.number = take_literal (in);
      return o;
    }
  o.name = in.take ();
  if (in.peek ().starts_with ('.'))
    o.component = in.take ();
  if (in.accept ("+") || in.peek () == "-")
    o.number.bits = in.take_integer ();
  return o;
}

static operand
read_items (token_reader &in, operand::form kind, string_view close)
{
  operand o;
  o.kind = kind;
  if (in.accept (close))
    return o;
  do
    o.items.push_back (read_term (in));
  while (in.accept (","));
  in.expect (close);
  return o;
}

operand
read_operand (token_reader &in)
{
  if (in.accept ("{"))
    return read_items (in, operand::vector, "}");
  if (in.accept ("("))
    return read_items (in, operand::list, ")");

  const bool bracketed = in.accept ("[");
  operand o = read_term (in);
  if (bracketed)
    {
      o.kind = operand::address;
      in.expect ("]");
    }
  else if (in.accept ("|"))
    {
      operand both;
      both.kind = operand::pair;
      both.items = { o, read_term (in) };
      return both;
    }
  return o;
}

void
statement::read_rest (token_reader &in)
{
  modifiers.clear ();
  operands.clear ();
  while (in.peek ().starts_with ('.'))
    modifiers.push_back (in.take ());
  if (in.accept (";"))
    return;
  do
    operands.push_back (read_operand (in));
  while (in.accept (","));
  in.expect (";");
}

} // namespace emulator::nvptx
