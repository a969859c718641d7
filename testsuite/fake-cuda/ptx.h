/* Reads the declarations of a piece of PTX, and skips the instructions.  */

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace emulator::nvptx
{

struct declaration
{
  enum
  {
    variable,
    function,
    entry
  } kind
      = variable;
  enum
  {
    local,
    visible,
    weak,
    external
  } linkage
      = local;
  std::string name;

  /* For a variable.  Each initial value is a number or a symbol's name.  */
  size_t element_size = 0, elements = 1;
  std::vector<std::string> initial_values;

  /* For an entry: types such as ".u64".  */
  std::vector<std::string> parameters;
};

/* Adds to FOUND what TEXT defines or imports.  Gives a message, as the
   assembler would, if TEXT is malformed.  */
std::string read_ptx (std::string_view text, std::vector<declaration> &found);

} // namespace emulator::nvptx
