#include "target/device/runtime.h"
#include "base/libgomp-version.h"
#include "base/misspellings.h"
#include "target/compat/host-runtime.h"
#include "target/compat/late-exit.h"
#include "target/compat/later-libgomp.h"
#include "target/device/environment.h"
#include "target/device/fallback.h"
#include "target/diagnosis.h"
#include "target/errors.h"
#include "target/openacc/devices.h"
#include "target/stock.h"
#include "target/tasks/target-tasks.h"

#include <climits>
#include <cstdio>
#include <cstdlib>

namespace gomp::target
{
namespace
{

enum class owner
{
  undecided,
  us,
  stock
};

/* Nothing here is ever destroyed, since exit handlers may still offload.  */
constinit std::atomic<owner> decided;
constinit std::atomic<const std::vector<device *> *> found_devices;
constinit std::once_flag discovery;
constinit std::atomic<bool> invalid_device_chosen;

/* A library that dlopen has loaded apart from us calls libgomp directly.  */
void
warn_of_two_tables ()
{
  static constinit std::atomic<bool> warned;
  if (decided == owner::us && !warned.exchange (true))
    warn ("some OpenACC code bypasses libgomp-target, and will not find the "
          "data that other code has mapped; use gomp-run");
}

constexpr gomp_offload_client client
    = { .start_task = target_tasks::start,
        .before_stock_openacc = warn_of_two_tables,
        .openacc_device = openacc::current_ordinal,
        .raise_event = openacc::profile::raise_for_plugin,
        .describe_launch = describe_launch,
        .visit_task = target_tasks::visit,
        .has_jobs = [] { return count_jobs () > 0; } };

void
explain_unmet (const char *name, const plugin_calls &calls, unsigned mask)
{
  if (debugging () && !registry::images_for (calls.get_type ()).empty ())
    std::fprintf (
        stderr,
        "%s devices present but 'omp requires %s' cannot be fulfilled\n", name,
        requirement_names (mask).c_str ());
}

/* Fails if the program is from a later GCC than we know.  */
status
check_program ()
{
  for (const vendor &who : vendors)
    for (const image_record &image : registry::images_for (who.type))
      GOMP_CHECK (check_table_version (image.version));
  return check_needed_versions ();
}

/* Gives false if libgomp must keep the devices.  */
result<bool>
find_devices (std::vector<device *> &all)
{
  /* The program then has no device code, or it would have ended.  */
  if (stock ().gcc < oldest_gcc)
    return false;
  if (environment::initial ().policy () == offload_policy::disabled)
    return true;

  const unsigned mask = registry::requirements () & ~GOMP_REQUIRES_TARGET_USED;
  auto decline = [] (const std::string &reason) {
    warn (("libgomp-target leaves the devices to libgomp: " + reason).c_str ());
    return false;
  };
  if (stock ().gcc > newest_gcc)
    {
      const std::string later
          = format ("this libgomp is newer than " PACKAGE_STRING " knows, so ");
      if (status known = check_program ();
          give_libgomp_its_plugins () || !known.ok ())
        {
          warn ((later + "the devices are left to it"
                 + (known.ok () ? "" : format (" (%s)", known.message ()))
                 + "; update " PACKAGE_NAME " for speed")
                    .c_str ());
          return false;
        }
      warn ((later + "'nowait' constructs run at once").c_str ());
    }
  if ((mask & GOMP_REQUIRES_REVERSE_OFFLOAD) && !in_global_scope ())
    return decline ("reverse offload cannot reach a library that only dlopen "
                    "has loaded; use gomp-run");

  const auto &settings
      = *new gomp::settings (GOMP_TRY (read_settings ("target")));

  if (settings.warn)
    for (const std::string &sentence : misspelt_settings ())
      warn (sentence.c_str ());

  /* In libgomp's order, which decides the devices' numbers.  */
  for (const char *name : { "nvptx", "gcn" })
    {
      plugin_calls calls{};
      if (!open_plugin (name, calls))
        continue;
      int count = 0;
      const bool late
          = start_driver ([&] { count = calls.count_devices (mask); });
      if (count < 0)
        explain_unmet (name, calls, mask);
      if (count <= 0)
        continue;
      if (!calls.is_ours)
        return decline (format (
            "its own %s plugin is loaded in place of ours; use gomp-run",
            name));
      if (!calls.attach (&client))
        return false;
      const bool shares_memory
          = (mask & GOMP_REQUIRES_HOST_MEMORY)
            || (stock ().gcc >= 17
                && environment::initial ().prefers_self_maps ()
                && calls.count_devices (mask | GOMP_REQUIRES_SELF_MAPS) > 0);
      const plugin_calls &kept = *new plugin_calls (calls);
      for (int ord = 0; ord < count; ord++)
        {
          all.push_back (new device (kept, ord, all.size (), settings));
          all.back ()->outlives_handlers = late;
          all.back ()->env.gcc = stock ().gcc;
          all.back ()->env.shares_memory = shares_memory;
          all.back ()->env.may_keep_in_place
              = settings.target_in_place && calls.is_apu (ord)
                && !(mask & GOMP_REQUIRES_REVERSE_OFFLOAD);
        }
    }
  return true;
}

/* Stops the devices whose drivers are about to shut down.  A device that has
   destructors always stops early, since its objects were constructed after the
   host's.  */
void
stop_devices (bool late)
{
  if (!in_forked_child () && !dying ())
    for (device *each : devices ())
      if (each->outlives_handlers == late || each->has_destructors ())
        each->stop ();
}

/* The drivers were loaded after us, and so are finalized after us.  */
[[gnu::destructor]] void
on_finalize ()
{
  stop_devices (true);
}

status
discover ()
{
  stock ();
  auto *all = new std::vector<device *>;
  result<bool> ours = find_devices (*all);
  if (!ours.ok () || !*ours)
    all->clear ();
  found_devices = all;
  if (!all->empty ())
    {
      watch_for_fork ();
      std::atexit ([] { stop_devices (false); });
      if (stock ().gcc <= newest_gcc)
        target_tasks::register_image ();
    }
  if (ours.ok () && !*ours)
    registry::show_to_stock ();
  decided = ours.ok () && !*ours ? owner::stock : owner::us;
  return ours;
}

} // namespace

bool
in_charge ()
{
  if (decided == owner::undecided)
    {
      status outcome;
      std::call_once (discovery, [&] { outcome = discover (); });
      if (!outcome.ok ())
        fatal (outcome);
    }
  return decided == owner::us;
}

bool
has_declined ()
{
  return decided == owner::stock;
}

bool
stock_in_charge ()
{
  return decided != owner::us;
}

std::span<device *const>
devices ()
{
  const std::vector<device *> *all = found_devices;
  return all ? std::span (*all) : std::span<device *const> ();
}

bool
stock_defers_regions ()
{
  return std::ranges::any_of (devices (), [] (const device *each) {
    return each->env.stock_defers_regions;
  });
}

/* Under OMP_TARGET_OFFLOAD=mandatory libgomp starts with INT_MIN, and misses
   the copies that tasks have made when it replaces that.  If it has no devices
   of its own, it replaces that by the invalid device.  */
int
default_device ()
{
  const int number = callers_runtime ().omp_get_default_device ();
  if (number != INT_MIN && (number != invalid_device || invalid_device_chosen))
    return number;
  return devices ().empty () ? invalid_device : 0;
}

void
note_default_device (int64_t number)
{
  if (number == invalid_device)
    invalid_device_chosen = true;
}

int
named_device (int number)
{
  return number == any_default_device && stock ().gcc >= 15 ? default_device ()
                                                            : number;
}

bool
is_host (int number)
{
  number = named_device (number);
  return number == initial_device || number == std::ssize (devices ());
}

void
allow_fallback (const char *reason)
{
  if (environment::initial ().policy () == offload_policy::mandatory)
    fatal (failure ("OMP_TARGET_OFFLOAD is set to MANDATORY, but %s%s", reason,
                    exiting () ? "" : why_not_offloaded ().c_str ()));
}

device *
device_for_routine (int number, const std::optional<host_uses> &uses)
{
  /* After a fatal error the tables are in doubt.  Other threads stop here, and
     exit handlers find nothing to free.  */
  if (is_host (number) || this_thread_is_dying ())
    return nullptr;
  if (dying ())
    fatal (reported_failure ());

  number = named_device (number);
  if (number >= 0 && number < std::ssize (devices ()))
    {
      device *chosen = devices ()[number];
      if (chosen->prepare (model::openmp, uses))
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
running_device (int number)
{
  const std::span<device *const> all = devices ();
  return size_t (number) < all.size () && all[number]->serves_openmp ()
                 && !dying () && !in_forked_child ()
             ? all[number]
             : nullptr;
}

device *
device_for_construct (int clause, const host_uses &uses)
{
  if (clause == host_device_clause)
    return nullptr;
  return device_for_routine (
      clause == default_device_clause ? default_device () : clause, uses);
}

} // namespace gomp::target
