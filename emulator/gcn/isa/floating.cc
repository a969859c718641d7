/* Floating-point arithmetic and conversions, in the one mode that GCC asks for:
   round to nearest, and keep subnormal numbers.  Where the hardware only
   approximates a function, these results are closer.  */

#include "emulator/gcn/isa/arithmetic.h"
#include "emulator/gcn/isa/lanes.h"

#include <cmath>
#include <limits>

namespace emulator::gcn::isa
{
namespace
{

// clang-format off
template <typename T> T round_down (T a) { return std::floor (a); }
template <typename T> T round_up (T a) { return std::ceil (a); }
template <typename T> T round_inward (T a) { return std::trunc (a); }
template <typename T> T round_even (T a) { return std::rint (a); }
template <typename T> T reciprocal (T a) { return 1 / a; }
template <typename T> T root (T a) { return std::sqrt (a); }
template <typename T> T inverse_root (T a) { return 1 / std::sqrt (double (a)); }
template <typename T> T power_of_two (T a) { return std::exp2 (double (a)); }
template <typename T> T logarithm (T a) { return std::log2 (double (a)); }
template <typename T, typename N> T scale (T a, N n) { return std::ldexp (a, n); }
template <typename To, typename From> To convert (From a) { return To (a); }

/* Angles are in whole turns.  */
double radians (double turns) { return 2 * M_PI * (turns - std::rint (turns)); }
template <typename T> T sine (T a) { return std::sin (radians (a)); }
template <typename T> T cosine (T a) { return std::cos (radians (a)); }
// clang-format on

template <typename T>
T
fused (T a, T b, T c)
{
  return std::fma (a, b, c);
}

/* A number beats a NaN, and -0 is below +0.  */
template <typename T, bool greatest>
T
extreme (T a, T b)
{
  if (std::isnan (a) || std::isnan (b))
    return std::isnan (a) ? b : a;
  bool below = a == b ? std::signbit (a) : a < b;
  return below == greatest ? b : a;
}

template <typename T>
T
mantissa (T a)
{
  int exponent;
  return std::frexp (a, &exponent);
}

template <typename N, typename T>
N
exponent (T a)
{
  int n = 0;
  if (std::isfinite (a))
    std::frexp (a, &n);
  return n;
}

/* Rounds toward zero and saturates.  A NaN gives zero.  */
template <typename N, typename T>
N
to_integer (T a)
{
  using limits = std::numeric_limits<N>;
  double value = a;
  return std::isnan (value)        ? 0
         : value <= limits::min () ? limits::min ()
         : value >= limits::max () ? limits::max ()
                                   : N (value);
}

constexpr opcode_table::row floating_rows[] = {
  { vop2 + 31, "v_add_f16", each_lane<add<half>> },
  { vop2 + 1, "v_add_f32", all_lanes<add<float>> },
  { 640, "v_add_f64", all_lanes<add<double>> },
  { vop2 + 32, "v_sub_f16", each_lane<subtract<half>> },
  { vop2 + 2, "v_sub_f32", all_lanes<subtract<float>> },
  { vop2 + 33, "v_subrev_f16", each_lane<subtract_from<half>> },
  { vop2 + 3, "v_subrev_f32", all_lanes<subtract_from<float>> },
  { vop2 + 34, "v_mul_f16", each_lane<multiply<half>> },
  { vop2 + 5, "v_mul_f32", all_lanes<multiply<float>> },
  { 641, "v_mul_f64", all_lanes<multiply<double>> },
  { 518, "v_fma_f16", each_lane<in_half<fused<double>>> },
  { 459, "v_fma_f32", each_lane<fused<float>> },
  { 460, "v_fma_f64", each_lane<fused<double>> },
  { vop2 + 46, "v_min_f16", each_lane<in_half<extreme<double, false>>> },
  { vop2 + 10, "v_min_f32", each_lane<extreme<float, false>> },
  { 642, "v_min_f64", each_lane<extreme<double, false>> },
  { vop2 + 45, "v_max_f16", each_lane<in_half<extreme<double, true>>> },
  { vop2 + 11, "v_max_f32", each_lane<extreme<float, true>> },
  { 643, "v_max_f64", each_lane<extreme<double, true>> },

  { vop1 + 68, "v_floor_f16", each_lane<in_half<round_down<double>>> },
  { vop1 + 31, "v_floor_f32", each_lane<round_down<float>> },
  { vop1 + 26, "v_floor_f64", each_lane<round_down<double>> },
  { vop1 + 69, "v_ceil_f16", each_lane<in_half<round_up<double>>> },
  { vop1 + 29, "v_ceil_f32", each_lane<round_up<float>> },
  { vop1 + 24, "v_ceil_f64", each_lane<round_up<double>> },
  { vop1 + 70, "v_trunc_f16", each_lane<in_half<round_inward<double>>> },
  { vop1 + 28, "v_trunc_f32", each_lane<round_inward<float>> },
  { vop1 + 23, "v_trunc_f64", each_lane<round_inward<double>> },
  { vop1 + 71, "v_rndne_f16", each_lane<in_half<round_even<double>>> },
  { vop1 + 30, "v_rndne_f32", each_lane<round_even<float>> },
  { vop1 + 25, "v_rndne_f64", each_lane<round_even<double>> },

  { vop2 + 51, "v_ldexp_f16", each_lane<in_half<scale<double, i16>>> },
  { 648, "v_ldexp_f32", each_lane<scale<float, i32>> },
  { 644, "v_ldexp_f64", each_lane<scale<double, i32>> },
  { vop1 + 66, "v_frexp_mant_f16", each_lane<in_half<mantissa<double>>> },
  { vop1 + 52, "v_frexp_mant_f32", each_lane<mantissa<float>> },
  { vop1 + 49, "v_frexp_mant_f64", each_lane<mantissa<double>> },
  { vop1 + 67, "v_frexp_exp_i16_f16",
    each_lane<in_half<exponent<i16, double>>> },
  { vop1 + 51, "v_frexp_exp_i32_f32", each_lane<exponent<i32, float>> },
  { vop1 + 48, "v_frexp_exp_i32_f64", each_lane<exponent<i32, double>> },

  { vop1 + 61, "v_rcp_f16", each_lane<in_half<reciprocal<double>>> },
  { vop1 + 34, "v_rcp_f32", each_lane<reciprocal<float>> },
  { vop1 + 37, "v_rcp_f64", each_lane<reciprocal<double>> },
  { vop1 + 62, "v_sqrt_f16", each_lane<in_half<root<double>>> },
  { vop1 + 39, "v_sqrt_f32", each_lane<root<float>> },
  { vop1 + 40, "v_sqrt_f64", each_lane<root<double>> },
  { vop1 + 63, "v_rsq_f16", each_lane<in_half<inverse_root<double>>> },
  { vop1 + 36, "v_rsq_f32", each_lane<inverse_root<float>> },
  { vop1 + 38, "v_rsq_f64", each_lane<inverse_root<double>> },
  { vop1 + 65, "v_exp_f16", each_lane<in_half<power_of_two<double>>> },
  { vop1 + 32, "v_exp_f32", each_lane<power_of_two<float>> },
  { vop1 + 64, "v_log_f16", each_lane<in_half<logarithm<double>>> },
  { vop1 + 33, "v_log_f32", each_lane<logarithm<float>> },
  { vop1 + 73, "v_sin_f16", each_lane<in_half<sine<double>>> },
  { vop1 + 41, "v_sin_f32", each_lane<sine<float>> },
  { vop1 + 74, "v_cos_f16", each_lane<in_half<cosine<double>>> },
  { vop1 + 42, "v_cos_f32", each_lane<cosine<float>> },

  { vop1 + 10, "v_cvt_f16_f32", each_lane<convert<half, float>> },
  { vop1 + 58, "v_cvt_f16_i16", each_lane<convert<half, i16>> },
  { vop1 + 57, "v_cvt_f16_u16", each_lane<convert<half, u16>> },
  { vop1 + 11, "v_cvt_f32_f16", each_lane<convert<float, half>> },
  { vop1 + 15, "v_cvt_f32_f64", each_lane<convert<float, double>> },
  { vop1 + 5, "v_cvt_f32_i32", each_lane<convert<float, i32>> },
  { vop1 + 6, "v_cvt_f32_u32", each_lane<convert<float, u32>> },
  { vop1 + 16, "v_cvt_f64_f32", each_lane<convert<double, float>> },
  { vop1 + 4, "v_cvt_f64_i32", each_lane<convert<double, i32>> },
  { vop1 + 22, "v_cvt_f64_u32", each_lane<convert<double, u32>> },
  { vop1 + 60, "v_cvt_i16_f16", each_lane<to_integer<i16, half>> },
  { vop1 + 59, "v_cvt_u16_f16", each_lane<to_integer<u16, half>> },
  { vop1 + 8, "v_cvt_i32_f32", each_lane<to_integer<i32, float>> },
  { vop1 + 7, "v_cvt_u32_f32", each_lane<to_integer<u32, float>> },
  { vop1 + 3, "v_cvt_i32_f64", each_lane<to_integer<i32, double>> },
  { vop1 + 21, "v_cvt_u32_f64", each_lane<to_integer<u32, double>> },
};

} // namespace

void
add_floating_opcodes (opcode_table &table)
{
  table.add (family::valu, floating_rows);
}

} // namespace emulator::gcn::isa
