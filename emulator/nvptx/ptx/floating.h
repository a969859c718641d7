/* The modifiers of floating-point instructions.  */

#pragma once

#include "emulator/nvptx/ptx/decoder.h"

#include <cmath>

namespace emulator::nvptx
{

inline float
flush_subnormal (float a)
{
  return std::fpclassify (a) == FP_SUBNORMAL ? std::copysign (0.0F, a) : a;
}

/* The operand O, with a subnormal made zero if FLUSH is set and T is .f32.  */
reg float_source (decoder &, const operand &o, type t, bool flush);

/* Emits F for the whole statement, like decoder::compute, but with whichever
   of .rn, .rz, .rm, .rp, .ftz and .sat the statement has.  */
void compute_float (decoder &, const lane_function &f);

/* Likewise, for SOURCES that are ready.  */
void apply_float (decoder &, const lane_function &f,
                  std::span<const reg> sources, bool flush);

} // namespace emulator::nvptx
