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

/* Gives zero if the word cannot be read.  It may be in no object.  */
[[gnu::no_sanitize ("address", "thread")]] static size_t
word_at (uintptr_t host)
{
  return is_readable (host) ? *static_cast<size_t *> (as_pointer (host)) : 0;
}

/* malloc_usable_size trusts its argument, so this checks what glibc keeps in
   the two words before a block.  The second is the size, which includes them,
   and three flags.  A block with pages of its own fills them, after the padding
   that the first word gives; glibc 2.43 leaves room for a header at the end.
   Any other is marked as in use by the next.  */
range
heap_block_at (uintptr_t host)
{
  constexpr size_t header = 2 * sizeof (size_t), flags = 7, follows_used = 1,
                   has_own_pages = 2;
  const size_t word = host % header ? 0 : word_at (host - sizeof (size_t));
  const size_t size = word & ~flags;
  if (size <= header || size % header || size >> 47)
    return {};
  const range whole = range::of (host - header, size);
  /* A block may use the first word of the next one's header.  */
  const range usable = { host, whole.end + sizeof (size_t) };
  if (!(word & has_own_pages))
    return word_at (usable.end) & follows_used ? usable : range{};
  const size_t unused = align_up (whole.end, smallest_page) - whole.end;
  if (unused > header || (whole.start - word_at (whole.start)) % smallest_page)
    return {};
  return unused ? usable : range{ host, whole.end };
}

} // namespace gomp
