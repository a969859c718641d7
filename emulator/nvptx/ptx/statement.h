/* The syntax of one instruction.  */

#pragma once

#include "emulator/nvptx/ptx/declarations.h"

namespace emulator::nvptx
{

struct operand
{
  enum form
  {
    /* NAME, with COMPONENT as in "%tid.x" and with an offset in NUMBER.  */
    named,
    immediate,
    /* The same in brackets.  NAME may be empty.  */
    address,
    /* ITEMS in braces, in parentheses, or on both sides of a bar.  */
    vector,
    list,
    pair
  } kind
      = named;
  string_view name, component;
  literal number;
  bool negated = false;
  std::vector<operand> items;
};

struct statement
{
  const char *text = nullptr;
  /* The name is empty if there is none.  */
  operand guard;
  string_view opcode;
  /* With their dots.  */
  std::vector<string_view> modifiers;
  std::vector<operand> operands;

  /* Reads the rest of the statement, whose opcode has just been taken.  */
  void read_rest (token_reader &);
};

operand read_operand (token_reader &);

} // namespace emulator::nvptx
