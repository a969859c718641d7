#include "plugin/nvptx/ptx/analysis/value-numbers.h"

#include "plugin/nvptx/ptx/analysis/folding.h"
#include "plugin/nvptx/ptx/kernel-traits.h"

namespace gomp::plugin::nvptx::ptx
{

suppositions
lanes_within (const function &f, interval range)
{
  suppositions lanes;
  for (const instruction &each : f.instructions ())
    if (each.spelling == "%laneid")
      lanes[each.result] = range;
  return lanes;
}

value_numbers::value_numbers (const function &f, const dominator_tree &tree,
                              suppositions supposed)
    : m_function (f), m_tree (tree), m_supposed (std::move (supposed)),
      m_within (f.blocks.size ()), m_follows_lane (f.registers.size ()),
      m_varies (f.registers.size ()), m_entered_late (f.blocks.size ())
{
  constexpr unsigned most_attempts = 12;
  unsigned attempts = 0;
  do
    {
      if (++attempts == most_attempts)
        for (block_id to : tree.order)
          for (block_id from : tree.predecessors[to])
            if (tree.rank[from] >= tree.rank[to])
              m_entered_late[to] = true;

      table = {};
      m_positive.clear ();
      m_holds_in.clear ();
      m_simt_tests.clear ();
      m_values.assign (f.registers.size (), 0);
      m_is_own.assign (f.registers.size (), false);
      m_runs = m_entered_late;
      m_runs[0] = true;
      /* All that dominates a block has run before it.  */
      for (block_id each : tree.order | std::views::reverse)
        if (m_runs[each])
          m_runs[tree.parent[each]] = true;
      for (block_id each : tree.order)
        if (m_runs[each])
          evaluate (each);
    }
  while (refute_suppositions ());
}

std::optional<int64_t>
value_numbers::constant (operand which) const
{
  if (which.is_constant ())
    return which.bits;
  if (!which.is_reg () || !m_values[which.id])
    return std::nullopt;
  return table.as_constant (m_values[which.id]);
}

bool
value_numbers::flows (block_id from, block_id to) const
{
  const terminator &end = m_function.blocks[from].end;
  if (!m_runs[from])
    return false;
  const std::optional<int64_t> taken
      = end.predicate ? constant (end.predicate) : std::nullopt;
  return !taken || end.next[!*taken] == to;
}

/* The values that come round a cycle are supposed to agree with the others.  */
value
value_numbers::merge (const instruction &phi, block_id home)
{
  value common = 0;
  bool varies = m_varies[phi.result] || m_entered_late[home];
  for (const operand &each : phi.operands)
    if (m_tree.rank[each.bits] < m_tree.rank[home] && flows (each.bits, home))
      {
        varies |= common && common != m_values[each.id];
        common = m_values[each.id];
      }
  if (common && !varies)
    return common;
  m_is_own[phi.result] = true;
  return table.unknown (m_function.width (phi.result));
}

value
value_numbers::of (operand which, unsigned width)
{
  return which.is_reg () ? m_values[which.id]
                         : table.constant (which.bits, width);
}

/* GCC finds the thread and the lane with a loop's last iteration by comparing
   their counters with its end.  The idle ones fall short of that by a positive
   number, and perhaps a little more.  */
bool
value_numbers::cannot_be_equal (const instruction &test, block_id home)
{
  if (test.op != opcode::setp || test.test > condition::ne
      || m_positive.empty ())
    return false;
  const type whole = test.of.as ('u');
  const value gap = table.sum (of (test.operands[0], whole.width), -1,
                               of (test.operands[1], whole.width));
  for (const positive &known : m_positive)
    if (known.of.width == whole.width && m_tree.dominates (known.from, home))
      for (int64_t sign : { 1, -1 })
        {
          const value more
              = table.sum (table.scale (gap, sign), -1, known.number);
          if (table.bounds (more, whole).high + interval::of (known.of).high
              <= interval::of (whole).high)
            return true;
        }
  return false;
}

/* What the branches that lead to HOME have shown of the predicate TEST.  */
std::optional<bool>
value_numbers::outcome (value test, block_id home)
{
  for (bool sense : { true, false })
    if (auto found
        = m_holds_in.find (table.sum (test, 1, table.constant (!sense, 1)));
        found != m_holds_in.end () && m_tree.dominates (found->second, home))
      return sense;
  return std::nullopt;
}

/* GCC starts a SIMT loop's counter at a multiple of the lane's number, and goes
   on in steps of 32 times that.  It takes it that no lane's counter overflows.
   So may we, in just its tests of that counter against an end which is one of
   the lanes' first values.  The first is that for which no lane has yet gone
   its own way, as the program's code comes after it.  */
std::optional<bool>
value_numbers::test_simt_counter (const instruction &test, block_id home)
{
  using enum condition;
  auto follows_lane = [&] (size_t which) {
    return test.operands[which].is_reg ()
           && m_follows_lane[test.operands[which].id];
  };
  if (test.of.kind == 'f' || test.test <= ne
      || follows_lane (0) == follows_lane (1))
    return std::nullopt;
  const size_t side = follows_lane (1);
  const simt_test here = { of (test.operands[side], test.of.width),
                           of (test.operands[!side], test.of.width) };
  const simt_test first = m_within[home].value_or (here);
  if (first.end != here.end)
    return std::nullopt;

  const auto start
      = table.as_lane_multiple (table.sum (first.counter, -1, first.end));
  const auto ahead
      = table.as_constant (table.sum (here.counter, -1, first.counter));
  constexpr int64_t longest_step = 1 << 20;
  if (!start || !ahead || start->factor > longest_step
      || start->factor < -longest_step)
    return std::nullopt;
  const interval first_values
      = { std::min<int64_t> (0, start->factor * (warp_size - 1)),
          std::max<int64_t> (0, start->factor * (warp_size - 1)) };
  if (!interval{ -wide_int (start->constant), -wide_int (start->constant) }
           .within (first_values)
      || (*ahead != 0 && *ahead != start->factor * warp_size))
    return std::nullopt;
  m_simt_tests[test.result] = here;

  const bool is_swapped = test.test == gt || test.test == le;
  const interval gap
      = table.bounds (table.scale (table.sum (here.counter, -1, here.end),
                                   side != is_swapped ? -1 : 1),
                      test.of.as ('s'));
  if (gap.high >= 0 && gap.low < 0)
    return std::nullopt;
  return (gap.high < 0) != (test.test == le || test.test == ge);
}

/* Fills in M_WITHIN for the block ID, and M_FOLLOWS_LANE for its results.  */
void
value_numbers::follow_lanes (block_id id)
{
  const block_id parent = m_tree.parent[id];
  const reg choice = m_function.blocks[parent].end.predicate;
  auto comes_before
      = [&] (block_id from) { return m_tree.rank[from] < m_tree.rank[id]; };
  m_within[id] = id ? m_within[parent] : std::nullopt;
  if (!m_within[id] && m_follows_lane[choice]
      && std::ranges::count_if (m_tree.predecessors[id], comes_before) == 1)
    m_within[id] = m_simt_tests[choice];

  for (const instruction &each : m_function.blocks[id].code)
    if (each.result)
      m_follows_lane[each.result]
          = each.spelling == "%laneid"
            || std::ranges::any_of (each.operands, [&] (operand used) {
                 return used.is_reg () && m_follows_lane[used.id];
               });
}

value
value_numbers::fold_at (const instruction &what, block_id home)
{
  if ((what.op == opcode::min || what.op == opcode::max) && what.of.kind != 'f')
    for (condition test : { condition::lt, condition::le })
      {
        instruction order = { opcode::setp, what.of, 0, what.operands };
        order.test = test;
        if (const std::optional<bool> is_less
            = outcome (fold (order, 1, m_values, table), home))
          return of (what.operands[*is_less == (what.op == opcode::max)],
                     what.of.width);
      }
  const value plain
      = fold (what, m_function.width (what.result), m_values, table);
  if (what.op != opcode::setp)
    return plain;
  std::optional<bool> known = test_simt_counter (what, home);
  if (!known || table.as_constant (plain))
    known = outcome (plain, home);
  return known ? table.constant (*known, 1) : plain;
}

void
value_numbers::evaluate (block_id id)
{
  const block &here = m_function.blocks[id];
  if (!m_supposed.empty ())
    follow_lanes (id);
  if (const auto &before = m_tree.predecessors[id]; before.size () == 1)
    if (const terminator &end = m_function.blocks[before[0]].end;
        end.predicate && end.next[0] != end.next[1] && m_values[end.predicate]
        && !constant (end.predicate))
      m_holds_in[table.sum (m_values[end.predicate], 1,
                            table.constant (end.next[0] != id, 1))]
          = id;

  for (const instruction &each : here.code)
    if (each.op == opcode::omp_turn)
      for (operand count : each.operands | std::views::drop (1))
        {
          const value all = of (count, each.of.width),
                      done = of (each.operands[0], each.of.width);
          m_positive.push_back ({ all, each.of, id });
          m_positive.push_back ({ table.sum (all, -1, done), each.of, id });
        }
    else if (!each.result)
      continue;
    else if (cannot_be_equal (each, id))
      m_values[each.result] = table.constant (each.test == condition::ne, 1);
    else if (auto supposed = m_supposed.find (each.result);
             supposed != m_supposed.end ())
      m_values[each.result]
          = each.spelling == "%laneid"
                ? table.lane (supposed->second)
                : table.unknown (m_function.width (each.result),
                                 supposed->second);
    /* Under suppositions, the lanes that a shuffle reads are of the same kind.
     */
    else if (!m_supposed.empty () && each.spelling == "shfl.sync.bfly.b32"
             && constant (each.operands[0]))
      m_values[each.result]
          = table.constant (constant (each.operands[0]).value_or (0), 32);
    else
      m_values[each.result]
          = each.op == opcode::phi ? merge (each, id) : fold_at (each, id);

  for (block_id next : here.end.targets ())
    if (m_tree.rank[next] > m_tree.rank[id] && flows (id, next))
      m_runs[next] = true;
}

bool
value_numbers::refute_suppositions ()
{
  bool refuted = false;
  for (block_id to : m_tree.order)
    for (block_id from : m_tree.predecessors[to])
      if (m_tree.rank[from] < m_tree.rank[to] || !flows (from, to))
        continue;
      else if (!m_runs[to])
        m_entered_late[to] = refuted = true;
      else
        for (const instruction &phi : m_function.blocks[to].code)
          {
            if (phi.op != opcode::phi)
              break;
            for (const operand &each : phi.operands)
              if (each.bits == from && !m_is_own[phi.result]
                  && m_values[each.id] != m_values[phi.result])
                m_varies[phi.result] = refuted = true;
          }
  return refuted;
}

} // namespace gomp::plugin::nvptx::ptx
