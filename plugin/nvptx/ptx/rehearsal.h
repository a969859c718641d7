/* Runs a parallel body on the host, on made-up data, to learn whether an
   iteration can tell where its thread's stretch began.

   It can if a private variable lives on from one iteration to the next, as the
   state of a random number generator does.  That cannot be read off the text,
   as GCC unrolls loops and makes counters and induction variables from each
   other.  So a stretch is run whole, and then an iteration at a time, and the
   stores and calls must be the same.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_REHEARSAL_H
#define GOMP_PLUGIN_NVPTX_PTX_REHEARSAL_H

#include "plugin/nvptx/ptx/syntax.h"

namespace gomp::plugin::nvptx::ptx
{

/* The statements of a body that find a thread's stretch.  */
struct loop_cut
{
  size_t first, last;
  /* The registers that they set.  */
  std::string_view length, extra, start, end;
};

/* True only if all stretches agreed, and they reached all of BODY that could
   make a difference.  The time is proportional to its length.  */
bool iterations_stand_alone (std::span<const statement> body,
                             const label_table &, const loop_cut &);

} // namespace gomp::plugin::nvptx::ptx

#endif
