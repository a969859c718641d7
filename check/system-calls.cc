/* A system call fails on a guarded page, where an instruction would fault.  So
   the calls for input and output first say what they will touch.  */

#undef _FORTIFY_SOURCE

#include "check/guards.h"
#include "check/next.h"

#include <cstdio>
#include <span>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

using namespace gomp;

extern "C" ssize_t __read_chk (int, void *, size_t, size_t);
extern "C" size_t __fread_chk (void *, size_t, size_t, size_t, FILE *);

/* Defines NAME, whose parameter "data" has BYTES.  */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TOUCHES(TYPE, NAME, PARAMETERS, ARGUMENTS, BYTES, IS_WRITE)            \
  TYPE NAME PARAMETERS                                                         \
  {                                                                            \
    check::note_access (range::of (uintptr_t (data), BYTES), IS_WRITE);        \
    return GOMP_NEXT (NAME) ARGUMENTS;                                         \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
TOUCHES (ssize_t, read, (int file, void *data, size_t size),
         (file, data, size), size, true)
TOUCHES (ssize_t, __read_chk, (int file, void *data, size_t size, size_t room),
         (file, data, size, room), size, true)
TOUCHES (ssize_t, pread, (int file, void *data, size_t size, off_t at),
         (file, data, size, at), size, true)
TOUCHES (ssize_t, pread64, (int file, void *data, size_t size, off64_t at),
         (file, data, size, at), size, true)
TOUCHES (ssize_t, recv, (int file, void *data, size_t size, int flags),
         (file, data, size, flags), size, true)
TOUCHES (size_t, fread, (void *data, size_t size, size_t count, FILE *file),
         (data, size, count, file), size * count, true)
TOUCHES (size_t, __fread_chk,
         (void *data, size_t room, size_t size, size_t count, FILE *file),
         (data, room, size, count, file), size * count, true)
TOUCHES (ssize_t, write, (int file, const void *data, size_t size),
         (file, data, size), size, false)
TOUCHES (ssize_t, pwrite, (int file, const void *data, size_t size, off_t at),
         (file, data, size, at), size, false)
TOUCHES (ssize_t, pwrite64,
         (int file, const void *data, size_t size, off64_t at),
         (file, data, size, at), size, false)
TOUCHES (ssize_t, send, (int file, const void *data, size_t size, int flags),
         (file, data, size, flags), size, false)
TOUCHES (size_t, fwrite,
         (const void *data, size_t size, size_t count, FILE *file),
         (data, size, count, file), size * count, false)
/* clang-format on */

static void
touch_each (const iovec *parts, int count, bool is_write)
{
  for (const iovec &part : std::span (parts, std::max (count, 0)))
    check::note_access (range::of (as_address (part.iov_base), part.iov_len),
                        is_write);
}

ssize_t
readv (int file, const iovec *parts, int count)
{
  touch_each (parts, count, true);
  return GOMP_NEXT (readv) (file, parts, count);
}

ssize_t
writev (int file, const iovec *parts, int count)
{
  touch_each (parts, count, false);
  return GOMP_NEXT (writev) (file, parts, count);
}
