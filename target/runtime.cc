#include "target/runtime.h"
#include "target/environment.h"
#include "target/handover.h"
#include "target/process.h"
#include "target/stock.h"
#include "target/tasks.h"
#include "target/transfer.h"

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace gomp::target
{
namespace
{

enum class owner
{
  undecided,
  us,
  /* No new claims; the last one's end lets the handover start.  */
  leaving,
  stock
};

/* Nothing here is ever destroyed, since exit handlers may still offload.  */
constinit std::atomic<owner> in_charge;
constinit std::atomic<size_t> claims;
constinit std::atomic<const std::vector<device *> *> found_devices;
constinit std::once_flag discovery;
thread_local unsigned host_calls;

void
pause ()
{
  std::this_thread::sleep_for (std::chrono::microseconds (200));
}

void
give_way_to_openacc ()
{
  if (host_calls && in_charge != owner::stock)
    fatal (failure ("OpenACC cannot start within a reverse-offload region; "
                    "call acc_init first, or use gomp-run --runtime=plugins"));

  for (owner seen = owner::us;
       !in_charge.compare_exchange_strong (seen, owner::leaving);
       seen = owner::us)
    if (seen == owner::stock)
      return;
    else
      pause ();

  while (claims)
    pause ();
  hand_over (devices ());
  in_charge = owner::stock;
}

constexpr gomp_offload_client client
    = { .start_task = start_task,
        .before_openacc = [] { without_exceptions (give_way_to_openacc); },
        .supply_block = supply_block,
        .reclaim_block = reclaim_block };

void
explain_unmet (const char *name, const plugin_calls &calls, unsigned mask)
{
  const char *debug = secure_getenv ("GOMP_DEBUG");
  if (debug && std::atoi (debug) > 0
      && !registry::images_for (calls.get_type ()).empty ())
    std::fprintf (
        stderr,
        "%s devices present but 'omp requires %s' cannot be fulfilled\n", name,
        requirement_names (mask).c_str ());
}

/* Gives false if libgomp must keep the devices.  */
result<bool>
find_devices (std::vector<device *> &all)
{
  if (environment::initial ().policy () == offload_policy::disabled)
    return true;

  const unsigned mask = registry::requirements () & ~GOMP_REQUIRES_TARGET_USED;
  auto decline = [] (const std::string &reason) {
    warn (("libgomp-target leaves the devices to libgomp: " + reason).c_str ());
    return false;
  };
  if (stock_is_newer ())
    return decline ("that is newer than GCC 14's");
  if ((mask & GOMP_REQUIRES_REVERSE_OFFLOAD) && !in_global_scope ())
    return decline ("reverse offload cannot reach a library that only dlopen "
                    "has loaded; use gomp-run");

  const auto &settings
      = *new plugin::settings (GOMP_TRY (plugin::read_settings ("target")));

  /* In libgomp's order, which decides the devices' numbers.  */
  for (const char *name : { "nvptx", "gcn" })
    {
      plugin_calls calls;
      const int count
          = open_plugin (name, calls) ? calls.get_num_devices (mask) : 0;
      if (count < 0)
        explain_unmet (name, calls, mask);
      if (count <= 0)
        continue;
      if (!calls.extension)
        return decline (plugin::format (
            "its own %s plugin is loaded in place of ours; use gomp-run",
            name));
      if (!calls.extension->attach (&client))
        return false;
      const plugin_calls &kept = *new plugin_calls (calls);
      for (int ord = 0; ord < count; ord++)
        all.push_back (new device (kept, ord, all.size (), settings));
    }
  return true;
}

void
stop_devices ()
{
  if (!in_forked_child () && !dying ())
    for (device *each : devices ())
      each->stop (false);
}

status
discover ()
{
  stock ();
  auto *all = new std::vector<device *>;
  result<bool> ours = find_devices (*all);
  if (!ours.ok () || !*ours)
    all->clear ();
  if (!all->empty ())
    {
      registry::show_to_stock (false);
      watch_for_fork ();
      std::atexit (stop_devices);
    }
  found_devices = all;
  in_charge = ours.ok () && !*ours ? owner::stock : owner::us;
  return ours;
}

bool
try_to_claim ()
{
  if (in_charge == owner::undecided)
    {
      status outcome;
      std::call_once (discovery, [&] { outcome = discover (); });
      if (!outcome.ok ())
        fatal (outcome);
    }

  for (; in_charge != owner::stock; pause ())
    {
      claims++;
      if (in_charge == owner::us || host_calls)
        return true;
      claims--;
    }
  return false;
}

} // namespace

claim::claim () : m_held (try_to_claim ()) {}

claim::~claim ()
{
  if (m_held)
    claims--;
}

host_call_scope::host_call_scope () { host_calls++; }

host_call_scope::~host_call_scope () { host_calls--; }

bool
stock_in_charge ()
{
  const owner now = in_charge;
  return now == owner::undecided || now == owner::stock;
}

std::span<device *const>
devices ()
{
  const std::vector<device *> *all = found_devices;
  return all ? std::span (*all) : std::span<device *const> ();
}

/* Under OMP_TARGET_OFFLOAD=mandatory libgomp starts with INT_MIN, and misses
   the copies that tasks have made when it replaces that.  */
int
default_device ()
{
  const int number = stock ().omp_get_default_device ();
  if (number != INT_MIN)
    return number;
  return devices ().empty () ? invalid_device : 0;
}

bool
is_host (int number)
{
  return number == initial_device || number == std::ssize (devices ());
}

void
allow_fallback (const char *reason)
{
  if (environment::initial ().policy () == offload_policy::mandatory)
    fatal (failure ("OMP_TARGET_OFFLOAD is set to MANDATORY, but %s", reason));
}

device *
device_for_routine (int number)
{
  /* After a fatal error the tables are in doubt.  Other threads stop here, and
     exit handlers find nothing to free.  */
  if (is_host (number) || this_thread_is_dying ())
    return nullptr;
  if (dying ())
    fatal (reported_failure ());

  if (number >= 0 && number < std::ssize (devices ()))
    {
      device *chosen = devices ()[number];
      if (chosen->prepare ())
        return chosen;
      allow_fallback ("device is finalized");
      return nullptr;
    }

  if (number < 0 && devices ().empty ())
    allow_fallback ("only the host device is available");
  if (number == invalid_device)
    fatal (failure ("omp_invalid_device encountered"));
  allow_fallback ("device not found");
  return nullptr;
}

device *
device_for_construct (int clause)
{
  if (clause == host_device_clause)
    return nullptr;
  return device_for_routine (clause == default_device_clause ? default_device ()
                                                             : clause);
}

} // namespace gomp::target
