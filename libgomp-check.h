/* The interfaces that "gomp-run --check" adds; docs/internals/check.md has the
   design.  libgomp-target finds both by name, and only when it is checking.  */

#ifndef LIBGOMP_CHECK_H
#define LIBGOMP_CHECK_H

#include <cstddef>
#include <cstdint>

namespace gomp::check
{

/* The host's half is libgomp-check, which is preloaded.  Any thread may call
   any of its functions.  */

struct heap_block
{
  uintptr_t start = 0, end = 0;
  /* No other block has had this.  Zero means that there is no block.  */
  uint64_t serial = 0;
};

/* Memory that the program should leave alone.  */
struct watch
{
  uintptr_t start, end;
  /* A bit for each byte, from the lowest up, which is set if to read that byte
     is a mistake.  Null if there is none.  */
  const unsigned char *unreadable;
  /* Otherwise a write is in order, and ends the watch on its page.  */
  bool forbids_writes;
  /* It ends at the program's next wait.  */
  bool until_wait;
  /* That wait may be one that we do not see.  */
  bool briefly;
  /* Called once, on the thread that has made the mistake.  */
  void (*caught) (const void *about, bool is_write);
  const void *about;
  /* That of the data, which bounds the size of its elements.  */
  size_t alignment = 1;
};

struct host_half
{
  /* The program's block that holds ADDRESS.  */
  heap_block (*block_at) (uintptr_t address);

  /* No memory is guarded while any thread is between these two.  The thread is
     about to return to CALLER.  */
  void (*pause) ();
  void (*resume) (const void *caller);

  /* These two are only for such a thread.  */
  void (*add_watch) (const watch &);
  void (*cancel_watches) (uintptr_t start, uintptr_t end);

  /* The program has waited.  */
  void (*end_waits) ();

  /* Prints TEXT, and makes the exit status tell of a mistake.  */
  void (*report) (const char *text);
};

inline constexpr char library_name[] = "libgomp-check.so.1";
inline constexpr char host_half_symbol[] = "GOMP_CHECK_host_half_1";

/* The device's half is plugin/nvptx/ptx/runtime/check.ptx, which has these
   layouts and numbers too.  */

/* A table is one of these with the count in LOW, and then that many, from the
   lowest up.  */
struct table_entry
{
  /* The data with its margins, and without.  */
  uint64_t low, high, start, end;
  /* From each byte of the data to its shadow, or zero.  A multiple of 8.  */
  uint64_t to_shadow;
};

enum finding : uint8_t
{
  /* Unwritten bytes were copied, as padding may be.  */
  copied = 0,
  /* These two are also bits of a shadow.  A store clears both.  */
  unwritten = 1,
  stale = 2,
  beyond = 3
};

/* New memory is full of this byte.  */
inline constexpr unsigned char filler = 0xa5;

inline constexpr unsigned finding_slots = 256, finding_shift = 60;

inline constexpr size_t window_size = 1 << 20;

struct device_half
{
  /* A word of device memory, for the address of the table.  */
  void *root;
  /* Pinned memory, which outlives a fault.  Each slot is zero, or an address
     with its finding at finding_shift.  */
  volatile uint64_t *findings;
  /* More pinned memory, through which the checker reads the data.  */
  unsigned char *window;
  /* Another whenever the device has been started again.  */
  uint64_t serial;
};

} // namespace gomp::check

/* All zero if the device's code is not checked.  */
extern "C" gomp::check::device_half GOMP_OFFLOAD_check_half (int ord);

/* A copy that has landed on return, and waits for no other work of the device.
   Every plugin has this.  */
extern "C" bool GOMP_OFFLOAD_check_copy (int ord, bool is_upload, void *dst,
                                         const void *src, size_t size);

#endif
