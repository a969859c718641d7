/* What the mnemonics of PTX mean.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_DECODE_H
#define GOMP_PLUGIN_NVPTX_PTX_DECODE_H

#include "plugin/nvptx/ptx/ir/instruction.h"

namespace gomp::plugin::nvptx::ptx
{

struct decoded
{
  /* Without operands.  It is opaque if the mnemonic is not known.  */
  instruction pattern = { opcode::opaque };
  bool has_result = true;
  /* The elements of a vector.  */
  unsigned length = 1;
  /* Like mad, it adds its last operand to the result of the others.  */
  bool then_adds = false;
  /* It is a mul or a mad with a result of twice its type's width.  */
  bool widens = false;
};

decoded decode (std::string_view mnemonic);

/* The type that SUFFIX names, as in ".u32", or one of no width.  */
type decode_type (std::string_view suffix);

/* How to read the special register NAME: special, clock, or opaque.  */
opcode decode_special (std::string_view name);

} // namespace gomp::plugin::nvptx::ptx

#endif
