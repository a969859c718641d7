/* The names that a function declares, as the parser meets them.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_SCOPES_H
#define GOMP_PLUGIN_NVPTX_PTX_SCOPES_H

#include "plugin/nvptx/ptx/ir/function.h"
#include "plugin/nvptx/ptx/ir/lexer.h"

#include <optional>
#include <unordered_map>

namespace gomp::plugin::nvptx::ptx
{

/* A parameter, of the function or of a call, is held in a register.  */
struct local_name
{
  /* The first register of a vector, or a variable.  */
  operand meaning;
  unsigned length = 1;
  bool is_parameter = false;
};

class scopes
{
public:
  explicit scopes (function &f) : m_function (f) { open (); }

  void open ();
  void close ();
  size_t
  depth () const
  {
    return m_open.size ();
  }

  /* Reads a declaration that starts with ".reg", ".param" or a state space, up
     to its end.  Returns the last name that it declares.  */
  local_name declare (lexer &);

  /* NAME may also select an element of a vector, as in "%r1.x".  */
  std::optional<local_name> find (std::string_view name);

  /* The block that the label NAME, as seen from here, stands for.  It is known
     only once the whole function has been read.  */
  block_id refer_to_label (std::string_view name);
  void define_label (std::string_view name, block_id);

private:
  struct declaration
  {
    type of;
    unsigned length;
    bool is_parameter;
  };
  struct scope
  {
    std::unordered_map<std::string_view, local_name> names;
    /* "%r<8>" declares its registers as they are used.  */
    std::unordered_map<std::string_view, declaration> ranges;
    std::unordered_map<std::string_view, block_id> labels, wanted;
  };

  local_name add (scope &, std::string_view name, declaration);

  function &m_function;
  std::vector<scope> m_open;
};

/* Reads an integer, with any sign.  */
int64_t read_integer (lexer &);

} // namespace gomp::plugin::nvptx::ptx

#endif
