/* Reductions with every built-in operator and type.  Their terms are such that
   the result is exact in any order.  */

#include "testsuite/generator/loops.h"

namespace generator
{

enum type_class
{
  tiny = 1,
  integer = 2,
  modular = 4,
  single_real = 8,
  double_real = 16,
  complex = 32,
  logical = 64,
  integral = tiny | integer | modular,
  ordered = integral | single_real | double_real
};

struct reduced_type
{
  spelling name;
  type_class kind;
};

/* In a pattern, $1 is the variable.  */
struct reduction_operator
{
  spelling name;
  unsigned kinds;
  spelling initial, update;
};

namespace
{

// clang-format off
const reduced_type single_complex = { { "_Complex float", "complex" }, complex };
const reduced_type reduced_types[] = {
  { { "signed char", "integer(1)" }, tiny },
  { { "short", "integer(2)" }, tiny },
  { int_type, integer },
  { long_type, integer },
  { { "unsigned char", nullptr }, modular },
  { { "unsigned", nullptr }, modular },
  { { "unsigned long", nullptr }, modular },
  { { "float", "real" }, single_real },
  { { "double", "real(8)" }, double_real },
  { { "double", "real(8)" }, double_real },
  { { "_Complex double", "complex(8)" }, complex },
  { { "_Bool", "logical" }, logical },
};

const reduction_operator reduction_operators[] = {
  { { "+", "+" }, tiny, { "3", "3" }, { "if ($i % 3 == 0 && $i < 150) $1 += $t;\n", "if (mod ($i, 3) == 0 .and. $i < 150) $1 = $1 + $t\n" } },
  { { "+", "+" }, integer | double_real, { "$(0|-77)", "$(0|-77)" }, { "$1 += $b;\n", "$1 = $1 + $b\n" } },
  { { "+", "+" }, double_real, { "$(0|5)", "$(0|5)" }, { "$1 += $e * 0.25;\n", "$1 = $1 + $e * 0.25d0\n" } },
  { { "+", "+" }, modular, { "9", nullptr }, { "$1 += $w;\n", nullptr } },
  { { "+", "+" }, single_real, { "$(0|5)", "$(0|5)" }, { "$1 += $t;\n", "$1 = $1 + $t\n" } },
  { { "+", "+" }, complex, { "1 + 2.0fi", "(1, 2)" }, { "$1 += $t + $t * 1.0fi;\n", "$1 = $1 + cmplx ($t, $t)\n" } },
  { { "-", "-" }, integer | double_real, { "4", "4" }, { "$1 -= $b;\n", "$1 = $1 - $b\n" } },
  { { "*", "*" }, modular, { "3", nullptr }, { "$1 *= (unsigned) $e | 1;\n", nullptr } },
  { { "*", "*" }, ordered & ~modular, { "3", "3" }, { "$1 *= $i % 9 == 1 && $i < 40 ? 2 : $c ? -1 : 1;\n",
                                                      "$1 = $1 * merge (2, merge (-1, 1, $c), mod ($i, 9) == 1 .and. $i < 40)\n" } },
  { { "*", "*" }, complex, { "1 + 2.0fi", "(1, 2)" }, { "$1 *= $i == 2 ? 3 : $c ? 1.0fi : -1;\n", "$1 = $1 * merge ((0, 1), (-1, 0), $c)\n" } },
  { { "min", "min" }, ordered, { "$(100|-3)", "$(100|-3)" }, { "{\ntypeof ($1) x = $e;\nif (x < $1) $1 = x;\n}\n", "x = $b; $1 = min ($1, x)\n" } },
  { { "max", "max" }, ordered, { "$(-100|3)", "$(-100|3)" }, { "{\ntypeof ($1) x = $e;\n$1 = x > $1 ? x : $1;\n}\n", "x = $b; $1 = max ($1, x)\n" } },
  { { "min", "min" }, double_real, { "1e9", "1d9" }, { "$1 = fmin ($1, $e);\n", "$1 = min ($1, $e * 0.5d0)\n" } },
  { { "max", "max" }, double_real, { "-1e9", "-1d9" }, { "$1 = fmax ($1, -1 - abs ($e));\n", "$1 = max ($1, -1d0 - abs ($e))\n" } },
  { { "&", "iand" }, integral, { "-3", "-3" }, { "if ($i % 29 == 1) $1 &= ~(1UL << ($e & 63));\n", "if (mod ($i, 29) == 1) $1 = ibclr ($1, $k)\n" } },
  { { "|", "ior" }, integral, { "2", "2" }, { "if ($i % 29 == 1) $1 |= 1UL << ($e & 63);\n", "if (mod ($i, 29) == 1) $1 = ibset ($1, $k)\n" } },
  { { "^", "ieor" }, integral, { "5", "5" }, { "$1 ^= $w;\n", "x = $b; $1 = ieor ($1, x)\n" } },
  { { "&&", ".and." }, logical, { "$(1|1|0)", ".true." }, { "$1 = $1 && $i != $(0|33|300);\n", "$1 = $1 .and. $i /= $(0|33|300)\n" } },
  { { "||", ".or." }, logical, { "$(0|0|1)", ".false." }, { "$1 = $1 || $i == $(0|33|300);\n", "$1 = $1 .or. $i == $(0|33|300)\n" } },
  { { "&&", nullptr }, integral, { "1", nullptr }, { "$1 = $1 && $i != $(0|33|300);\n", nullptr } },
  { { "||", nullptr }, integral, { "0", nullptr }, { "$1 = $1 || $i == $(0|33|300);\n", nullptr } },
  { { nullptr, ".eqv." }, logical, { nullptr, ".false." }, { nullptr, "$1 = $1 .eqv. $c\n" } },
  { { nullptr, ".neqv." }, logical, { nullptr, ".true." }, { nullptr, "$1 = $1 .neqv. $c\n" } },
};
// clang-format on

} // namespace

reduction::reduction (program &p) : name (p.local_name ("r"))
{
  /* Many are the sums that most programs have.  */
  bool sum = p.percent (35);
  do
    {
      m_type = &p.one_in (reduced_types);
      m_operator = &p.one_in (reduction_operators);
    }
  while (!p.spell (m_type->name) || !p.spell (m_operator->name)
         || !(m_operator->kinds & m_type->kind)
         || (sum && *p.spell (m_operator->name) != '+'));
  /* In OpenACC, GCC 14 misaligns these, and has no array reductions.  */
  if (!p.openacc && m_type->kind == complex && p.percent (50))
    m_type = &single_complex;
  if (!p.openacc && p.percent (12))
    m_length = p.between (1, 5);

  string section = m_length && !p.fortran && p.percent (50)
                       ? "[:" + std::to_string (m_length) + "]"
                       : "";
  clause = generator::clause ("reduction", p.spell (m_operator->name)
                                               + (": " + name + section));
  declaration = p.declare (m_type->name, name, m_length);
  for (long i = 0; i < std::max (m_length, 1L); i++)
    initialization
        += p.assign (m_length ? p.element (name, p.literal (i)) : name,
                     expand (p, {}, m_operator->initial));
}

bool
reduction::suits_lanes () const
{
  return m_type->kind != complex && !m_length;
}

string
reduction::update (program &p, const scope &outer) const
{
  scope s = outer;
  s.expression_depth = 1;
  string target = name;
  if (m_length)
    target = p.element (name, expand (p, s, { "$i % $1", "mod ($i, $1)" },
                                      { p.literal (m_length) }));
  string text = expand (p, s, m_operator->update, { target });
  if (text.starts_with ("x = "))
    text = p.block (p.declare (m_type->name, "x"), text);
  if (p.percent (20))
    text = expand (p, s, { "if ($c) {\n$1}\n", "if ($c) then\n$1end if\n" },
                   { text });
  return text;
}

std::vector<string>
reduction::results (program &p) const
{
  spelling pattern
      = { "(long) $1 % 99999999977", "mod (int ($1, 8), 99999999977_8)" };
  if (m_type->kind == logical)
    pattern.fortran = "merge (1_8, 0_8, $1)";
  else if (m_type->kind == complex)
    pattern = { "((long) __real__ $1 * 9973 + (long) __imag__ $1)",
                "(int (real ($1), 8) * 9973 + int (aimag ($1), 8))" };
  else if (m_type->kind == double_real)
    pattern = { "(long) (4 * $1)", "int (4 * $1, 8)" };

  std::vector<string> list;
  for (long i = 0; i < std::max (m_length, 1L); i++)
    list.push_back (expand (
        p, {}, pattern, { m_length ? p.element (name, p.literal (i)) : name }));
  return list;
}

reductions
some_reductions (program &p, int chance)
{
  reductions list;
  if (p.percent (chance))
    for (int count = p.one_of ({ 1, 1, 1, 1, 2, 2, 3, 4, 6 }); count; count--)
      list.emplace_back (p);
  return list;
}

string
clauses_of (const reductions &list)
{
  string text;
  for (const reduction &r : list)
    text += r.clause;
  return text;
}

string
updates_of (program &p, const scope &s, const reductions &list)
{
  string text;
  for (const reduction &r : list)
    text += r.update (p, s);
  return text;
}

void
reduce_on_host (program &p, const reductions &list)
{
  for (const reduction &r : list)
    {
      p.declarations += r.declaration;
      p.setup += r.initialization;
      for (const string &result : r.results (p))
        p.results += p.record (result);
    }
}

string
reduce_locally (program &p, const scope &s, const reductions &list,
                const string &code)
{
  string locals, before, after;
  for (const reduction &r : list)
    {
      locals += r.declaration;
      before += r.initialization;
      for (const string &result : r.results (p))
        after += expand (p, s, { "MIX_WIDE ($u, $1);\n", "MIX_WIDE($u, $1)\n" },
                         { result });
    }
  return list.empty () ? code : p.block (locals, before + code + after);
}

} // namespace generator
