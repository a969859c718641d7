/* Reads the declarations of PTX.  It leaves the bodies of functions and the
   initial values of variables as text, which all the results point into.  */

#pragma once

#include "emulator/nvptx/ptx/tokens.h"

#include <optional>
#include <vector>

namespace emulator::nvptx
{

struct type
{
  /* The letter that its name starts with: b, u, s, f, or p for a predicate.  */
  char kind = 'b';
  u8 bytes = 0;

  bool operator== (const type &) const = default;
};

inline constexpr type predicate_type{ 'p', 1 };
inline constexpr type word_type{ 'u', 4 };
inline constexpr type address_type{ 'u', 8 };

/* The type that NAME, such as ".u32", stands for.  */
std::optional<type> find_type (string_view name);

/* The bits of NUMBER as a value of the type WANTED.  */
u64 literal_bits (literal number, type wanted);

enum class space : u8
{
  generic,
  global,
  constant,
  shared,
  local,
  param,
  reg
};

std::optional<space> find_space (string_view name);

constexpr u64
align_up (u64 value, u64 alignment)
{
  return (value + alignment - 1) & -alignment;
}

struct variable
{
  string_view name;
  space where = space::generic;
  type element;
  /* Two or four for a vector.  */
  unsigned components = 1;
  unsigned alignment = 0;
  /* Zero for an array of no given size.  */
  u64 elements = 1;
  /* N, if this stands for N variables, as "%r<N>" does.  */
  u64 range = 0;

  u64
  size () const
  {
    return elements * components * element.bytes;
  }
};

/* Read "SPACE [.align N] [.vN] TYPE", and then "NAME[<N>][[N]...]".  */
variable read_variable_type (token_reader &);
void read_variable_name (token_reader &, variable &);

struct declaration
{
  enum
  {
    data,
    function,
    entry,
    alias
  } kind
      = data;
  enum
  {
    local,
    visible,
    weak,
    external,
    /* An import that is null if nothing defines it.  */
    weak_external
  } linkage
      = local;
  string_view name;

  /* A variable's initial values, a function's body, or the name of the
     function that an alias stands for.  */
  string_view text;

  variable shape;

  std::vector<variable> results, parameters;
  /* From .maxntid, .reqntid and .maxnreg.  Zero if not given.  */
  u64 max_threads = 0, required_block[3] = {}, max_registers = 0;

  bool
  is_import () const
  {
    return linkage == external || linkage == weak_external;
  }
};

/* What the assembler would take as one file.  */
struct piece
{
  string_view text;
  /* As in sm_80.  */
  unsigned target = 0;
  /* Its definitions and imports.  */
  std::vector<declaration> declarations;
};

/* Reads TEXT, in which each .version starts a piece.  Throws syntax_error.  */
std::vector<piece> read_pieces (string_view text);

} // namespace emulator::nvptx
