#include "target/openacc/dropped-update.h"
#include "base/trace.h"
#include "target/errors.h"
#include "target/openacc/data.h"
#include "target/program-call.h"

#include <algorithm>

namespace gomp::target::openacc
{
namespace
{

bool
is_blank (const void *bytes, size_t size)
{
  return std::ranges::all_of (
      std::span (static_cast<const char *> (bytes), size), std::logical_not ());
}

/* An initializer or a constructor may have left device addresses in it.  */
bool
is_blank_on (device &gpu, const mapping &variable)
{
  std::vector<char> bytes (variable.host.size ());
  if (!gpu.env.calls.dev2host (gpu.env.ord, bytes.data (),
                               as_pointer (variable.device), bytes.size ()))
    gpu.fail (reported_failure ());
  return is_blank (bytes.data (), bytes.size ());
}

/* The declared variables to which the program itself has copied nothing.  */
std::vector<mapping>
untouched_variables (data_environment &env)
{
  std::lock_guard guard (env.lock);
  std::vector<mapping> found;
  for (const mapping &each : env.table.mappings ())
    if (each.kind == lifetime::declared && (!each.written || each.sent_unasked))
      found.push_back (each);
  return found;
}

void
send_first_values (device &gpu)
{
  for (const mapping &each : untouched_variables (gpu.env))
    if (void *host = as_pointer (each.host.start);
        each.sent_unasked
        || (!is_blank (host, each.host.size ()) && is_blank_on (gpu, each)))
      {
        update (host, each.host.size (), map_to, acc_async_sync);
        std::lock_guard guard (gpu.env.lock);
        if (mapping *sent = gpu.env.table.find (each.host))
          sent->sent_unasked = true;
      }
}

} // namespace

void
make_up_for_dropped_update (device &gpu)
{
  const bool in_time = !gpu.has_had_regions ();
  if (in_time)
    send_first_values (gpu);

  static constinit std::atomic<bool> warned[2];
  if (gpu.env.settings.warn && !warned[in_time].exchange (true))
    warn (format ("the 'update' at %s %s, as GCC has dropped its variables; it "
                  "does that to the global ones of a 'declare' directive\n"
                  "  name a section, or call acc_update_device or "
                  "acc_update_self",
                  trace::locate_call (program_call::caller ()).c_str (),
                  in_time ? "uploads each declared variable that has no value "
                            "on the device yet"
                          : "copies nothing")
              .c_str ());
}

} // namespace gomp::target::openacc
