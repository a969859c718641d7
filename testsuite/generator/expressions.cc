/* Integer expressions with a known bound, and conditions.  */

#include "testsuite/generator/scope.h"

#include <algorithm>

namespace generator
{

namespace
{

/* The bound of a result can follow from those of its operands.  */
constexpr int with_carry = -1, as_product = -2;

struct operation
{
  int weight;
  spelling pattern;
  int bits;
  bool wide;
  /* The bounds of $1 and $2, which are wide if the result is.  */
  int operand_bits[2] = {};
  unsigned needs = 0;
};

/* A result of libm is rounded to far fewer bits than it has, with an offset
   that keeps exact results away from the boundary.  */
// clang-format off
const operation operations[] = {
  { 12, { "($1 $(+|-) $2)", "($1 $(+|-) $2)" }, with_carry, false, { 29, 29 } },
  { 6, { "($1 $(+|-) $2)", "($1 $(+|-) $2)" }, with_carry, true, { 61, 61 } },
  { 6, { "($1 * $2)", "($1 * $2)" }, as_product, false, { 20, 10 } },
  { 6, { "($1 * $2)", "($1 * $2)" }, as_product, true, { 40, 22 } },
  { 4, { "($1 $(&|^) $2)", "$(iand|ieor) ($1, $2)" }, with_carry, false, { 29, 29 } },
  { 2, { "($1 | ~$2)", "ior ($1, not ($2))" }, with_carry, true, { 60, 60 } },
  { 2, { "($1 $(/|%) ($2 | 1))", "($1 / ior ($2, 1))" }, with_carry, false, { 29, 12 } },
  { 3, { "($1 $(/|%) ($2 | 1))", "mod ($1, ior ($2, 1_8))" }, with_carry, true, { 61, 44 } },
  { 3, { "($1 $(/|%) ($2 ?: 1))", "($1 / merge ($2, 1_8, $2 /= 0))" }, with_carry, true, { 33, 6 } },
  { 3, { "($1 $(/|%) $(1|-1|2|-8|3|7|-7|641|4294967296L|4294967297L|-2147483648L))",
         "($1 / ($(1|-1|2|-8|3|7|-7|641|4294967296_8|4294967297_8)))" }, with_carry, true, { 61 } },
  { 2, { "(long) ((unsigned long) $1 $(/|%) ($2 ?: $(1|3|-1)) % 1000000000039)", nullptr }, 40, true, { 62, 62 } },
  { 1, { "(long) ((unsigned long) $1 $(/|%) $(1|7|10|4294967295|9223372036854775809UL) >> 2)", nullptr }, 62, true, { 62 } },
  { 1, { "(long) ((unsigned) $1 $(/|%) ((unsigned) $2 ?: 7))", nullptr }, 32, true, { 62, 62 } },
  { 2, { "($1 >> ($e & 31))", "shifta ($1, iand ($e, 31))" }, with_carry, false, { 29 } },
  { 2, { "($1 >> ($e & 63))", "shifta ($1, iand ($e, 63))" }, with_carry, true, { 61 } },
  { 1, { "(long) ((unsigned long) $w << ($e & 63) >> 3)", "shiftr (shiftl ($w, iand ($e, 63)), 3)" }, 61, true },
  { 1, { "(int) ((unsigned) $e * 2654435761u >> $(2|12|31))", "shiftr (ishftc ($e, $k + 9), 2)" }, 30, false },
  { 1, { "(long) ((unsigned __int128) $w * 0x9e3779b97f4a7c15 >> 66)", nullptr }, 62, true },
  { 2, { "($(signed char|unsigned char|short|unsigned short|_Bool)) $w", "int (int ($b, $(1|2)))" }, 16, false },
  { 1, { "(long) ($(int|unsigned)) $w", "ibits ($w, $k, 32)" }, 32, true },
  { 1, { "$(__builtin_popcountl|__builtin_clzl|__builtin_ctzl) ($w | 256)", "$(popcnt|leadz|trailz) ($w)" }, 7, false },
  { 3, { "($c ? $1 : $2)", "merge ($1, $2, $c)" }, with_carry, false, { 29, 29 } },
  { 2, { "($1 $(<|>) $2 ? $1 : $2)", "$(min|max) ($1, $2)" }, with_carry, true, { 61, 61 } },
  { 1, { "abs ($1)", "$(abs ($1)|sign ($1, $e)|modulo ($1, 7))" }, 29, false, { 29 } },
  { 2, { "(int) ((float) $b * $b $(+|-) $e)", "int (real ($b) * $b $(+|-) $e)" }, 21, false },
  { 2, { "(long) ((double) $e * $e $(+|-) $w)", "int (real ($e, 8) * $e $(+|-) $w, 8)" }, 45, true },
  { 1, { "(int) $(floor|ceil|trunc|round|rint|fabs) ($e * 0.25)", "$(floor|ceiling|nint|int) ($e * 0.25d0)" }, 19, false },
  { 1, { "(int) $(floorf|ceilf|truncf|roundf|fabsf) ($e * 0.25f)", "int ($(aint|anint|abs) ($e * 0.25))" }, 19, false },
  { 1, { "(int) $(fmin|fmax|fminf|fmaxf|copysign) ($e, $e + 0.5f)", "int ($(min|max|sign) (real ($e, 8), $e + 0.5d0))" }, 21, false },
  { 1, { "(long) fma ($e, $e, $w)", nullptr }, 45, true },
  { 1, { "(int) fmod ($e, $b | 1)", "int (mod (real ($e, 8), real (ior ($b, 1), 8)))" }, 7, false, {}, ieee },
  { 1, { "(long) ($(sqrt|sqrtf) (abs ($e)) * 0x1p44)", "int (sqrt (real (abs ($e), $(4|8))) * 2d0**44, 8)" }, 55, true, {}, ieee },
  { 1, { "(long) (($(float|double)) $e / ($e | 1) * 0x1p36)", "int (real ($e, $(4|8)) / ior ($e, 1) * 2d0**36, 8)" }, 57, true, {}, ieee },
  { 1, { "(long) (float) $w", "int (real ($w), 8)" }, 45, true, {}, ieee },
  { 2, { "(long) ($(sin|cos|atan|tanh|cbrt|erf|exp|exp2|expm1) ($b / 16.0) * 1e8 + 0.37)",
         "int ($(sin|cos|atan|tanh|erf|exp) ($b / 16d0) * 1d8 + 0.37d0, 8)" }, 33, true },
  { 1, { "(long) ($(log|log2|log10|log1p|sqrt) ($b + 64.5) * 1e8 + 0.37)",
         "int ($(log|log10|sqrt) ($b + 64.5d0) * 1d8 + 0.37d0, 8)" }, 31, true },
  { 1, { "(long) ($(pow|atan2|hypot) ($k + 0.5, $(1.4|2|-0.5|$b / 32.0)) * 1e7 + 0.37)",
         "int (($k + 0.5d0)**$(1.4d0|2|($b / 32)|($b / 32d0)) * 1d7 + 0.37d0, 8)" }, 30, true },
  { 1, { "(int) ($(sinf|cosf|expf|tanhf|atanf) ($b / 32.0f) * 32 + 0.37f)",
         "int ($(sin|cos|exp|tanh|atan) ($b / 32.0) * 32 + 0.37)" }, 8, false },
  { 1, { "classify ($(fmin|fmax|copysign) (special[$k], special[$k]))", nullptr }, 3, false, {}, ieee },
  { 1, { "classify ($(floor|ceil|fabs|sqrt|rint|(float)|-|0 *|0 +) (special[$k]))", nullptr }, 3, false, {}, ieee },
  { 1, { "($(|!)(special[$k] $(<|<=|==|!=|>) special[$k]))", nullptr }, 1, false, {}, ieee },
  { 3, { "(int) (4 * reals[$e & 255])", "int (4 * reals(iand ($e, 255)))" }, 12, false, {}, outputs },
};
// clang-format on

value
element_of (program &p, const scope &s, const array &array)
{
  spelling index = { "($e & 1023) % $1", "mod (iand ($e, 1023), $1)" };
  long modulus = array.length;
  if ((modulus & (modulus - 1)) == 0)
    index = { "$e & $1", "iand ($e, $1)" }, modulus--;
  return { p.element (array.name,
                      expand (p, s, index, { p.literal (modulus) })),
           narrow_bits, false };
}

value
leaf (program &p, const scope &s)
{
  if (p.percent (12))
    return { p.literal (p.one_of ({ 0, 1, -1, 2, 3, -5, 31, 32, 255, -256 })),
             8, false };
  /* The newest values are those that vary the most.  */
  long last = s.values.size () - 1;
  return s.values[std::max (p.between (0, last), p.between (0, last))];
}

const operation &
choose_operation (program &p, const scope &s)
{
  for (;;)
    if (const operation &o = p.one_in (operations);
        p.spell (o.pattern) && s.grants (o.needs)
        && p.between (1, 12) <= o.weight)
      return o;
}

value
unbounded_expression (program &p, const scope &outer)
{
  if (outer.expression_depth == 0 || p.percent (35))
    return leaf (p, outer);
  scope s = outer;
  s.expression_depth--;
  if (p.percent (25))
    return element_of (p, s, p.one_in (s.arrays));

  const operation &o = choose_operation (p, s);
  std::vector<string> operands;
  int widest = 0, total = 0;
  for (int bits : o.operand_bits)
    if (bits)
      {
        value operand = expression (p, s, bits, o.wide);
        operands.push_back (operand.text);
        widest = std::max (widest, operand.bits);
        total += operand.bits;
      }
  return { expand (p, s, o.pattern, operands),
           o.bits == with_carry   ? widest + 1
           : o.bits == as_product ? total
                                  : o.bits,
           o.wide };
}

} // namespace

value
expression (program &p, const scope &s, int bits, bool wide)
{
  value v = unbounded_expression (p, s);
  if (v.bits > bits)
    {
      long limit = (1L << bits) - 1;
      bool divide = p.percent (bits < narrow_bits ? 60 : 25);
      v.text = expand (p, s,
                       divide ? spelling{ "($1 % $2)", "mod ($1, $2)" }
                              : spelling{ "($1 & $2)", "iand ($1, $2)" },
                       { v.text, p.literal (divide && bits == 1 ? 3 : limit,
                                            v.wide ? 8 : 4) });
      v.bits = bits;
    }
  if (v.wide != wide)
    v.text = expand (p, s,
                     wide ? spelling{ "(long) $1", "int ($1, 8)" }
                          : spelling{ "(int) $1", "int ($1)" },
                     { v.text });
  return { v.text, v.bits, wide };
}

string
condition (program &p, const scope &outer)
{
  static const spelling patterns[] = {
    { "($e $(<|<=|>|>=) $e)", "($e $(<|<=|>|>=) $e)" },
    { "($w $(<|>=|!=) $w)", "($w $(<|>=|/=) $w)" },
    { "(($e & $(1|2|16)) != 0)", "btest ($e, $(0|1|4))" },
    { "((unsigned) $e < (unsigned) $e)", "blt ($e, $e)" },
    { "($e % $(3|17|61) == 1)", "(mod ($e, $(3|17|61)) == 1)" },
    { "($i == $(0|1|31|32|37))", "($i == $(0|1|31|32|37))" },
    { "($e < $e && $e != $e)", "($e < $e .and. $e /= $e)" },
    { "($e < $e || $e == $e)", "($e < $e .or. $e == $e)" },
  };
  scope s = outer;
  s.expression_depth = std::min (s.expression_depth, 1);
  return expand (p, s, p.one_in (patterns));
}

} // namespace generator
