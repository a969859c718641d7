/* What code does with the number of teams or threads, and with its own number.

   For a static schedule GCC divides the iterations by the count, and gives each
   team or thread a stretch that starts at its number times the quotient.  The
   answers here only choose among mappings that are all legal.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_SCHEDULES_H
#define GOMP_PLUGIN_NVPTX_PTX_SCHEDULES_H

#include "plugin/nvptx/ptx/analysis/control-flow.h"
#include "plugin/nvptx/ptx/analysis/definitions.h"

namespace gomp::plugin::nvptx::ptx
{

/* Of the teams of a kernel, or of the threads of one parallel region.  */
struct schedule
{
  /* The registers with the number and with the count, in any width.  */
  std::vector<reg> numbers, counts;
  /* The results of dividing by the count.  */
  std::vector<reg> quotients, remainders;

  /* The program uses a number or the count for more than sharing out loops.  It
     may then have scratch memory for only so many.  */
  bool is_read = false;
  /* A private variable passes from one iteration to the next, as a generator
     of random numbers does.  */
  bool carries_state = false;
};

/* F must be in SSA form.  */
schedule team_schedule (function &f);
schedule thread_schedule (function &f, const parallel_region &);

} // namespace gomp::plugin::nvptx::ptx

#endif
