/* Makes a vector instruction out of a function on the values of one lane.

   GCC does scalar work in lane 0 and vector work in all 64, so there are two
   paths.  One visits the active lanes.  The other computes every lane, in a
   loop that the compiler vectorises, and keeps the results of the active ones.
 */

#pragma once

#include "emulator/gcn/isa/values.h"

#include <utility>

namespace emulator::gcn::isa
{

/* These return the 64 values of an operand, in BUFFER if need be.  */
const u32 *fetch_row (const wave &, const operand &, u32 *buffer);
const u64 *fetch_row (const wave &, const operand &, u64 *buffer);

/* These write the active lanes of VALUES to the row or rows from AT.  */
void store_row (wave &, unsigned at, const u32 *values);
void store_row (wave &, unsigned at, const u64 *values);

/* Convert between a mask and 64 words that are 0 or 1.  */
const u32 *unpack_flags (u64 mask, u32 *buffer);
u64 pack_flags (const u32 *flags);

/* The arguments for parameter N, of type T, in all lanes.  */
template <typename T, size_t n> class argument_row
{
public:
  argument_row (const wave &w, const instruction &i)
  {
    if constexpr (std::is_same_v<T, bool>)
      m_values = unpack_flags (w.pair (i.flag_in), m_buffer);
    else if constexpr (std::is_same_v<T, variant>)
      m_values = fetch_row (w, { .flip = i.op->number }, m_buffer);
    else
      m_values = fetch_row (w, i.sources[n], m_buffer);
  }

  T
  operator[] (unsigned lane) const
  {
    return from_bits<T> (m_values[lane]);
  }

private:
  const bits_of<T> *m_values;
  alignas (64) bits_of<T> m_buffer[wave_size];
};

template <auto function> struct vector_form;

template <typename R, typename... A, R (*function) (A...)>
struct vector_form<function>
{
  using result = result_traits<R>;

  template <size_t... n>
  [[gnu::always_inline]] static void
  visit (wave &w, const instruction &i, u64 lanes, std::index_sequence<n...>)
  {
    u64 flags_in = w.pair (i.flag_in), flags_out = 0;
    for (unsigned lane : lanes_of{ lanes })
      {
        auto [value, flag] = result::split (
            function (argument<A, n> (w, i, lane, flags_in)...));
        if constexpr (result::has_value)
          write (w, i.destination + lane, wave_size, value);
        flags_out |= u64 (flag) << lane;
      }
    if constexpr (result::has_flag)
      w.set_pair (i.flag_out, flags_out);
  }

  template <typename... Rows>
  static void
  compute (wave &w, const instruction &i, const Rows &...rows)
  {
    alignas (64) bits_of<typename result::value> values[wave_size];
    alignas (64) u32 flags[wave_size];
#pragma GCC ivdep
    for (unsigned lane = 0; lane < wave_size; lane++)
      {
        auto [value, flag] = result::split (function (rows[lane]...));
        values[lane] = to_bits (value);
        flags[lane] = flag;
      }
    if constexpr (result::has_value)
      store_row (w, i.destination, values);
    if constexpr (result::has_flag)
      w.set_pair (i.flag_out, pack_flags (flags) & w.exec ());
  }

  template <size_t... n>
  [[gnu::noinline]] static void
  sweep (wave &w, const instruction &i, std::index_sequence<n...>)
  {
    compute (w, i, argument_row<A, n> (w, i)...);
  }

  [[gnu::noinline]] static void
  run_active (wave &w, const instruction &i)
  {
    visit (w, i, w.exec (), std::index_sequence_for<A...> ());
  }

  static void
  run_either (wave &w, const instruction &i)
  {
    if (w.exec () == 1)
      visit (w, i, 1, std::index_sequence_for<A...> ());
    else if (w.exec () < few_lanes)
      run_active (w, i);
    else
      sweep (w, i, std::index_sequence_for<A...> ());
  }

  static constexpr semantics
  described (handler *run)
  {
    return describe<R, A...> (run);
  }
};

/* For a FUNCTION that is common, cheap, and harmless on any input.  */
template <auto function>
constexpr semantics all_lanes
    = vector_form<function>::described (vector_form<function>::run_either);

/* For any other.  */
template <auto function>
constexpr semantics each_lane
    = vector_form<function>::described (vector_form<function>::run_active);

} // namespace emulator::gcn::isa
