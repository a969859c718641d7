/* gomp-run's own failures.  */

#ifndef GOMP_TOOLS_FAILURE_H
#define GOMP_TOOLS_FAILURE_H

#include <cstdio>
#include <cstdlib>
#include <string>

namespace gomp_run
{

/* Their exit statuses, as env and timeout have them.  */
inline constexpr int misuse = 125, cannot_run = 126, not_found = 127;

inline void
warn (const std::string &message)
{
  std::fprintf (stderr, "gomp-run: %s\n", message.c_str ());
}

[[noreturn]] inline void
fail (const std::string &message, int status = misuse)
{
  warn (message);
  std::exit (status);
}

} // namespace gomp_run

#endif
