#include "plugin/nvptx/ptx/analysis/expressions.h"

#include <algorithm>

namespace gomp::plugin::nvptx::ptx
{

/* Longer sums become atoms, which keeps the work linear.  */
static constexpr size_t most_terms = 12;

/* No type holds this, and a sum of a few such does not overflow.  */
static constexpr interval unbounded
    = { -(wide_int (1) << 70), wide_int (1) << 70 };

static int64_t
normalized (uint64_t bits, unsigned width)
{
  return width == 1 ? bits & 1 : int64_t (bits << (64 - width)) >> (64 - width);
}

/* SUM + FACTOR * RANGE.  */
static interval
accumulate (interval sum, wide_int factor, interval range)
{
  constexpr wide_int large = wide_int (1) << 50;
  if (factor > large || factor < -large || sum.low <= unbounded.low
      || sum.high >= unbounded.high)
    return unbounded;
  const wide_int first = factor * range.low, second = factor * range.high;
  sum = { sum.low + std::min (first, second),
          sum.high + std::max (first, second) };
  return sum.within (unbounded) ? sum : unbounded;
}

static size_t
mix (size_t hash, uint64_t more)
{
  return (hash ^ more ^ (hash >> 29)) * 0x9e3779b97f4a7c15;
}

interval
interval::of (type of)
{
  const wide_int count = wide_int (1) << of.width;
  return of.kind == 's' ? interval{ -count / 2, count / 2 - 1 }
                        : interval{ 0, count - 1 };
}

size_t
expressions::recipe_hash::operator() (const recipe &key) const
{
  size_t hash = size_t (key.op);
  for (int64_t each : key.operands)
    hash = mix (hash, each);
  return hash;
}

value
expressions::intern (node made)
{
  made.constant = normalized (made.constant, made.width);
  for (term &each : made.terms)
    each.factor = normalized (each.factor, made.width);
  std::erase_if (made.terms, [] (term each) { return each.factor == 0; });
  if (made.constant == 0 && made.terms.size () == 1
      && made.terms[0].factor == 1)
    return made.terms[0].atom;

  size_t hash = mix (made.width, made.constant);
  made.range = { made.constant, made.constant };
  for (auto [atom, factor] : made.terms)
    {
      hash = mix (mix (hash, atom), factor);
      made.range = accumulate (made.range, factor, m_nodes[atom].range);
    }

  for (auto [each, end] = m_sums.equal_range (hash); each != end; each++)
    if (const node &known = m_nodes[each->second];
        known.width == made.width && known.constant == made.constant
        && known.terms == made.terms)
      return each->second;
  m_nodes.push_back (std::move (made));
  return m_sums.emplace (hash, m_nodes.size () - 1)->second;
}

value
expressions::constant (int64_t bits, unsigned width)
{
  return intern ({ width, bits, {} });
}

value
expressions::unknown (unsigned width, std::optional<interval> range)
{
  if (range && range->low == range->high)
    return constant (int64_t (range->low), width);
  const value made = m_nodes.size ();
  m_nodes.push_back ({ width,
                       0,
                       { { made, 1 } },
                       range.value_or (interval::of (
                           { width == 1 ? 'p' : 's', uint8_t (width) })) });
  return made;
}

value
expressions::lane (interval range)
{
  const value made = m_lanes.emplace_back (unknown (32));
  m_nodes[made].range = range;
  return made;
}

value
expressions::atom (const recipe &origin, unsigned width,
                   std::optional<interval> range)
{
  value &known = m_atoms[origin];
  if (!known)
    {
      known = unknown (width, range);
      if (!as_constant (known))
        m_nodes[known].origin = origin;
    }
  return known;
}

value
expressions::sum (value left, int64_t factor, value right)
{
  const node &first = m_nodes[left], &second = m_nodes[right];
  node made = { first.width,
                int64_t (first.constant + uint64_t (factor) * second.constant),
                first.terms };
  for (term each : second.terms)
    {
      auto place
          = std::ranges::lower_bound (made.terms, each.atom, {}, &term::atom);
      if (place == made.terms.end () || place->atom != each.atom)
        place = made.terms.insert (place, { each.atom, 0 });
      place->factor = place->factor + uint64_t (factor) * each.factor;
    }
  if (made.terms.size () > most_terms)
    return atom ({ opcode::add, {}, { left, factor, right } }, made.width);
  return intern (std::move (made));
}

value
expressions::scale (value which, int64_t factor)
{
  return sum (constant (0, width (which)), factor, which);
}

std::optional<int64_t>
expressions::as_constant (value which) const
{
  const node &found = m_nodes[which];
  return found.terms.empty () ? std::optional (found.constant) : std::nullopt;
}

/* What to add to the sum of WHICH to get its value as an OF, if that is always
   the same.  */
std::optional<wide_int>
expressions::wrap_of (value which, type of) const
{
  const interval range = m_nodes[which].range, whole = interval::of (of);
  const wide_int shift
      = -((range.low - whole.low) >> of.width) * (wide_int (1) << of.width);
  if (range.high + shift > whole.high)
    return std::nullopt;
  return shift;
}

interval
expressions::bounds (value which, type of) const
{
  const std::optional<wide_int> shift = wrap_of (which, of);
  const interval range = m_nodes[which].range;
  return shift ? interval{ range.low + *shift, range.high + *shift }
               : interval::of (of);
}

std::optional<expressions::lane_multiple>
expressions::as_lane_multiple (value which) const
{
  const node &found = m_nodes[which];
  if (found.terms.size () != 1
      || !std::ranges::count (m_lanes, found.terms[0].atom))
    return std::nullopt;
  return lane_multiple{ found.terms[0].factor, found.constant };
}

interval
expressions::difference (value left, value right, type of) const
{
  if (left == right)
    return { 0, 0 };
  const std::optional<wide_int> first = wrap_of (left, of),
                                second = wrap_of (right, of);
  if (!first || !second)
    {
      const interval a = bounds (left, of), b = bounds (right, of);
      return { a.low - b.high, a.high - b.low };
    }

  const node &a = m_nodes[left], &b = m_nodes[right];
  auto factor_in = [] (const node &sum, value atom) -> wide_int {
    auto found = std::ranges::find (sum.terms, atom, &term::atom);
    return found == sum.terms.end () ? 0 : found->factor;
  };
  const wide_int start = *first + a.constant - *second - b.constant;
  interval range = { start, start };
  for (auto [atom, factor] : a.terms)
    range
        = accumulate (range, factor - factor_in (b, atom), m_nodes[atom].range);
  for (auto [atom, factor] : b.terms)
    if (!factor_in (a, atom))
      range = accumulate (range, -wide_int (factor), m_nodes[atom].range);
  return range;
}

/* Truncation commutes with sums, and undoes an extension.  */
value
expressions::truncate (value source, unsigned to)
{
  const node whole = m_nodes[source];
  value made = constant (whole.constant, to);
  for (auto [each, factor] : whole.terms)
    {
      const node part = m_nodes[each];
      const bool is_converted = part.origin.op == opcode::cvt;
      const bool fits = part.range.high - part.range.low < wide_int (1) << to;
      made = sum (
          made, factor,
          is_converted
              ? convert (to, part.origin.of, part.origin.operands[0])
              : atom ({ opcode::cvt,
                        { 'u', uint8_t (whole.width) },
                        { each, to } },
                      to, fits ? std::optional (part.range) : std::nullopt));
    }
  return made;
}

/* An extension commutes with a sum that never wraps.  */
value
expressions::extend (value source, type from, unsigned to)
{
  auto extended = [&] (value each, type as) {
    const interval range = bounds (each, as);
    /* The two extensions agree on a value that is never negative.  */
    if (range.within (interval::of (as.as ('s'))))
      as.kind = 's';
    const recipe origin = { opcode::cvt, as, { each, to } };
    if (!std::ranges::count (m_lanes, each))
      return atom (origin, to, range);
    const value made = m_lanes.emplace_back (atom (origin, to));
    m_nodes[made].range = range;
    return made;
  };

  const std::optional<wide_int> shift = wrap_of (source, from);
  if (!shift)
    return extended (source, from);
  const node narrow = m_nodes[source];
  value made = constant (int64_t (narrow.constant + *shift), to);
  for (auto [each, factor] : narrow.terms)
    {
      const type as = from.as (m_nodes[each].range.low < 0 ? 's' : 'u');
      if (wrap_of (each, as) != 0)
        return extended (source, from);
      made = sum (made, factor, extended (each, as));
    }
  return made;
}

value
expressions::convert (unsigned to, type from, value source)
{
  const unsigned kept = std::min<unsigned> (to, from.width);
  if (kept < width (source))
    source = truncate (source, kept);
  return kept < to ? extend (source, from, to) : source;
}

} // namespace gomp::plugin::nvptx::ptx
