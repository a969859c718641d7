#include "plugin/nvptx/ptx/analysis/trip-count.h"

#include "plugin/nvptx/ptx/analysis/definitions.h"
#include "plugin/nvptx/ptx/analysis/expressions.h"

#include <map>

namespace gomp::plugin::nvptx::ptx
{

/* Collects the instructions that a value is computed by.  */
class trip_count::reader
{
public:
  reader (function &f, std::span<const uint8_t> entries)
      : made (f), m_entries (entries),
        m_first_entry (f.parameters.size () - entries.size ())
  {
  }

  /* VALUE as an operand of the steps, if the host can compute it.  */
  std::optional<operand> read (operand value, size_t depth = 0);

  const definitions made;
  std::vector<instruction> steps;

private:
  std::optional<operand> entry_in (operand value) const;

  const std::span<const uint8_t> m_entries;
  const size_t m_first_entry;
  std::map<reg, reg> m_step_of;
};

std::optional<operand>
trip_count::reader::entry_in (operand value) const
{
  const instruction *word = made.made_by (value, opcode::parameter);
  if (!word || size_t (word->offset) < m_first_entry)
    return std::nullopt;
  return immediate (m_entries[word->offset - m_first_entry]);
}

std::optional<operand>
trip_count::reader::read (operand value, size_t depth)
{
  if (value.what == operand::kind::integer)
    return value;
  if (!value.is_reg () || !made[value.id].what || depth == most_steps)
    return std::nullopt;
  if (const auto known = m_step_of.find (value.id); known != m_step_of.end ())
    return operand (known->second);

  instruction step = *made[value.id].what;
  if (step.op == opcode::assume)
    return read (step.operands[0], depth + 1);
  if (step.of.kind == 'f' || step.from.kind == 'f' || step.is_ordered ())
    return std::nullopt;
  if (step.op == opcode::parameter || step.op == opcode::ld)
    {
      const auto entry
          = entry_in (step.op == opcode::ld ? step.operands[0] : value);
      if (!entry)
        return std::nullopt;
      step.operands = { *entry };
    }
  else if (step.op > opcode::cvt)
    return std::nullopt;
  else
    for (operand &each : step.operands)
      if (const std::optional<operand> found = read (each, depth + 1))
        each = *found;
      else
        return std::nullopt;

  if (steps.size () == most_steps)
    return std::nullopt;
  steps.push_back (std::move (step));
  return operand (m_step_of[value.id] = steps.size () - 1);
}

trip_count::trip_count (function &f, std::span<const uint8_t> entries)
{
  reader code (f, entries);
  std::vector<operand> choices, results;
  for (const instruction &each : f.instructions ())
    if (each.op == opcode::omp_turn)
      choices.push_back (each.operands[1]), m_type = each.of;

  for (size_t i = 0; i < choices.size (); i++)
    if (const instruction *phi = code.made.made_by (choices[i], opcode::phi);
        phi && choices.size () < most_steps)
      choices.insert (choices.end (), phi->operands.begin (),
                      phi->operands.end ());
    else if (const std::optional<operand> found = code.read (choices[i]))
      results.push_back (*found);
    else
      return;
  m_steps = std::move (code.steps);
  m_results = std::move (results);
}

/* The low BITS, as a number of the type OF.  */
static wide_int
as_number (uint64_t bits, type of)
{
  const unsigned unused = 64 - of.width;
  return of.kind == 's' ? wide_int (int64_t (bits << unused) >> unused)
                        : wide_int (bits << unused >> unused);
}

static bool
holds (condition test, wide_int left, wide_int right)
{
  const bool outcomes[] = { left == right, left != right,  (left < right),
                            left <= right, (left > right), left >= right };
  return outcomes[size_t (test)];
}

/* STEP is arithmetic, and BITS are its operands.  */
static std::optional<wide_int>
compute (const instruction &step, const std::array<uint64_t, 3> &bits)
{
  const wide_int left = as_number (bits[0], step.of),
                 right = as_number (bits[1], step.of);
  const uint32_t distance = std::min<uint32_t> (bits[1], step.of.width);
  switch (step.op)
    {
    case opcode::mov:
      return left;
    case opcode::add:
      return left + right;
    case opcode::sub:
      return left - right;
    case opcode::mul:
      return uint64_t{ bits[0] * bits[1] };
    case opcode::div:
      return right ? std::optional (left / right) : std::nullopt;
    case opcode::min:
      return std::min (left, right);
    case opcode::max:
      return std::max (left, right);
    case opcode::neg:
      return -left;
    case opcode::bit_not:
      return ~left;
    case opcode::bit_and:
      return left & right;
    case opcode::bit_or:
      return left | right;
    case opcode::shl:
      return left << distance;
    case opcode::shr:
      return left >> distance;
    case opcode::setp:
      return holds (step.test, left, right);
    case opcode::selp:
      return bits[2] & 1 ? left : right;
    case opcode::cvt:
      return as_number (bits[0], step.from);
    default:
      return std::nullopt;
    }
}

std::optional<uint64_t>
trip_count::bound (const gomp_offload_words *words) const
{
  uint64_t values[most_steps];
  auto bits_of = [&] (const operand &each) -> uint64_t {
    return each.is_reg () ? values[each.id] : each.bits;
  };

  for (uint64_t *next = values; const instruction &step : m_steps)
    {
      std::array<uint64_t, 3> bits = {};
      std::ranges::transform (step.operands, bits.begin (), bits_of);
      std::optional<wide_int> value;
      if (step.op == opcode::parameter)
        value = words->entries[bits[0]];
      else if (step.op != opcode::ld)
        value = compute (step, bits);
      /* The kernel then only loads from within that word.  */
      else if (words->are_data[bits[0]])
        value = words->entries[bits[0]] >> 8 * step.offset;
      if (!value)
        return std::nullopt;
      *next++ = step.op == opcode::setp ? *value : as_number (*value, step.of);
    }

  std::optional<uint64_t> most;
  for (const operand &each : m_results)
    most = std::max<wide_int> (most.value_or (0),
                               as_number (bits_of (each), m_type));
  return most;
}

} // namespace gomp::plugin::nvptx::ptx
