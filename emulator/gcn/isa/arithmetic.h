/* Operations that the scalar, vector and memory units have in common.  */

#pragma once

#include "emulator/gcn/isa/values.h"

namespace emulator::gcn::isa
{

// clang-format off
template <typename T> T copy (T a) { return a; }
template <typename T> T add (T a, T b) { return a + b; }
template <typename T> T subtract (T a, T b) { return a - b; }
template <typename T> T subtract_from (T a, T b) { return b - a; }
template <typename T> T multiply (T a, T b) { return a * b; }
template <typename T> T minimum (T a, T b) { return a < b ? a : b; }
template <typename T> T maximum (T a, T b) { return a > b ? a : b; }

template <typename T> T invert (T a) { return ~a; }
template <typename T> T bit_and (T a, T b) { return a & b; }
template <typename T> T bit_or (T a, T b) { return a | b; }
template <typename T> T bit_xor (T a, T b) { return a ^ b; }
template <typename T> T bit_xnor (T a, T b) { return ~(a ^ b); }

template <typename T> T shift_left (T a, u32 n) { return a << n % width<T>; }
template <typename T> T shift_right (T a, u32 n) { return a >> n % width<T>; }

/* The searches give -1 if there is no such bit.  */
template <typename T> u32 lowest_one (T a) { return a ? std::countr_zero (a) : -1; }
template <typename T> u32 leading_zeros (T a) { return a ? std::countl_zero (a) : -1; }
template <typename T> u32 count_ones (T a) { return std::popcount (a); }
// clang-format on

template <typename T>
u32
leading_signs (T a)
{
  return leading_zeros (std::make_unsigned_t<T> (a < 0 ? ~a : a));
}

template <typename T>
T
multiply_high (T a, T b)
{
  return (u64 (a) * u64 (b)) >> 32;
}

template <typename T>
T
reverse_bits (T a)
{
  T reversed = 0;
  for (unsigned n = 0; n < width<T>; n++)
    reversed = reversed << 1 | (a >> n & 1);
  return reversed;
}

/* A mask of COUNT ones, from bit OFFSET up.  */
template <typename T>
T
bit_field_mask (u32 count, u32 offset)
{
  return shift_left<T> (shift_left<T> (1, count) - 1, offset);
}

/* COUNT bits of A from OFFSET, extended as T demands.  */
template <typename T>
T
bit_field (T a, u32 offset, u32 count)
{
  a = shift_right (a, offset);
  if (count == 0 || count >= width<T>)
    return count ? a : 0;
  return T (a << (width<T> - count)) >> (width<T> - count);
}

inline flagged<u32>
add_with_carry (u32 a, u32 b, bool carry)
{
  u32 sum = a + b, total = sum + carry;
  return { total, bool ((sum < a) | (total < sum)) };
}

inline flagged<u32>
subtract_with_borrow (u32 a, u32 b, bool borrow)
{
  return { a - b - borrow, bool ((a < b) | (a - b < u32 (borrow))) };
}

inline flagged<u32>
add_carry_out (u32 a, u32 b)
{
  return { a + b, a + b < a };
}

inline flagged<u32>
subtract_borrow_out (u32 a, u32 b)
{
  return { a - b, a < b };
}

} // namespace emulator::gcn::isa
