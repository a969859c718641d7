/* Typed instructions.  Registers have a width but no type, and a vector is as
   many scalars.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_INSTRUCTION_H
#define GOMP_PLUGIN_NVPTX_PTX_INSTRUCTION_H

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace gomp::plugin::nvptx::ptx
{

/* Zero is no register.  */
using reg = uint32_t;
using block_id = uint32_t;
/* The index of an item in its module.  */
using symbol = uint32_t;

inline constexpr uint32_t none = UINT32_MAX;

enum class opcode : uint8_t
{
#define OPCODE(ENUMERATOR, MNEMONIC, BEHAVIOR) ENUMERATOR,
#include "plugin/nvptx/ptx/ir/opcodes.def"
#undef OPCODE
};

inline constexpr std::string_view opcode_names[] = {
#define OPCODE(ENUMERATOR, MNEMONIC, BEHAVIOR) MNEMONIC,
#include "plugin/nvptx/ptx/ir/opcodes.def"
#undef OPCODE
};

enum class behavior : uint8_t
{
  pure,
  reads,
  acts
};

inline constexpr behavior opcode_behaviors[] = {
#define OPCODE(ENUMERATOR, MNEMONIC, BEHAVIOR) behavior::BEHAVIOR,
#include "plugin/nvptx/ptx/ir/opcodes.def"
#undef OPCODE
};

struct type
{
  /* As in PTX: 'b', 'u', 's' or 'f', or 'p' for a predicate.  */
  char kind = 0;
  uint8_t width = 0;

  bool operator== (const type &) const = default;
  unsigned
  bytes () const
  {
    return width / 8;
  }
  type
  as (char other) const
  {
    return { other, width };
  }
};

inline constexpr type pred = { 'p', 1 }, b32 = { 'b', 32 }, b64 = { 'b', 64 },
                      u32 = { 'u', 32 }, u64 = { 'u', 64 }, s32 = { 's', 32 },
                      s64 = { 's', 64 }, f32 = { 'f', 32 }, f64 = { 'f', 64 };

enum class space : uint8_t
{
  generic,
  global,
  shared,
  local,
  constant,
  param
};
inline constexpr std::string_view space_names[]
    = { "", ".global", ".shared", ".local", ".const", ".param" };

enum class condition : uint8_t
{
  eq,
  ne,
  lt,
  le,
  gt,
  ge
};
inline constexpr std::string_view condition_names[]
    = { ".eq", ".ne", ".lt", ".le", ".gt", ".ge" };

/* The units of OpenMP's parallelism, from the largest.  A thread has several
   lanes only in a SIMT region.  */
enum class unit : uint8_t
{
  team,
  thread,
  lane
};

struct operand
{
  enum class kind : uint8_t
  {
    reg,
    integer,
    /* Its type gives its width.  */
    floating,
    symbol,
    /* One of the function's own variables.  */
    variable
  };

  kind what = kind::reg;
  /* An argument of a call has a type of its own.  */
  type of = {};
  uint32_t id = 0;
  /* The bits of a constant.  In a phi, the block that the value comes from.  */
  int64_t bits = 0;

  operand (reg id = 0) : id (id) {}
  operand (kind what, uint32_t id, int64_t bits = 0, type of = {})
      : what (what), of (of), id (id), bits (bits)
  {
  }

  bool
  is_reg () const
  {
    return what == kind::reg;
  }
  bool
  is_constant () const
  {
    return what == kind::integer || what == kind::floating;
  }
  bool
  is (reg other) const
  {
    return is_reg () && id == other;
  }
};

inline operand
immediate (int64_t value)
{
  return { operand::kind::integer, 0, value };
}

/* The constant of the type OF that has these BITS.  */
inline operand
immediate (int64_t bits, type of)
{
  return of.kind == 'f' ? operand (operand::kind::floating, 0, bits, of)
                        : immediate (bits);
}

struct instruction
{
  opcode op = opcode::mov;
  type of = {};
  reg result = 0;
  std::vector<operand> operands = {};

  /* For an operation that is known by its name, that name.  For the others,
     modifiers that we only pass on, such as ".rn" or ".volatile".  */
  std::string_view spelling = {};
  int64_t offset = 0;
  space where = space::generic;
  /* The source of a cvt.  */
  type from = {};
  condition test = condition::eq;
  /* What an atom, a red or an omp_combine does: add, mul, min, max or a bitwise
     operation; mov to exchange; selp to compare and swap.  */
  opcode update = opcode::mov;

  /* The memory that this ld reads does not change while the kernel runs.  */
  bool invariant = false;
  /* All lanes of one such unit run it with the same operands.  */
  unit run_by = unit::team;
  /* It must not be repeated by the lanes of one thread: it is an atomic
     operation, or a call of the driver.  */
  bool once = false;

  /* It is in the copy of a loop that empty-rows.cc expects to be dead.  */
  bool in_empty_rows = false;

  /* Only a function that is freshly parsed has guards.  */
  bool negated = false;
  reg guard = 0;

  bool
  is_pure () const
  {
    return opcode_behaviors[size_t (op)] == behavior::pure || invariant;
  }
  bool
  has_effects () const
  {
    return opcode_behaviors[size_t (op)] == behavior::acts || is_ordered ();
  }
  bool
  accesses_memory () const
  {
    return op >= opcode::ld && op <= opcode::red;
  }
  bool
  is_atomic () const
  {
    return op == opcode::atom || op == opcode::red;
  }
  /* It is volatile, or has a memory order or a scope.  */
  bool
  is_ordered () const
  {
    return accesses_memory () && !spelling.empty ();
  }
  bool
  calls (symbol callee) const
  {
    return op == opcode::call && !operands[0].is_reg ()
           && operands[0].id == callee;
  }
};

} // namespace gomp::plugin::nvptx::ptx

#endif
