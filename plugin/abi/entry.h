/* What the exported functions share: finding and binding the device, and
   turning a status, or an exception, into the result that libgomp expects.  */

#ifndef GOMP_PLUGIN_ABI_ENTRY_H
#define GOMP_PLUGIN_ABI_ENTRY_H

#include "base/process.h"
#include "base/trace.h"
#include "plugin/device/device.h"
#include "plugin/device/fp-environment.h"
#include "plugin/device/report.h"

#include <exception>

namespace gomp::plugin
{

/* Calls BODY, which gives a status, with no floating-point traps.  Only the
   standard library throws.  */
template <typename Body>
status
without_exceptions (Body &&body)
{
  const fp_traps_off untrapped;
  try
    {
      return body ();
    }
  catch (const std::exception &error)
    {
      return failure ("the %s plugin failed on the host: %s", this_backend.name,
                      error.what ());
    }
}

/* A device that BODY binds itself, if it comes to need the driver.  */
struct unbound
{
  int ord;
};

template <typename Body>
status
with_device (unbound where, Body &&body)
{
  return without_exceptions ([&] () -> status {
    const trace::call_scope traced ({ "plugin" });
    device &dev = *GOMP_TRY (find_device (where.ord));
    const status outcome = body (dev);
    return outcome.ok () ? outcome : dev.explain (outcome);
  });
}

/* Calls BODY with device ORD, bound to this thread.  */
template <typename Body>
status
with_device (int ord, Body &&body)
{
  return with_device (unbound{ ord }, [&] (device &dev) -> status {
    GOMP_CHECK (dev.bind ());
    return body (dev);
  });
}

template <typename Body>
status
with_device (goacc_asyncqueue *queue, Body &&body)
{
  return with_device (queue->owner.ord, body);
}

/* Likewise, but reports a failure and gives false.  This is for entry points
   that libgomp may call with a lock held, and which so must not exit.  */
bool
try_on (auto where, auto &&body)
{
  return succeeded (with_device (where, body));
}

/* Likewise for a BODY that gives a result.  A failure gives OTHERWISE.  */
template <typename T>
T
value_on (auto where, T otherwise, auto &&body)
{
  try_on (where, [&] (device &dev) -> status {
    otherwise = GOMP_TRY (body (dev));
    return {};
  });
  return otherwise;
}

/* For entry points that only clean up, which is pointless in a forked child,
   after a fatal error, or once the driver has gone.  */
template <typename Where, typename Body>
bool
clean_up (Where where, Body &&body)
{
  if (in_forked_child () || dying ())
    return true;
  status outcome = with_device (where, body);
  return outcome.is (cause::driver_gone) || succeeded (outcome);
}

/* GOMP_OFFLOAD_alloc, which may be QUIET_IF_RESET.  */
void *allocate_block (int ord, size_t size, bool quiet_if_reset);

/* As in gomp_offload_extension.  */
void *allocate_private (int ord, size_t size, goacc_asyncqueue *);
bool free_private (int ord, void *block, goacc_asyncqueue *);

/* Calls RELEASE, which may wait for the whole device, now or else once no
   kernel can be waiting for the host.  */
status
release_when_safe (device &,
                   const std::function<status (native_device &)> &release);

/* Whether the program treats the host's memory as the devices' own.  */
inline constinit std::atomic<bool> sharing_memory;

/* libgomp's launches: of an OpenMP region, which is a task if it has a TOKEN,
   and of an OpenACC kernel, which is asynchronous if it has a queue.  */
void run_for_stock (int ord, void *fn, void *vars, void **args, void *token);
void launch_for_stock (goacc_asyncqueue *, void (*fn) (void *), void **vars,
                       unsigned *dims);

/* The ordinal of the calling thread's OpenACC device, or -1.  */
int openacc_device ();

} // namespace gomp::plugin

#endif
