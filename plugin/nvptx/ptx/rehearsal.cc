#include "plugin/nvptx/ptx/rehearsal.h"

#include "plugin/nvptx/ptx/model-machine.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* The longest is enough to go right round a loop that is unrolled eight times.
 */
constexpr uint64_t stretches = 36, longest_stretch = 13;

/* This lets an inner loop run some tens of times.  */
constexpr size_t steps_for_each_statement = 3000;

class rehearsal
{
public:
  rehearsal (std::span<const statement> body, const label_table &labels,
             const loop_cut &cut)
      : m_body (body), m_cut (cut), m_machine (body, labels),
        m_reached (body.size ()),
        m_steps_left (steps_for_each_statement * body.size ())
  {
  }

  bool stretch_agrees (uint64_t seed);
  bool reached_enough () const;

private:
  bool run (uint64_t seed, uint64_t start, uint64_t length);

  const std::span<const statement> m_body;
  const loop_cut &m_cut;
  model_machine m_machine;
  std::vector<bool> m_reached;
  size_t m_steps_left;
};

/* Gives false if it takes too long.  */
bool
rehearsal::run (uint64_t seed, uint64_t start, uint64_t length)
{
  constexpr auto varying = model_machine::origin::iteration;
  const uint64_t earlier_effects = m_machine.effects;
  m_machine.reset (seed);
  for (size_t at = 0; at < m_body.size (); m_steps_left--)
    {
      if (m_steps_left == 0)
        return false;
      m_reached[at] = true;
      if (at != m_cut.first)
        {
          at = m_machine.step (at);
          continue;
        }
      /* So far it has only asked for its number.  */
      m_machine.effects = earlier_effects;
      m_machine.set (m_cut.length, { length, varying });
      m_machine.set (m_cut.extra, { 0, varying });
      m_machine.set (m_cut.start, { start, varying });
      m_machine.set (m_cut.end, { start + length, varying });
      at = m_cut.last + 1;
    }
  return true;
}

bool
rehearsal::stretch_agrees (uint64_t seed)
{
  const uint64_t start = seed % 5, length = 2 + seed % (longest_stretch - 1);
  m_machine.effects = 0;
  if (!run (seed, start, length))
    return false;
  const uint64_t whole = std::exchange (m_machine.effects, 0);
  for (uint64_t i = start; i < start + length; i++)
    if (!run (seed, i, 1))
      return false;
  return m_machine.effects == whole;
}

/* What was not reached may only steer, repeat what was, or move the indices of
   a collapsed loop on to the next row.  */
bool
rehearsal::reached_enough () const
{
  std::unordered_set<std::string_view> done;
  std::unordered_map<std::string_view, size_t> times_set;
  for (size_t i = 0; i < m_body.size (); i++)
    {
      times_set[m_body[i].operand (0)]++;
      if ((m_reached[i] && !m_machine.is_one_sided (i))
          || (i >= m_cut.first && i <= m_cut.last))
        done.insert (m_body[i].text);
    }

  using enum model_machine::origin;
  auto holds_no_state = [&] (std::string_view operand) {
    return m_machine.origin_of (operand) != invariant
           || times_set[operand] <= 1;
  };
  auto moves_an_index = [&] (const statement &step) {
    const auto from = m_machine.origin_of (step.operand (0));
    return from == coordinate
           || (from == iteration && !step.is ("selp")
               && std::ranges::all_of (step.operands, holds_no_state));
  };
  return std::ranges::all_of (m_body, [&] (const statement &step) {
    return done.contains (step.text) || step.operands.empty () || step.is (":")
           || step.is ("bra") || step.is ("setp") || moves_an_index (step);
  });
}

} // namespace

bool
iterations_stand_alone (std::span<const statement> body,
                        const label_table &labels, const loop_cut &cut)
{
  rehearsal trial (body, labels, cut);
  for (uint64_t seed = 0; seed < stretches; seed++)
    if (!trial.stretch_agrees (seed))
      return false;
  return trial.reached_enough ();
}

} // namespace gomp::plugin::nvptx::ptx
