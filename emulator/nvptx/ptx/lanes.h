/* Makes an instruction out of a lambda that computes one lane's result.  The
   lambda's types tell the decoder those of the operands.  */

#pragma once

#include "emulator/nvptx/ptx/warp.h"

#include <cmath>
#include <type_traits>
#include <utility>

namespace emulator::nvptx
{

template <typename T>
inline constexpr type type_of{ std::is_same_v<T, bool>       ? 'p'
                               : std::is_floating_point_v<T> ? 'f'
                               : std::is_signed_v<T>         ? 's'
                                                             : 'u',
                               sizeof (T) };

template <typename T>
T
from_bits (u64 bits)
{
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float> (u32 (bits));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double> (bits);
  else
    return T (bits);
}

/* An integer is extended as its type says.  Single-precision arithmetic has
   only one NaN.  */
template <typename T>
u64
to_bits (T value)
{
  if constexpr (std::is_same_v<T, float>)
    return std::isnan (value) ? 0x7fffffff : std::bit_cast<u32> (value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<u64> (value);
  else
    return u64 (i64 (value));
}

struct lane_function
{
  handler run = nullptr;
  type result;
  std::array<type, 4> parameters = {};
  unsigned arity = 0;
};

template <auto Method, typename = decltype (Method)> struct each_lane;

template <auto Method, typename Lambda, typename Result, typename... Parameters>
struct each_lane<Method, Result (Lambda::*) (Parameters...) const>
{
  template <size_t... N>
  static void
  run_on (warp &w, const instruction &i, std::index_sequence<N...>)
  {
    const register_file &r = w.registers;
    auto compute = [] (auto... bits) {
      return to_bits ((Lambda{}.*Method) (from_bits<Parameters> (bits)...));
    };
    if (w.whole && !(r.varying[i.operands[N + 1]] || ...))
      return r.set_uniform (i.operands[0],
                            compute (r.scalars[i.operands[N + 1]]...));
    const lane_values sources[] = { r.read (i.operands[N + 1])... };
    u64 *results = w.write (i.operands[0]);
    for (unsigned lane : lanes_of{ w.active })
      results[lane] = compute (sources[N][lane]...);
  }

  static void
  run (warp &w, const instruction &i)
  {
    run_on (w, i, std::index_sequence_for<Parameters...>{});
  }

  static constexpr lane_function value{
    run, type_of<Result>, { type_of<Parameters>... }, sizeof...(Parameters)
  };
};

template <typename Lambda>
constexpr const lane_function &
lanes (Lambda)
{
  return each_lane<&Lambda::operator()>::value;
}

/* Thrown for a statement that may be right, but that is not emulated.  */
struct unknown_instruction
{
};

/* LAMBDA is a template.  Gives its instance for the one of TYPES that is
   WANTED.  */
template <typename... Types, typename Lambda>
const lane_function &
lanes_for (type wanted, Lambda)
{
  static constexpr std::pair<type, const lane_function *> instances[]
      = { { type_of<Types>,
            &each_lane<&Lambda::template operator()<Types>>::value }... };
  if (wanted.kind == 'b')
    wanted.kind = 'u';
  for (auto [known, instance] : instances)
    if (known == wanted)
      return *instance;
  throw unknown_instruction{};
}

/* For an operation that depends on the sign, that depends only on the size, and
   on floating-point numbers.  */

const lane_function &
on_integers (type t, auto lambda)
{
  return lanes_for<u16, u32, u64, i16, i32, i64> (t, lambda);
}

const lane_function &
on_bits (type t, auto lambda)
{
  return lanes_for<u16, u32, u64> ({ 'u', t.bytes }, lambda);
}

const lane_function &
on_floats (type t, auto lambda)
{
  return lanes_for<float, double> (t, lambda);
}

} // namespace emulator::nvptx
