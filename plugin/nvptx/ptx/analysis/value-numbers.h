/* Which registers hold equal values, and which blocks can run.

   The search is optimistic.  It supposes that no loop changes a value or
   reaches a further block, and starts again whenever that proves false.  So it
   sees that a loop of one iteration never repeats, however it was unrolled.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_VALUE_NUMBERS_H
#define GOMP_PLUGIN_NVPTX_PTX_VALUE_NUMBERS_H

#include "plugin/nvptx/ptx/analysis/dominators.h"
#include "plugin/nvptx/ptx/analysis/expressions.h"

namespace gomp::plugin::nvptx::ptx
{

/* Registers that are taken to lie in these ranges, whatever assigns them.  */
using suppositions = std::unordered_map<reg, interval>;

/* That the lane's number is in RANGE.  */
suppositions lanes_within (const function &, interval range);

/* Two registers with one number are equal wherever both definitions dominate.
   The function must be in SSA form.  */
class value_numbers
{
public:
  value_numbers (const function &, const dominator_tree &, suppositions = {});

  /* Zero if the definition cannot run.  */
  value
  operator[] (reg which) const
  {
    return m_values[which];
  }
  std::optional<int64_t> constant (operand) const;

  bool
  runs (block_id which) const
  {
    return m_runs[which];
  }
  /* Whether control can go from FROM straight to TO.  */
  bool flows (block_id from, block_id to) const;

  expressions table;

private:
  void evaluate (block_id);
  value merge (const instruction &phi, block_id home);
  value of (operand, unsigned width);
  bool cannot_be_equal (const instruction &test, block_id home);
  std::optional<bool> outcome (value test, block_id home);
  std::optional<bool> test_simt_counter (const instruction &, block_id home);
  void follow_lanes (block_id);
  value fold_at (const instruction &, block_id home);
  bool refute_suppositions ();

  const function &m_function;
  const dominator_tree &m_tree;
  const suppositions m_supposed;
  std::vector<value> m_values;
  block_set m_runs;
  /* The phis that got a number of their own.  */
  std::vector<bool> m_is_own;

  /* In a loop of turns, the number of iterations and the number that are left.
   */
  struct positive
  {
    value number;
    type of;
    block_id from;
  };
  std::vector<positive> m_positive;
  /* The last block that is entered only if each predicate holds.  */
  std::unordered_map<value, block_id> m_holds_in;

  /* A comparison in a SIMT loop's header or latch, by its result.  */
  struct simt_test
  {
    value counter = 0, end = 0;
  };
  std::unordered_map<reg, simt_test> m_simt_tests;
  /* The outermost branch on the lane's number that leads to each block.  */
  std::vector<std::optional<simt_test>> m_within;
  std::vector<bool> m_follows_lane;

  /* What earlier attempts have shown.  */
  std::vector<bool> m_varies;
  block_set m_entered_late;
};

} // namespace gomp::plugin::nvptx::ptx

#endif
