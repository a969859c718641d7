/* "gomp-run --check"; docs/internals/check.md has the design.  */

#ifndef GOMP_TARGET_CHECK_CHECKER_H
#define GOMP_TARGET_CHECK_CHECKER_H

#include "base/range.h"

#include <atomic>
#include <functional>

namespace gomp::target
{

/* Adds the checker to the observers if it is wanted, and tells whether it is.
 */
bool start_checker ();

/* The checker follows asynchronous work by having its thread wait for it.  But
   the work may itself be waiting for that thread, so the wait has a limit.  The
   checker is then behind, and waits for nothing until all such work has ended.

   This polls HAS_ENDED for that long, and tells whether it became true.  If it
   did not, the work must be a job, or be counted in unattended_work.  */
bool attend (const std::function<bool ()> &has_ended);

inline constinit std::atomic<unsigned> unattended_work;

/* Whether there is a checker, and it is not behind.  */
bool checker_attends ();

/* The unused device memory to leave on each side of SIZE bytes of checked data.
 */
inline size_t
check_margin (size_t size)
{
  constexpr size_t least = 256, most = 64 << 10;
  return align_up (std::clamp (size, least, most), least);
}

} // namespace gomp::target

#endif
