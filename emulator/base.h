/* What every part of the emulator uses: integers, messages, time, faults.  */

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace emulator
{

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

/* The processors that can be emulated, each with the value of its stepping.  */
enum class processor : u8
{
  gfx900 = 0,
  gfx906 = 6,
  gfx908 = 8,
  gfx90a = 10
};

constexpr u64 page_size = 4096;

/* Flat addresses from LDS_APERTURE on lead to the work-group's own memory.  */
constexpr u64 lds_aperture = u64 (1) << 48;
constexpr u64 scratch_aperture = u64 (2) << 48;
constexpr u64 aperture_size = u64 (1) << 32;
constexpr u32 lds_size = 65536;

/* Every byte of fresh memory.  Eight of them make no valid address.  */
constexpr int junk = 0xa5;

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

[[gnu::format (printf, 1, 2)]] std::string format (const char *pattern, ...);

/* Writes MESSAGE to the standard error stream, as one line.  */
void report (const std::string &message);

/* Reports MESSAGE and ends the process without running its exit handlers,
   which would call the emulator again.  */
[[noreturn]] void die (const std::string &message);

/* The monotonic clock.  */
u64 nanoseconds ();

/* The GPU's clock, at the rate that GCC's omp_get_wtime assumes.  */
constexpr u64 gpu_clock_khz = 27000;
u64 gpu_clock ();

/* Paces a loop that polls memory.  Each pause is a fraction of the time waited
   so far, so a short wait ends promptly and a long one costs little.  */
class backoff
{
public:
  void reset ();
  u64 next_nanoseconds ();
  void pause ();

private:
  u64 m_since = 0;
};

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

} // namespace emulator
