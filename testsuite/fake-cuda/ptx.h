/* Reads the declarations of a piece of PTX, and skips the instructions.  */

#ifndef GOMP_TESTSUITE_FAKE_CUDA_PTX_H
#define GOMP_TESTSUITE_FAKE_CUDA_PTX_H

#include <string>
#include <string_view>
#include <vector>

namespace fake_cuda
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

} // namespace fake_cuda

#endif
