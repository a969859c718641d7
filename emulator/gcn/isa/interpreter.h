/* Runs the instructions of a wave.  */

#pragma once

#include "emulator/gcn/isa/instruction.h"

#include <unordered_map>
#include <vector>

namespace emulator::gcn::isa
{

/* Code is decoded once, a block at a time.  Each queue's thread has its own
   interpreter.  */
class interpreter
{
public:
  explicit interpreter (processor target) : m_target (target) {}

  /* Gives W one turn, which ends early if it has to wait or has finished.  */
  void run (wave &w);

  void forget_code ();

private:
  /* The instructions from START up to the first that may leave the straight
     path, without those that have no effect.  */
  struct block
  {
    u64 start, end;
    std::vector<instruction> instructions;
  };

  static constexpr unsigned remembered = 4096;

  const block &find_block (wave &);
  block decode_block (address_space &, u64 start) const;

  processor m_target;
  std::unordered_map<u64, block> m_blocks;
  const block *m_recent[remembered] = {};
};

} // namespace emulator::gcn::isa
