/* What both emulators use: integers, messages and time.  */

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

/* Every byte of fresh memory.  Eight of them make no valid address.  */
constexpr int junk = 0xa5;

[[gnu::format (printf, 1, 2)]] std::string format (const char *pattern, ...);

/* Writes MESSAGE to the standard error stream, as one line.  */
void report (const std::string &message);

/* Reports MESSAGE and ends the process without running its exit handlers,
   which would call the emulator again.  */
[[noreturn]] void die (const std::string &message);

/* Prepares the calling thread to be part of a GPU.  */
void become_device_thread (const char *name);

/* The monotonic clock.  */
u64 nanoseconds ();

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

} // namespace emulator
