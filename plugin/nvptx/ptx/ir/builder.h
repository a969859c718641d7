/* Writing instructions into a function.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_BUILDER_H
#define GOMP_PLUGIN_NVPTX_PTX_BUILDER_H

#include "plugin/nvptx/ptx/ir/function.h"

#include <utility>

namespace gomp::plugin::nvptx::ptx
{

/* Appends to the block AT.  The members that add blocks are not for a function
   in SSA form, and leave AT at the block where control goes on.  */
class builder
{
public:
  builder (function &f, block_id at) : f (f), at (at) {}

  instruction &
  add (instruction made)
  {
    return f.blocks[at].code.emplace_back (std::move (made));
  }

  /* These give a new register with the result.  */
  reg value (instruction made, unsigned width);
  reg apply (opcode, type, std::vector<operand>);
  reg compute (std::string_view mnemonic, type, std::vector<operand>);
  reg copy (type, operand);
  reg compare (condition, type, operand left, operand right);
  reg convert (type to, type from, operand);
  reg special (std::string_view name);
  reg address_of (operand variable);
  reg load (type, space, operand address, int64_t offset = 0);

  /* SHUFFLE is a mnemonic, and SOURCE has any width.  */
  reg shuffle (std::string_view shuffle, reg source, operand lane);

  void assign (reg to, operand from);
  void store (type, space, operand address, operand value, int64_t offset = 0);
  void act (opcode, std::string_view mnemonic, std::vector<operand> = {});

  /* Brings all 32 lanes back into step.  A lane that spins lets the others go
     on without it, and bar.warp.sync only makes them meet.  They would then
     repeat each other's updates of memory.  An aligned barrier must have them
     together.
   */
  instruction &reconverge ();

  /* Ends AT with END, and goes on in NEXT.  */
  void
  end_with (terminator end, block_id next)
  {
    f.blocks[std::exchange (at, next)].end = end;
  }

  void
  when (reg predicate, const auto &then, const auto &otherwise)
  {
    const block_id taken = f.add_block (), other = f.add_block (),
                   after = f.add_block ();
    end_with (terminator::branch (predicate, taken, other), taken);
    then ();
    end_with (terminator::jump (after), other);
    otherwise ();
    end_with (terminator::jump (after), after);
  }

  void
  when (reg predicate, const auto &then)
  {
    when (predicate, then, [] {});
  }

  /* Runs BODY until the predicate that it returns is false.  */
  void
  repeat (const auto &body)
  {
    const block_id top = f.add_block (), after = f.add_block ();
    end_with (terminator::jump (top), top);
    const reg again = body ();
    end_with (terminator::branch (again, top, after), after);
  }

  /* Goes to TARGET if PREDICATE holds.  */
  void leave_if (reg predicate, block_id target);

  function &f;
  block_id at;
};

/* Offers each instruction of F to REWRITE (BUILDER, INSTRUCTION), which may add
   others before it or change it, and returns whether to keep it.  */
void
rewrite_each (function &f, const auto &rewrite)
{
  for (block_id id : f.block_ids ())
    {
      std::vector<instruction> old = std::exchange (f.blocks[id].code, {});
      const terminator end = f.blocks[id].end;
      f.blocks[id].code.reserve (old.size ());
      builder out (f, id);
      for (instruction &each : old)
        if (rewrite (out, each))
          out.add (std::move (each));
      f.blocks[out.at].end = end;
    }
}

} // namespace gomp::plugin::nvptx::ptx

#endif
