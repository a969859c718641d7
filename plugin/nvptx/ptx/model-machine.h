/* Enough of a GPU thread to follow a loop's indices.  Integer arithmetic is
   exact.  Memory, floating point, calls and all else give small numbers, which
   depend only on their operands and a seed, so that conditions go both ways. */

#ifndef GOMP_PLUGIN_NVPTX_PTX_MODEL_MACHINE_H
#define GOMP_PLUGIN_NVPTX_PTX_MODEL_MACHINE_H

#include "plugin/nvptx/ptx/syntax.h"

#include <cstdint>

namespace gomp::plugin::nvptx::ptx
{

class model_machine
{
public:
  /* What a value was computed from.  */
  enum class origin : uint8_t
  {
    invariant,
    iteration,
    /* An iteration's place in a collapsed loop whose rows have an unknown
       length.  Several arguments of the body give that, and must agree, so here
       rows never end.  */
    coordinate
  };

  struct value
  {
    uint64_t bits = 0;
    origin from = origin::invariant;
  };

  model_machine (std::span<const statement> body, const label_table &);
  ~model_machine ();

  /* Clears the registers, but not EFFECTS.  */
  void reset (uint64_t seed);
  void set (std::string_view name, value);

  /* Runs the statement AT, and gives the next; past the end after a return.  */
  size_t step (size_t at);

  /* The highest origin of all that the register NAME has held.  */
  origin origin_of (std::string_view name) const;

  /* Whether the statement AT, though no branch, has a condition that has not
     yet gone both ways.  */
  bool is_one_sided (size_t at) const;

  /* A digest of the stores and the calls, in their order.  */
  uint64_t effects = 0;

private:
  struct operand;
  struct instruction;

  size_t slot_of (std::string_view name);
  operand compile (std::string_view operand, bool is_float);
  instruction compile (const statement &, const label_table &);
  value read (const operand &) const;
  void write (size_t slot, value);
  value made_up (const instruction &) const;
  value loaded (value address) const;
  value compute (const instruction &) const;

  std::vector<instruction> m_code;
  std::unordered_map<std::string_view, size_t> m_slots;
  std::vector<value> m_registers;
  std::vector<origin> m_origins;
  uint64_t m_seed = 0;
  /* A digest of the next call's arguments, or of the last one's.  */
  value m_arguments, m_returned;
};

} // namespace gomp::plugin::nvptx::ptx

#endif
