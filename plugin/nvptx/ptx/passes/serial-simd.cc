/* A short simd loop, on one lane.

   A loop of a few iterations leaves most of its warp idle.  So one lane does
   the work of all 32: it has a copy of each register in which they differ, and
   where they branch apart it runs each one's way in turn.  The hardware may run
   a warp in that order too.  Shuffles and votes become copies.  The idle lanes'
   code then folds away, and leaves the loop unrolled.

   Code outside a SIMT region is run by all lanes, but must take effect once. It
   is never repeated here, as the pass does nothing unless the last lanes
   provably skip every effect that it would repeat.  */

#include "plugin/nvptx/ptx/analysis/divergence.h"
#include "plugin/nvptx/ptx/passes/passes.h"

namespace gomp::plugin::nvptx::ptx
{

namespace
{

constexpr unsigned most_busy_lanes = 16;

/* In instructions.  */
constexpr size_t most_copied = 60'000;

/* GCC's loop over the distances 1, 2, 4, 8 and 16.  */
void
unroll_butterflies (function &f)
{
  constexpr int steps = 5;
  const control_flow flow (f);
  const definitions made (f);
  std::vector<block_id> loops;
  for (block_id id : flow.order)
    if (flow.is_header (id) && flow.blocks_of (id).size () == 1
        && std::ranges::any_of (
            f.blocks[id].code, [&] (const instruction &each) {
              return is_butterfly (each) && !made.constant (each.operands[1]);
            }))
      loops.push_back (id);
  if (loops.empty ())
    return;

  leave_ssa (f);
  for (block_id last : loops)
    for (int i = 0; i < steps; i++)
      {
        const block_id next = f.add_block ();
        f.blocks[next] = f.blocks[last];
        for (block_id each : { last, next })
          std::ranges::replace (f.blocks[each].end.targets (), last, next);
        last = next;
      }
  enter_ssa (f);
  simplify (f);
  remove_dead_code (f);
}

class serializer
{
public:
  serializer (function &f, const divergence &lanes)
      : m_function (f), m_lanes (lanes), m_varies (lanes.varies)
  {
  }

  bool finds_idle_lanes (unsigned first);
  void transform ();

private:
  reg in_lane (reg, unsigned lane);
  instruction in_lane (instruction, unsigned lane);
  void resolve (builder &, const instruction &collective);
  void run_in_turn (const divergent_region &, block_id from);

