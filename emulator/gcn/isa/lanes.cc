/* Moving whole rows.  Each loop here is written to be vectorised.  */

#include "emulator/gcn/isa/lanes.h"

#include <array>
#include <cstring>

namespace emulator::gcn::isa
{
namespace
{

constexpr unsigned half_wave = wave_size / 2;

/* Tests of single bits go through this table, as not every host can shift the
   elements of a vector by different amounts.  */
constexpr std::array<u32, half_wave> lane_bits = [] {
  std::array<u32, half_wave> bits;
  for (unsigned lane = 0; lane < half_wave; lane++)
    bits[lane] = 1U << lane;
  return bits;
}();

/* Copies the lanes of half a row that are in MASK.  */
inline void
blend (u32 *__restrict to, const u32 *__restrict from, u32 mask)
{
  for (unsigned lane = 0; lane < half_wave; lane++)
    {
      u32 chosen = -u32 ((mask & lane_bits[lane]) != 0);
      to[lane] = (from[lane] & chosen) | (to[lane] & ~chosen);
    }
}

template <typename T>
inline const T *
broadcast (T value, T *buffer)
{
  for (unsigned lane = 0; lane < wave_size; lane++)
    buffer[lane] = value;
  return buffer;
}

} // namespace

const u32 *
fetch_row (const wave &w, const operand &o, u32 *__restrict buffer)
{
  if (!o.lanes)
    return broadcast (read<u32> (w, o), buffer);
  const u32 *row = w.file + o.at;
  u32 keep = o.keep, flip = o.flip;
  if (keep == ~0U && !flip)
    return row;
  for (unsigned lane = 0; lane < wave_size; lane++)
    buffer[lane] = (row[lane] & keep) ^ flip;
  return buffer;
}

const u64 *
fetch_row (const wave &w, const operand &o, u64 *__restrict buffer)
{
  if (!o.lanes)
    return broadcast (read<u64> (w, o), buffer);
  const u32 *low = w.file + o.at, *high = low + wave_size;
  u64 keep = o.keep, flip = o.flip;
  for (unsigned lane = 0; lane < wave_size; lane++)
    buffer[lane] = (join (low[lane], high[lane]) & keep) ^ flip;
  return buffer;
}

void
store_row (wave &w, unsigned at, const u32 *values)
{
  u64 exec = w.exec ();
  if (exec == ~u64 (0))
    std::memcpy (w.file + at, values, wave_size * sizeof *values);
  else
    {
      blend (w.file + at, values, exec);
      blend (w.file + at + half_wave, values + half_wave, exec >> half_wave);
    }
}

void
store_row (wave &w, unsigned at, const u64 *values)
{
  alignas (64) u32 low[wave_size], high[wave_size];
  for (unsigned lane = 0; lane < wave_size; lane++)
    {
      low[lane] = values[lane];
      high[lane] = values[lane] >> 32;
    }
  store_row (w, at, low);
  store_row (w, at + wave_size, high);
}

const u32 *
unpack_flags (u64 mask, u32 *__restrict buffer)
{
  u32 low = mask, high = mask >> half_wave;
  u32 *upper = buffer + half_wave;
  for (unsigned lane = 0; lane < half_wave; lane++)
    {
      buffer[lane] = (low & lane_bits[lane]) != 0;
      upper[lane] = (high & lane_bits[lane]) != 0;
    }
  return buffer;
}

u64
pack_flags (const u32 *flags)
{
  u32 low = 0, high = 0;
  const u32 *upper = flags + half_wave;
  for (unsigned lane = 0; lane < half_wave; lane++)
    {
      low |= -flags[lane] & lane_bits[lane];
      high |= -upper[lane] & lane_bits[lane];
    }
  return join (low, high);
}

} // namespace emulator::gcn::isa
