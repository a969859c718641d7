/* What every part of the AMD GPU uses: its constants, clock and faults.  */

#pragma once

#include "emulator/settings.h"

namespace emulator::gcn
{

constexpr u64 page_size = 4096;

/* Flat addresses from LDS_APERTURE on lead to the work-group's own memory.  */
constexpr u64 lds_aperture = u64 (1) << 48;
constexpr u64 scratch_aperture = u64 (2) << 48;
constexpr u64 aperture_size = u64 (1) << 32;
constexpr u32 lds_size = 65536;

/* Bits HIGH down to LOW of WORD, as the manuals write them.  */
constexpr u32
field (u32 word, unsigned high, unsigned low)
{
  return (word >> low) & (~0U >> (31 - high + low));
}

/* The low WIDTH bits of WORD, as a signed number.  */
constexpr i32
sign_extend (u32 word, unsigned width)
{
  return i32 (word << (32 - width)) >> (32 - width);
}

constexpr u64
join (u32 low, u32 high)
{
  return u64 (high) << 32 | low;
}

/* The GPU's clock, at the rate that GCC's omp_get_wtime assumes.  */
constexpr u64 gpu_clock_khz = 27000;

inline u64
gpu_clock ()
{
  return nanoseconds () * (gpu_clock_khz / 1000) / 1000;
}

/* Thrown when a queue cannot go on.  */
struct fault
{
  enum cause
  {
    bad_address,
    bad_lds_address,
    illegal_instruction,
    trap,
    bad_packet,
    bad_dimensions,
    bad_group_size,
    bad_lds_size
  };

  cause why;
  std::string message;
  u64 address = 0; /* Of the data.  */
  u64 pc = 0;      /* Of the instruction, if a wave is at fault.  */
};

} // namespace emulator::gcn
