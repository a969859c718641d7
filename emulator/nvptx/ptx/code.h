/* A function in the form that a warp runs.

   Every operand is a register of 64 bits.  Constants are registers that start
   with a value, and a .param variable is a run of registers.  A PTX statement
   may become several of these instructions.  */

#pragma once

#include "emulator/nvptx/ptx/program.h"

#include <array>
#include <deque>

namespace emulator::nvptx
{

using reg = u32;

/* The registers that every function has.  The first two hold addresses in local
   memory, where the stack grows up.  */
inline constexpr reg stack_top = 0, frame_base = 1, carry_flag = 2, sink = 3;
inline constexpr reg fixed_registers = 4;

/* No predicate can be there, since the stack is.  */
inline constexpr reg no_guard = stack_top;

class warp;
struct instruction;

/* Does an instruction for the active lanes of a warp.  */
using handler = void (*) (warp &, const instruction &);

struct call_site
{
  /* Null for an indirect call, whose address is the first operand.  */
  linked_symbol *callee = nullptr;
  std::vector<reg> results, arguments;
};

struct instruction
{
  handler run = nullptr;
  const instruction *next = nullptr;
  /* Its place in the order in which divergent lanes take turns.  */
  u32 rank = 0;

  /* It is done by the lanes in which GUARD differs from NEGATED.  */
  reg guard = no_guard;
  bool negated = false;
  /* Whether those lanes may part from the others, by a jump or a wait.  */
  bool diverges = false;

  /* For an access: its state space.  */
  space where = space::generic;
  /* Which of the launch's remembered allocations it tries first.  */
  u8 cache_slot = 0;

  /* The destination, if any, comes first.  */
  std::array<reg, 6> operands = {};
  /* What is added to an address, or else whatever RUN needs to know.  */
  u64 detail = 0;

  union
  {
    const instruction *target = nullptr;
    const call_site *site;
    /* For an instruction that sets up, or waits, and then does this.  */
    handler inner;
    u64 (*update) (u64 old, u64 b, u64 c);
  };

  /* The statement that it came from.  */
  const char *text = nullptr;
};

struct function
{
  const linked_symbol *symbol = nullptr;
  std::vector<instruction> instructions;
  const instruction *entry = nullptr;
  /* What each register holds at the start of a call.  */
  std::vector<u64> initial_values;
  std::vector<reg> results, parameters;
  std::deque<call_site> calls;
};

/* Decodes SYMBOL on its first use.  Throws syntax_error.  */
const function &code_of (linked_symbol &symbol);

/* Where an instruction may go on to, by index.  */
struct successors
{
  static constexpr u32 none = UINT32_MAX;
  u32 next = none, target = none;
};

/* In order.cc.  Ranks and links the instructions of F, of which FLOW tells the
   successors, and adds one at the end of each loop.  */
void arrange (function &f, std::vector<successors> flow, u32 entry);

} // namespace emulator::nvptx
