/* The loop itself stays, and only its compare-and-swap is replaced.  The first
   time round, the replacement adds and returns what it found.  If that was not
   the value expected, the loop comes round again expecting it, and is told at
   once that it has succeeded.  So the code after the loop sees the same values
   as if the swap had failed once.  */

#include "plugin/nvptx/ptx/atomics.h"

#include <algorithm>

namespace gomp::plugin::nvptx::ptx
{

namespace
{

/* How many statements a loop may have.  */
constexpr size_t longest_loop = 48;

/* The first ISA and the first device with an atomic sum of doubles.  */
constexpr size_t summing_version = 50, summing_target = 60;

/* What a loop adds to memory, or subtracts.  */
struct sum
{
  std::string_view term;
  bool negated;
};

/* Follows one path through a function, numbering the values that it makes.  Two
   operands have the same number only if they surely hold the same bits.  */
class walk
{
public:
  walk (std::span<const statement> body, const label_table &labels, size_t swap)
      : m_body (body), m_labels (labels), m_swap (swap)
  {
  }

  /* The sum, if the swap tries to store one, and on failure does nothing but
     come back with what it found as the value expected.  */
  std::optional<sum> find_sum ();

private:
  using value = size_t;
  struct addition
  {
    value result, left, right;
    const statement *step;
  };

  value
  of (std::string_view operand)
  {
    auto [place, is_new] = m_values.emplace (operand, m_next);
    m_next += is_new;
    return place->second;
  }

  bool compute (const statement &);
  std::optional<sum> attempted ();
  std::vector<value> invariants (const sum &);
  size_t pass_broadcast (size_t at) const;
  bool fail_and_return (value expected, value found);

  const std::span<const statement> m_body;
  const label_table &m_labels;
  const size_t m_swap;

  std::unordered_map<std::string_view, value> m_values;
  std::vector<addition> m_additions;
  static constexpr value no = 0, yes = 1;
  value m_next = 2;
};

/* Carries out STEP, if it is a plain copy, sum or difference.  */
bool
walk::compute (const statement &step)
{
  auto is_scalar = [] (std::string_view operand) {
    return operand.find_first_of ("{.") == operand.npos;
  };
  if (!step.guard.empty () || !std::ranges::all_of (step.operands, is_scalar))
    return false;

  if (step.is ("mov") && step.operands.size () == 2)
    {
      value copied = of (step.operands[1]);
      m_values[step.operands[0]] = copied;
      return true;
    }

  std::string_view type
      = m_body[m_swap].opcode.ends_with ("64") ? "f64" : "f32";
  if ((!step.is ("add") && !step.is ("sub")) || step.operands.size () != 3
      || step.opcode.substr (3) != "." + std::string (type))
    return false;
  value left = of (step.operands[1]), right = of (step.operands[2]);
  m_additions.push_back ({ m_next, left, right, &step });
  m_values[step.operands[0]] = m_next++;
  return true;
}

/* How the value to be stored now differs from the one expected.  */
std::optional<sum>
walk::attempted ()
{
  value expected = of (m_body[m_swap].operand (2));
  auto made = std::ranges::find (m_additions, of (m_body[m_swap].operand (3)),
                                 &addition::result);
  if (made == m_additions.end () || made->left == made->right)
    return std::nullopt;

  const statement &step = *made->step;
  if (made->left == expected && of (step.operand (2)) == made->right)
    return sum{ step.operand (2), step.is ("sub") };
  if (made->right == expected && of (step.operand (1)) == made->left
      && step.is ("add"))
    return sum{ step.operand (1), false };
  return std::nullopt;
}

/* The values that must be the same in every round.  */
std::vector<walk::value>
walk::invariants (const sum &what)
{
  const statement &swap = m_body[m_swap];
  std::vector<value> values
      = { what.negated ? yes : no, of (what.term), of (swap.guard) };
  scanner address (swap.operand (1));
  for (std::string_view token; !(token = address.next ()).empty ();)
    values.push_back (of (token));
  return values;
}

/* Outside SIMD loops one lane does the swap, and hands the result to the rest.
   Gives the statement after that code, if it is AT, and else AT.  */
size_t
walk::pass_broadcast (size_t at) const
{
  std::string_view result = m_body[m_swap].operand (0);
  auto shuffles = [&] (size_t index, std::string_view what) {
    return index < m_body.size () && m_body[index].is ("shfl")
           && m_body[index].operand (0) == m_body[index].operand (1)
           && what.find (m_body[index].operand (0)) != what.npos;
  };
  if (shuffles (at, result))
    return at + 1;

  std::string_view halves = m_body[at].operand (0);
  if (at + 3 < m_body.size () && m_body[at].opcode == "mov.b64"
      && m_body[at].operand (1) == result && shuffles (at + 1, halves)
      && shuffles (at + 2, halves) && m_body[at + 3].opcode == "mov.b64"
      && m_body[at + 3].operands == std::vector{ result, halves })
    return at + 4;
  return at;
}

/* Follows the path that is taken if the swap has FOUND another value than the
   one EXPECTED, and tells whether that leads straight back to it.  */
bool
walk::fail_and_return (value expected, value found)
{
  size_t at = m_swap + 1;
  for (size_t steps = 0; steps < longest_loop && at < m_body.size (); steps++)
    {
      at = pass_broadcast (at);
      if (at == m_swap || at == m_body.size ())
        return at == m_swap;

      const statement &step = m_body[at++];
      if (step.is ("bra"))
        {
          value test = step.guard.empty () ? yes : of (step.predicate ());
          const std::optional<size_t> target = target_of (step, m_labels);
          if (test > yes || !target)
            return false;
          if ((test == yes) != step.guard_is_inverted ())
            at = *target;
        }
      else if (step.opcode.starts_with ("setp.ne.u")
               || step.opcode.starts_with ("setp.eq.u"))
        {
          value left = of (step.operand (1)), right = of (step.operand (2));
          if (!step.guard.empty ()
              || std::minmax (left, right) != std::minmax (expected, found))
            return false;
          m_values[step.operand (0)] = step.is ("setp.ne") ? yes : no;
        }
      else if (step.opcode != ":" && !step.is ("membar")
               && !step.is ("bar.warp.sync") && !compute (step))
        return false;
    }
  return false;
}

std::optional<sum>
walk::find_sum ()
{
  /* Every way into the swap must come through the sum.  */
  size_t start = m_swap;
  auto leads_up = [] (const statement &step) {
    return step.is ("mov") || step.is ("add") || step.is ("sub")
           || step.is ("membar");
  };
  while (start > 0 && m_swap - start < longest_loop
         && leads_up (m_body[start - 1]))
    start--;
  for (const statement &step : m_body.subspan (start, m_swap - start))
    if (!step.is ("membar") && !compute (step))
      m_values.clear ();

  std::optional<sum> first = attempted ();
  if (!first)
    return std::nullopt;
  std::vector<value> before = invariants (*first);

  const statement &swap = m_body[m_swap];
  value expected = of (swap.operand (2)), found = m_next++;
  m_values[swap.operand (0)] = found;
  if (!fail_and_return (expected, found) || of (swap.operand (2)) != found)
    return std::nullopt;

  std::optional<sum> second = attempted ();
  if (!second || second->term != first->term || invariants (*second) != before)
    return std::nullopt;
  return first;
}

/* %gomp_added is true between the two rounds.  */
constexpr std::string_view flag_code = R"({
.reg .pred %gomp_added;
mov.pred %gomp_added,0;)";

constexpr std::string_view double_code = R"({
.reg .pred %gomp_adds;
.reg .b64 %gomp_found,%gomp_term;
mov.b64 %gomp_found,EXPECTED;
SIGN.f64 %gomp_term,TERM;
not.pred %gomp_adds,%gomp_added;
and.pred %gomp_adds,%gomp_adds,GUARD;
@%gomp_adds ATOM.add.f64 %gomp_found,ADDRESS,%gomp_term;
setp.ne.b64 %gomp_added,%gomp_found,EXPECTED;
mov.b64 RESULT,%gomp_found;
})";

