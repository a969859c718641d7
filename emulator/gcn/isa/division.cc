/* The three helpers of floating-point division.  A compiler scales both
   operands out of harm's way, refines a reciprocal with fused operations, lets
   the last of those undo the scaling, and then fixes up the special cases.  */

#include "emulator/gcn/isa/lanes.h"

#include <cmath>
#include <limits>

namespace emulator::gcn::isa
{
namespace
{

template <typename T> using limits = std::numeric_limits<T>;

/* The power of two by which operands are scaled.  */
template <typename T> constexpr int step = sizeof (T) == 4 ? 64 : 128;

template <typename T>
int
biased_exponent (T a)
{
  return (to_bits (a) << 1) >> limits<T>::digits;
}

/* Scales A, which is the DENOMINATOR or the NUMERATOR.  The flag says that only
   one of the two is scaled, and so the quotient is.  */
template <typename T>
flagged<T>
scale_operand (T a, T denominator, T numerator)
{
  if (numerator == 0 || denominator == 0)
    return { limits<T>::quiet_NaN (), false };

  auto scaled = [a] (int n) { return std::ldexp (a, n * step<T>); };
  auto tiny = [] (T x) { return std::fabs (x) < limits<T>::min (); };
  int difference = biased_exponent (numerator) - biased_exponent (denominator);
  if (difference >= limits<T>::max_exponent * 3 / 4)
    return { scaled (a == denominator), true };
  if (tiny (denominator))
    return { scaled (1), false };
  bool tiny_quotient = tiny (numerator / denominator);
  if (tiny (1 / denominator))
    return { scaled (tiny_quotient && a != denominator ? 0 : -1),
             tiny_quotient };
  if (tiny_quotient)
    return { scaled (a == numerator), true };
  if (biased_exponent (numerator) <= limits<T>::digits)
    return { scaled (1), false };
  return { a, false };
}

/* A * B + QUOTIENT, rounded once, with any scaling undone.  A quotient that was
   scaled down is still large, and one that was scaled up still small.  */
template <typename T>
T
fuse_and_unscale (T a, T b, T quotient, bool was_scaled)
{
  T sum = std::fma (a, b, quotient);
  if (!was_scaled)
    return sum;
  if (std::fabs (quotient) >= 1)
    return std::ldexp (sum, step<T>);

  /* If SUM lies halfway between two subnormal results, what its own rounding
     lost must break the tie.  */
  T result = std::ldexp (sum, -step<T>);
  T lost = std::fma (a, b, quotient - sum);
  if (lost != 0
      && std::fabs (sum - std::ldexp (result, step<T>))
             == std::ldexp (limits<T>::denorm_min (), step<T> - 1))
    return std::ldexp (std::nextafter (sum, std::copysign (T (1), lost)),
                       -step<T>);
  return result;
}

/* Corrects Q, the computed value of N / D.  */
template <typename T>
T
fix_up (T q, T d, T n)
{
  /* The rules for zeros, infinities and NaNs are those of IEEE 754.  */
  if (!std::isfinite (d) || !std::isfinite (n) || d == 0 || n == 0)
    return n / d;

  /* The steps go astray only if the result is far out of range.  */
  if (!std::isfinite (q))
    q = std::fabs (n) > std::fabs (d) ? INFINITY : 0;
  return std::signbit (d) == std::signbit (n) ? std::fabs (q) : -std::fabs (q);
}

constexpr opcode_table::row division_rows[] = {
  { 480, "v_div_scale_f32", each_lane<scale_operand<float>> },
  { 481, "v_div_scale_f64", each_lane<scale_operand<double>> },
  { 482, "v_div_fmas_f32", each_lane<fuse_and_unscale<float>> },
  { 483, "v_div_fmas_f64", each_lane<fuse_and_unscale<double>> },
  { 519, "v_div_fixup_f16", each_lane<in_half<fix_up<double>>> },
  { 478, "v_div_fixup_f32", each_lane<fix_up<float>> },
  { 479, "v_div_fixup_f64", each_lane<fix_up<double>> },
};

} // namespace

void
add_division_opcodes (opcode_table &table)
{
  table.add (family::valu, division_rows);
}

} // namespace emulator::gcn::isa
