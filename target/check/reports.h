/* The mistakes that the checker finds, in words.  Any thread may call these. */

#ifndef GOMP_TARGET_CHECK_REPORTS_H
#define GOMP_TARGET_CHECK_REPORTS_H

#include "libgomp-check.h"

#include <string>

namespace gomp::target
{

/* libgomp-check, once the checker has started.  */
inline constinit const check::host_half *check_library = nullptr;

/* One item of one construct in the program's code.  Never freed.  */
struct origin
{
  /* Null for a variable that is declared for the device.  */
  const void *caller;
  bool is_openacc;
  /* Empty if it is not known.  */
  std::string name;
  /* NAME only leads to the data.  */
  bool is_pointee = false;
};

enum class mistake_kind
{
  unwritten,
  beyond_section,
  beyond_object,
  outlived,
  stale,
  dropped,
  unfetched,
  in_use
};

struct mistake
{
  mistake_kind kind;
  const origin *data;
  /* The construct that is at fault, or shows the fault.  */
  const void *caller;

  auto operator<=> (const mistake &) const = default;

  bool is_reported () const;

  /* Does nothing the second time for this kind and data.  DETAIL is a line, or
     empty.  */
  void report (const std::string &detail) const;

  /* A watch that reports this, with the place of the host's access.  */
  check::watch watch (uintptr_t start, uintptr_t end) const;
};

} // namespace gomp::target

#endif