/* The hardware's sum of floats flushes subnormal numbers to zero.  That cannot
   change a result if the term is at least 2 ** -100, so others are swapped.  */
constexpr std::string_view float_code = R"({
.reg .pred %gomp_adds,%gomp_swaps,%gomp_large;
.reg .b32 %gomp_found,%gomp_term,%gomp_size;
mov.b32 %gomp_found,EXPECTED;
SIGN.f32 %gomp_term,TERM;
not.pred %gomp_adds,%gomp_added;
and.pred %gomp_adds,%gomp_adds,GUARD;
abs.f32 %gomp_size,%gomp_term;
setp.ge.and.f32 %gomp_large|%gomp_swaps,%gomp_size,0f0D800000,%gomp_adds;
@%gomp_large ATOM.add.f32 %gomp_found,ADDRESS,%gomp_term;
@%gomp_swaps ATOM.cas.b32 %gomp_found,ADDRESS,EXPECTED,DESIRED;
setp.ne.and.b32 %gomp_added,%gomp_found,EXPECTED,%gomp_large;
mov.b32 RESULT,%gomp_found;
})";

bool
is_swap (const statement &step)
{
  return step.is ("atom") && step.operands.size () == 4
         && !step.guard_is_inverted ()
         && (step.opcode.ends_with (".cas.b32")
             || step.opcode.ends_with (".cas.b64"));
}

std::string
summing (const statement &swap, const sum &what)
{
  return filled (
      swap.opcode.ends_with ("64") ? double_code : float_code,
      { { "ATOM", swap.opcode.substr (0, swap.opcode.rfind (".cas")) },
        { "GUARD", swap.guard.empty () ? "1" : swap.guard },
        { "RESULT", swap.operands[0] },
        { "ADDRESS", swap.operands[1] },
        { "EXPECTED", swap.operands[2] },
        { "DESIRED", swap.operands[3] },
        { "SIGN", what.negated ? "neg" : "mov" },
        { "TERM", what.term } });
}

size_t
rewrite_function (program &code, item &function)
{
  std::vector<statement> body = body_of (function.text);
  const std::optional<label_table> labels = labels_of (body);
  if (!labels)
    return 0;

  size_t count = 0;
  editor copy (function.text);
  copy.replace (body[0].text, flag_code);
  for (size_t i = 0; i < body.size (); i++)
    if (is_swap (body[i]))
      if (std::optional<sum> found = walk (body, *labels, i).find_sum ())
        {
          copy.replace (body[i].text, summing (body[i], *found));
          count++;
        }
  if (count > 0)
    {
      code.replace (function, copy.finish ());
      code.raise_target (*function.home, summing_target);
    }
  return count;
}

} // namespace

size_t
use_atomic_sums (program &code, size_t architecture)
{
  size_t count = 0;
  for (piece &each : code.pieces ())
    if (architecture >= summing_target && each.version >= summing_version)
      for (item &function : each.items)
        if ((function.what == item::kind::function
             || function.what == item::kind::kernel)
            && function.text.find (".cas.") != function.text.npos)
          count += rewrite_function (code, function);
  return count;
}

bool
is_contended (const statement &step)
{
  return step.is ("atom") && step.guard != "%gomp_swaps"
         && (step.opcode.find (".cas.") != step.opcode.npos
             || step.opcode.find (".exch.") != step.opcode.npos);
}

} // namespace gomp::plugin::nvptx::ptx
