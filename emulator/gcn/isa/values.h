/* Semantics are written as plain functions, such as float (float, float).  This
   file relates their types to the words in registers.  */

#pragma once

#include "emulator/gcn/isa/instruction.h"

#include <bit>
#include <type_traits>

namespace emulator::gcn::isa
{

using half = _Float16;

/* Two kinds of parameter are not operands, and come after those that are.  A
   bool is the incoming flag: SCC, or the lane's bit of a mask.  A variant is
   the number of the opcode, for functions that serve a range of them.  */
enum class variant : u32
{
};

/* A result may be a value, a bool for the outgoing flag, or both.  */
template <typename T> struct flagged
{
  T value;
  bool flag;
};

template <typename R> struct result_traits
{
  using value = R;
  static constexpr bool has_value = !std::is_same_v<R, bool>;
  static constexpr bool has_flag = !has_value;

  static flagged<R>
  split (R r)
  {
    if constexpr (has_value)
      return { r, false };
    else
      return { r, r };
  }
};

template <typename T> struct result_traits<flagged<T>>
{
  using value = T;
  static constexpr bool has_value = true, has_flag = true;

  static flagged<T>
  split (flagged<T> r)
  {
    return r;
  }
};

template <typename T> constexpr unsigned width = 8 * sizeof (T);

template <typename T>
constexpr bool is_floating
    = std::is_floating_point_v<T> || std::is_same_v<T, half>;

/* The register, or pair of them, that holds a T.  */
template <typename T>
using bits_of = std::conditional_t<sizeof (T) == 8, u64, u32>;

template <typename T>
T
from_bits (bits_of<T> bits)
{
  if constexpr (std::is_same_v<T, half>)
    return std::bit_cast<half> (u16 (bits));
  else if constexpr (is_floating<T>)
    return std::bit_cast<T> (bits);
  else
    return T (bits);
}

/* A value of 16 bits clears the rest of its register.  */
template <typename T>
bits_of<T>
to_bits (T value)
{
  if constexpr (sizeof (T) == 2)
    return std::bit_cast<u16> (value);
  else if constexpr (is_floating<T>)
    return std::bit_cast<bits_of<T>> (value);
  else
    return value;
}

template <typename T>
constexpr value_type
type_of ()
{
  if (std::is_same_v<T, bool> || std::is_same_v<T, variant>)
    return {};
  return { width<T>, is_floating<T>        ? value_type::floating
                     : std::is_signed_v<T> ? value_type::signed_integer
                                           : value_type::unsigned_integer };
}

/* The semantics of RUN, a handler that applies a function from A to R.  */
template <typename R, typename... A>
constexpr semantics
describe (handler *run)
{
  using result = result_traits<R>;
  value_type all[4] = { type_of<A> ()... };
  semantics s
      = { run, type_of<typename result::value> (), { all[0], all[1], all[2] } };
  return s.with ((std::is_same_v<A, bool> || ...) ? s.reads_flag : 0)
      .with (result::has_flag ? s.writes_flag : 0);
}

template <typename T>
inline T
read (const wave &w, const operand &o, unsigned lane = 0)
{
  const u32 *word = w.file + o.at + (lane & o.lanes);
  bits_of<T> bits = word[0];
  if constexpr (sizeof (T) == 8)
    bits = join (word[0], word[o.next]);
  return from_bits<T> ((bits & o.keep) ^ o.flip);
}

/* Stores VALUE at the word AT, with any upper half NEXT words further on.  */
template <typename T>
inline void
write (wave &w, unsigned at, unsigned next, T value)
{
  bits_of<T> bits = to_bits (value);
  w.file[at] = bits;
  if constexpr (sizeof (T) == 8)
    w.file[at + next] = bits >> 32;
}

/* The argument for parameter N, of type T, in LANE.  FLAGS holds the incoming
   flag of each lane.  */
template <typename T, size_t n>
inline T
argument (const wave &w, const instruction &i, unsigned lane, u64 flags)
{
  if constexpr (std::is_same_v<T, bool>)
    return flags >> lane & 1;
  else if constexpr (std::is_same_v<T, variant>)
    return variant (i.op->number);
  else
    return read<T> (w, i.sources[n], lane);
}

template <typename T>
using halved = std::conditional_t<std::is_same_v<T, double>, half, T>;

template <auto function> struct half_form;

template <typename R, typename... A, R (*function) (A...)>
struct half_form<function>
{
  static halved<R>
  apply (halved<A>... arguments)
  {
    return halved<R> (function (arguments...));
  }
};

/* FUNCTION, with half precision in place of double.  */
template <auto function> constexpr auto in_half = half_form<function>::apply;

/* Below this, a mask has too few lanes to be worth treating as a whole.  */
constexpr u64 few_lanes = 1 << 8;

/* The lanes of a mask, for use in a range-based for.  */
struct lanes_of
{
  u64 mask;

  // clang-format off
  lanes_of begin () const { return *this; }
  lanes_of end () const { return { 0 }; }
  unsigned operator* () const { return std::countr_zero (mask); }
  void operator++ () { mask &= mask - 1; }
  bool operator== (const lanes_of &) const = default;
  // clang-format on
};

} // namespace emulator::gcn::isa
