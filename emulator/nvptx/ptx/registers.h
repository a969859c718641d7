/* The registers of one call, for all the lanes that made it.

   GCC's code mostly computes the same value in all 32 lanes.  A register is
   therefore either uniform, with one value that is computed once, or varying,
   with a value for each lane.  */

#pragma once

#include "emulator/nvptx/ptx/code.h"

#include <bit>

namespace emulator::nvptx
{

inline constexpr unsigned warp_size = 32;

using lane_mask = u32;
inline constexpr lane_mask all_lanes = UINT32_MAX;

/* The lanes of a mask, for a range-based loop.  */
struct lanes_of
{
  lane_mask rest;

  lanes_of
  begin () const
  {
    return *this;
  }
  lanes_of
  end () const
  {
    return { 0 };
  }
  unsigned
  operator* () const
  {
    return __builtin_ctz (rest);
  }
  void
  operator++ ()
  {
    rest &= rest - 1;
  }
  bool operator== (const lanes_of &) const = default;
};

/* A register that is being read.  */
struct lane_values
{
  const u64 *values;
  /* Zero if it is uniform.  */
  unsigned spread;

  u64
  operator[] (unsigned lane) const
  {
    return values[lane & spread];
  }
};

struct register_file
{
  u64 *scalars = nullptr;
  bool *varying = nullptr;
  std::array<u64, warp_size> *vectors = nullptr;

  lane_values
  read (reg r) const
  {
    return varying[r] ? lane_values{ vectors[r].data (), warp_size - 1 }
                      : lane_values{ &scalars[r], 0 };
  }

  void
  set_uniform (reg r, u64 value) const
  {
    scalars[r] = value;
    varying[r] = false;
  }

  /* Makes R varying, for some lanes to be written, or ALL that matter.  What
     read gave for it before stays valid.  */
  u64 *
  write (reg r, bool all) const
  {
    if (!varying[r] && !all)
      vectors[r].fill (scalars[r]);
    varying[r] = true;
    return vectors[r].data ();
  }

  /* Sets R in LANES, which may be ALL that matter.  */
  void
  assign (reg r, lane_values from, lane_mask lanes, bool all) const
  {
    if (all && !from.spread)
      return set_uniform (r, from[0]);
    u64 *to = write (r, all);
    for (unsigned lane : lanes_of{ lanes })
      to[lane] = from[lane];
  }
};

/* One call of a function.  */
struct frame
{
  const function *code;
  frame *caller;
  const instruction *call;
  unsigned depth;
  /* The lanes that have neither returned nor exited.  */
  lane_mask live;
  register_file registers;

  /* The registers have room for 2 to this power.  */
  unsigned size_class;
};

/* Gives a frame in which F is about to start.  */
frame *make_frame (const function &f);
void release_frame (frame *);

} // namespace emulator::nvptx
