/* Functions, as graphs of basic blocks.

   A function is either in static single assignment (SSA) form, which the
   analyses need, or free to assign a register many times, which suits a pass
   that changes the graph.  passes/ssa.cc converts between the two.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_FUNCTION_H
#define GOMP_PLUGIN_NVPTX_PTX_FUNCTION_H

#include "plugin/nvptx/ptx/ir/instruction.h"

#include <algorithm>
#include <ranges>
#include <span>

namespace gomp::plugin::nvptx::ptx
{

struct terminator
{
  enum class kind : uint8_t
  {
    ret,
    /* The lane ends, as after a trap.  */
    stop,
    jump,
    /* To the first target if the predicate holds, or else to the second.  */
    branch
  };

  kind what = kind::ret;
  std::array<block_id, 2> next = {};
  reg predicate = 0;
  /* All lanes of the warp go the same way.  */
  bool uniform = false;

  static terminator
  jump (block_id target)
  {
    return { kind::jump, { target } };
  }
  static terminator
  branch (reg predicate, block_id taken, block_id otherwise)
  {
    return { kind::branch, { taken, otherwise }, predicate };
  }

  size_t
  count () const
  {
    return what == kind::branch ? 2 : what == kind::jump;
  }
  std::span<block_id>
  targets ()
  {
    return { next.data (), count () };
  }
  std::span<const block_id>
  targets () const
  {
    return { next.data (), count () };
  }
};

struct block
{
  std::vector<instruction> code = {};
  terminator end = {};

  bool
  has (opcode op) const
  {
    return std::ranges::find (code, op, &instruction::op) != code.end ();
  }
};

/* A stack frame, or other memory that belongs to a function.  */
struct variable
{
  size_t size;
  unsigned alignment;
  space where = space::local;
  /* Each such unit has its own copy.  */
  unit owner = unit::lane;
  /* If it is in global memory, its place in what that unit has there.  */
  size_t offset = 0;
  /* It is a thread's stack.  */
  bool is_stack = false;
};

struct register_info
{
  /* One for a predicate.  */
  uint8_t width;
  /* As in the text that it came from, until the function enters SSA form.  */
  std::string_view name = {};
};

using block_set = std::vector<bool>;

/* Block 0 is the entry, and nothing jumps to it.  It has no effects and reads
   nothing that changes, so any lane may run it.  */
struct function
{
  symbol self = none;
  bool is_kernel = false;
  /* It is an OpenMP kernel that we rebuild, and may keep frames in global
     memory.  */
  bool has_scratch = false;
  bool in_ssa = false;
  std::vector<type> parameters = {};
  type result_type = {};

  std::vector<block> blocks = {};
  std::vector<register_info> registers = { {} };
  std::vector<variable> variables = {};

  reg add_register (unsigned width, std::string_view name = {});
  /* The first register called NAME, or zero.  */
  reg register_named (std::string_view name) const;
  unsigned
  width (reg which) const
  {
    return registers[which].width;
  }

  block_id add_block (terminator = {});
  operand add_variable (variable);

  /* Moves the instructions of WHOLE from INDEX on, and its terminator, to a new
     block.  WHOLE then jumps to that one, which is returned.  */
  block_id split (block_id whole, size_t index);

  /* Copies the blocks of ORIGINALS, with the edges among them.  The result has
     the copy of each of those, and any other block itself.  */
  std::vector<block_id> clone (const block_set &originals);

  /* The blocks that FROM leads to without entering BARRIER, and FROM.  */
  block_set reached_from (block_id from, block_id barrier = none) const;

  auto
  instructions ()
  {
    return blocks | std::views::transform (&block::code) | std::views::join;
  }
  auto
  instructions () const
  {
    return blocks | std::views::transform (&block::code) | std::views::join;
  }
  auto
  block_ids () const
  {
    return std::views::iota (block_id (0), block_id (blocks.size ()));
  }

  bool has (opcode) const;
  size_t size () const;

  void
  erase_if (const auto &unwanted)
  {
    for (block &each : blocks)
      std::erase_if (each.code, unwanted);
  }

  /* Erases the instructions that a pass has overwritten with {}.  */
  void
  erase_cleared ()
  {
    erase_if ([] (const instruction &each) {
      return each.op == opcode::mov && !each.result;
    });
  }

  /* Calls VISIT with a reference to each register that is read.  */
  void
  for_each_use (const auto &visit)
  {
    for (auto &each : blocks)
      {
        for (auto &user : each.code)
          for (auto &used : user.operands)
            if (used.is_reg ())
              visit (used.id);
        if (each.end.predicate)
          visit (each.end.predicate);
      }
  }
};

/* Throws malformed unless F keeps the rules of this file, with AFTER as the
   name of the pass to blame.  */
void verify (const function &f, std::string_view after);

} // namespace gomp::plugin::nvptx::ptx

#endif