  function &m_function;
  const divergence &m_lanes;
  reg_set m_varies;
  unsigned m_busy = 0;
  /* The blocks that an idle lane can come to.  */
  block_set m_runs_when_idle;
  /* The first of the copies of each register and each variable.  */
  std::unordered_map<reg, reg> m_registers;
  std::unordered_map<uint32_t, uint32_t> m_variables;
  std::unordered_map<reg, int64_t> m_distances;
};

/* Whether the lanes from FIRST on touch no memory but their own, where lanes
   differ, and the copies for the others are not too much.  */
bool
serializer::finds_idle_lanes (unsigned first)
{
  const dominator_tree tree (successors_of (m_function), 0);
  const value_numbers numbers (
      m_function, tree, lanes_within (m_function, { first, warp_size - 1 }));

  size_t copied = 0;
  m_busy = first;
  m_runs_when_idle.assign (m_function.blocks.size (), false);
  for (block_id id : tree.order)
    {
      const bool runs = m_runs_when_idle[id] = numbers.runs (id);
      for (const instruction &each : m_function.blocks[id].code)
        {
          if (is_butterfly (each))
            m_distances[each.result]
                = numbers.constant (each.operands[1]).value_or (0);
          if (!m_lanes.is_divergent[id] && !m_lanes.is_per_lane (each))
            continue;
          copied += runs ? warp_size : first;
          if (runs && !each.is_pure () && each.op != opcode::collective
              && !m_lanes.is_lane_memory (each))
            return false;
        }
      for (block_id next : m_function.blocks[id].end.targets ())
        if (m_lanes.is_divergent[id] && tree.rank[next] <= tree.rank[id]
            && numbers.flows (id, next))
          return false;
    }
  return copied <= most_copied;
}

reg
serializer::in_lane (reg original, unsigned lane)
{
  if (auto result = m_lanes.results.find (original);
      result != m_lanes.results.end ())
    original = result->second, lane = 0;
  if (!m_varies[original])
    return original;
  auto [first, is_new]
      = m_registers.try_emplace (original, m_function.registers.size ());
  for (unsigned i = 0; is_new && i < warp_size; i++)
    m_function.add_register (m_function.width (original));
  return first->second + lane;
}

instruction
serializer::in_lane (instruction copy, unsigned lane)
{
  if (copy.spelling == "%laneid")
    copy = { opcode::mov, u32, copy.result, { immediate (lane) } };
  copy.result = in_lane (copy.result, lane);
  for (operand &each : copy.operands)
    if (each.is_reg ())
      each.id = in_lane (each.id, lane);
    else if (each.what == operand::kind::variable
             && m_lanes.lane_variables[each.id])
      {
        auto [first, is_new]
            = m_variables.try_emplace (each.id, m_function.variables.size ());
        for (unsigned i = 0; is_new && i < warp_size; i++)
          m_function.add_variable (m_function.variables[each.id]);
        each.id = first->second + lane;
      }
  return copy;
}

void
serializer::resolve (builder &out, const instruction &collective)
{
  auto given = [&] (unsigned lane, size_t index = 0) {
    return in_lane (collective, lane).operands[index];
  };
  if (is_butterfly (collective))
    for (unsigned lane = 0; lane < warp_size; lane++)
      out.assign (in_lane (collective.result, lane),
                  given ((lane ^ m_distances[collective.result]) % warp_size));
  else if (collective.result)
    {
      const bool is_vote = collective.spelling.starts_with ("vote");
      operand all = immediate (0);
      for (unsigned lane = 0; lane < warp_size; lane++)
        if (is_vote)
          all = out.apply (
              opcode::bit_or, u32,
              { all, out.apply (opcode::selp, u32,
                                { immediate (int32_t (1u << lane)),
                                  immediate (0), given (lane) }) });
        else
          {
            const reg source
                = out.apply (opcode::bit_and, u32,
                             { given (0, 1), immediate (warp_size - 1) });
            all = out.apply (
                opcode::selp, b32,
                { given (lane), all,
                  out.compare (condition::eq, u32, source, immediate (lane)) });
          }
      out.assign (collective.result, all);
    }
}

/* FROM ends with the branch that starts REGION.  */
void
serializer::run_in_turn (const divergent_region &region, block_id from)
{
  function &f = m_function;
  const terminator choice = f.blocks[from].end;
  for (unsigned lane = 0; lane < warp_size; lane++)
    {
      std::unordered_map<block_id, block_id> copies;
      for (block_id id : region.blocks)
        copies[id] = f.add_block ({ terminator::kind::stop });
      const block_id done = copies[region.join]
          = f.add_block (terminator::jump (region.join));
      auto renamed = [&] (terminator end) {
        end.predicate = in_lane (end.predicate, lane);
        for (block_id &next : end.targets ())
          next = copies.at (next);
        return end;
      };

      for (block_id id : region.blocks)
        if (lane < m_busy || m_runs_when_idle[id])
          {
            builder out (f, copies[id]);
            for (const instruction &each : f.blocks[id].code)
              out.add (in_lane (each, lane));
            f.blocks[out.at].end = renamed (f.blocks[id].end);
          }
      f.blocks[std::exchange (from, done)].end = renamed (choice);
    }
}

void
serializer::transform ()
{
  function &f = m_function;
  leave_ssa (f);
  /* The register that carries a phi's value is like the phi's own.  */
  m_varies.resize (f.registers.size ());
  for (const instruction &each : f.instructions ())
    if (each.op == opcode::mov && each.operands[0].is_reg ()
        && each.operands[0].id >= m_lanes.varies.size ())
      m_varies[each.operands[0].id] = m_varies[each.result];

  const auto originals = f.block_ids ();
  for (const divergent_region &each : m_lanes.regions)
    run_in_turn (each, each.branch);
  for (block_id id : originals)
    {
      const std::vector<instruction> code
          = std::exchange (f.blocks[id].code, {});
      builder out (f, id);
      for (const instruction &each :
           m_lanes.is_divergent[id] ? std::span (code).first (0) : code)
        if (each.op == opcode::collective)
          resolve (out, each);
        else
          for (unsigned lane = 0;
               lane < (m_varies[each.result]
                               || (!each.result && m_lanes.is_per_lane (each))
                           ? warp_size
                           : 1);
               lane++)
            out.add (in_lane (each, lane));
      if (reg &predicate = f.blocks[id].end.predicate;
          predicate < m_varies.size ())
        predicate = in_lane (predicate, 0);
    }
  enter_ssa (f);
}

} // namespace

bool
serialize_simd (function &f)
{
  function trial = f;
  unroll_butterflies (trial);
  const divergence lanes (trial);
  serializer pass (trial, lanes);
  if (!lanes.is_understood || !pass.finds_idle_lanes (most_busy_lanes))
    return false;
  for (unsigned busy = 2; !pass.finds_idle_lanes (busy);)
    busy *= 2;

  lanes.read_results ();
  pass.transform ();
  make_threads_lanes (f = std::move (trial));
  return true;
}

} // namespace gomp::plugin::nvptx::ptx
