/* Linux knows of every way in which a page gets its protection: the loader's,
   mmap's and mprotect's.  The cheapest way to ask is a futex operation, which
   fails with EFAULT where an instruction would fault.  */

#include "base/host-pages.h"
#include "base/stack.h"

#include <cerrno>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace gomp
{

static bool
futex_faults (uintptr_t first, int operation, uintptr_t second, int argument)
{
  const int programs_errno = errno;
  const bool faults = syscall (SYS_futex, first & -sizeof (int), operation, 0,
                               0L, second & -sizeof (int), argument)
                          < 0
                      && errno == EFAULT;
  errno = programs_errno;
  return faults;
}

/* This compares the word with zero, and has nobody to requeue.  */
bool
is_readable (uintptr_t host)
{
  int unused = 0;
  return !futex_faults (host, FUTEX_CMP_REQUEUE_PRIVATE, as_address (&unused),
                        0);
}

/* This adds zero to the word, atomically.  */
static bool
is_writable (uintptr_t host)
{
  int unused = 0;
  return !futex_faults (as_address (&unused), FUTEX_WAKE_OP_PRIVATE, host,
                        FUTEX_OP (FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0x7ff));
}

range
readable_part (range host)
{
  const uintptr_t next_page = align_up (host.start + 1, smallest_page);
  return host.end <= next_page || is_readable (next_page)
             ? host
             : range{ host.start, next_page };
}

bool
is_read_only (range host)
{
  return !callers_frames ().contains (host) && !is_writable (host.start)
         && !is_writable (host.end - 1) && is_readable (host.start);
}

} // namespace gomp
