/* Watches calls that the runtime makes through pointers, by standing in for
   dlsym.  For C and C++; include it in one file of the program.  */

#ifndef GOMP_TEST_SPY_H
#define GOMP_TEST_SPY_H

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

/* The plugin's queue calls so far: < for a copy to the host, > for one from it,
   | for a wait, and ? before any that was not on the same queue as the first.
 */
static char spy_trace[256];

/* The copies to an NVIDIA GPU so far.  */
static size_t spy_uploads;

/* The words that its streams were asked to write, and the last launch's size.
 */
static size_t spy_signals;
static unsigned spy_blocks, spy_lanes;

/* Set these to a range on each of two GPUs to count the bytes that HSA is asked
   to copy from the first to the second.  */
static struct
{
  uintptr_t from, to;
  size_t size, copied;
} spy_peers;

static inline void
spy_note (char event)
{
  size_t length = strlen (spy_trace);
  if (length + 1 < sizeof spy_trace)
    spy_trace[length] = event;
}

static void
spy_note_on (uintptr_t queue, char event)
{
  static uintptr_t first;
  if (!first)
    first = queue;
  if (!queue || queue != first)
    spy_note ('?');
  spy_note (event);
}

static void
spy_note_copy (uintptr_t to, uintptr_t from, size_t size)
{
  if (to - spy_peers.to < spy_peers.size
      && from - spy_peers.from < spy_peers.size)
    spy_peers.copied += size;
}

/* No watched function has more parameters, and all are words.  */
#define SPY(NAME, ACTION)                                                      \
  static void *spied_##NAME;                                                   \
  static long spy_##NAME (uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,  \
                          uintptr_t e, uintptr_t f, uintptr_t g, uintptr_t h,  \
                          uintptr_t i, uintptr_t j, uintptr_t k)               \
  {                                                                            \
    ACTION;                                                                    \
    return ((__typeof__ (&spy_##NAME))spied_##NAME) (a, b, c, d, e, f, g, h,   \
                                                     i, j, k);                 \
  }

SPY (GOMP_OFFLOAD_openacc_async_dev2host, spy_note_on (e, '<'))
SPY (GOMP_OFFLOAD_openacc_async_host2dev, spy_note_on (e, '>'))
SPY (GOMP_OFFLOAD_openacc_async_synchronize, spy_note_on (a, '|'))
SPY (hsa_amd_memory_async_copy, spy_note_copy (a, c, e))
SPY (cuMemcpyHtoD_v2, spy_uploads++)
SPY (cuMemcpyHtoDAsync_v2, spy_uploads++)
SPY (cuStreamWriteValue32_v2, spy_signals++)
SPY (cuLaunchKernel, (spy_blocks = b, spy_lanes = e))

/* Both plugins are opened, but only the first with devices is watched.  */
static int
spy_is_wanted (void *(*lookup) (void *, const char *), void *handle)
{
  void *count = lookup (handle, "GOMP_OFFLOAD_get_num_devices");
  return !count || ((int (*) (unsigned))count) (0) > 0;
}

void *
dlsym (void *handle, const char *name)
#ifdef __cplusplus
    noexcept
#endif
{
  __typeof__ (&dlsym) lookup
      = (__typeof__ (&dlsym))dlvsym (RTLD_NEXT, "dlsym", "GLIBC_2.34");
  void *found = lookup (handle, name);
#define SPY_ON(NAME)                                                           \
  if (found && !spied_##NAME && strcmp (name, #NAME) == 0                      \
      && spy_is_wanted (lookup, handle))                                       \
    {                                                                          \
      spied_##NAME = found;                                                    \
      return (void *)spy_##NAME;                                               \
    }
  SPY_ON (GOMP_OFFLOAD_openacc_async_dev2host)
  SPY_ON (GOMP_OFFLOAD_openacc_async_host2dev)
  SPY_ON (GOMP_OFFLOAD_openacc_async_synchronize)
  SPY_ON (hsa_amd_memory_async_copy)
  SPY_ON (cuMemcpyHtoD_v2)
  SPY_ON (cuMemcpyHtoDAsync_v2)
  SPY_ON (cuStreamWriteValue32_v2)
  SPY_ON (cuLaunchKernel)
  return found;
}

#endif
