/* A launch, and its blocks.  One thread runs them all, by giving turns to as
   many blocks as the GPU would hold at once, and in each to every warp.  */

#pragma once

#include "emulator/nvptx/ptx/address-space.h"

namespace emulator::nvptx
{

using extents = std::array<u32, 3>;

/* The coordinates of the element with this NUMBER in a box of SIZE.  */
extents position_in (const extents &size, u64 number);

struct grid_plan
{
  extents blocks, threads;
  u32 dynamic_shared_bytes;
  unsigned multiprocessors, blocks_per_multiprocessor;
  unsigned clock_khz;
  /* With zero, lanes, warps and blocks go in order, and turns are long.  */
  u64 seed;
  /* The bytes that each thread has for recursion.  */
  size_t stack_limit;
};

class grid
{
public:
  grid (linked_symbol &entry, const grid_plan &,
        std::span<const char> arguments, device_services &);

  /* Throws kernel_fault, whose message then also says where it happened.  */
  void run ();

  const function &kernel;
  const grid_plan plan;
  /* Launches are counted from one.  */
  static inline std::atomic<u64> launches;
  const u64 number = ++launches;
  device_services &device;
  address_space memory;

  /* What the kernel has printed.  */
  std::string output;
  /* Set by each store, to tell work from waiting.  */
  bool stored = false;

  /* A number below LIMIT that follows from the seed.  Without one, zero.  */
  u64 choose (u64 limit);

private:
  u64 m_random;
};

class block
{
public:
  static constexpr unsigned barrier_count = 16;

  block (grid &, u64 number, unsigned multiprocessor);

  /* Gives its warps turns for a while.  Tells whether one did more than spin.
   */
  bool run ();

  bool
  finished () const
  {
    return !m_live_warps;
  }

  grid &launch;
  const extents position;
  const unsigned multiprocessor;

  /* Each shared variable that has been used, by its place.  */
  std::vector<std::vector<char>> shared_memory;

  struct barrier
  {
    unsigned warps = 0;
    /* The threads that it waits for, or zero for all.  */
    unsigned count = 0;
    /* The threads that have come, and those whose predicate was true.  */
    unsigned threads = 0, votes = 0;
  };

  /* The barrier that is letting its warps go.  */
  barrier completed;

  /* Counts a warp at the barrier with this NUMBER.  */
  void arrive (unsigned number, unsigned count, unsigned threads,
               unsigned votes);

private:
  warp::outcome take_turn (warp &);
  void complete_if_full (unsigned number);
  std::string describe () const;
  [[noreturn]] void report_deadlock () const;

  std::deque<warp> m_warps;
  unsigned m_live_warps = 0;
  u64 m_arrivals = 0;
  barrier m_barriers[barrier_count];
};

} // namespace emulator::nvptx
