/* The entry points for devices, images and OpenMP regions.  */

#include "plugin/abi/entry.h"

#include "base/launch-args.h"
#include "base/libgomp-version.h"
#include "plugin/abi/client.h"
#include "plugin/device/signal-mask.h"
#include "plugin/launch/launch.h"

#include <climits>
#include <cstring>

using namespace gomp;
using namespace gomp::plugin;

/* Threads may race here.  One that waited for another could hold the dynamic
   loader's lock, which the other needs.  */
unsigned
gomp::libgomp_release ()
{
  static constinit std::atomic<unsigned> known;
  if (!known)
    known = identify_libgomp (reinterpret_cast<void *> (GOMP_PLUGIN_malloc));
  return known;
}

/* No libgomp accepts version zero, so that refuses one that we do not know.
   libgomp-target has said so already.  */
unsigned
GOMP_OFFLOAD_version ()
{
  const status supported
      = without_exceptions ([] { return check_libgomp (libgomp_release ()); });
  const bool accepted = client () ? supported.ok () : succeeded (supported);
  return accepted ? plugin_interface_of (libgomp_release ()) : 0;
}

/* Before GCC 15, libgomp would go on mapping and copying.  */
static result<bool>
can_meet (unsigned requirements, int count)
{
  if (requirements & ~(this_backend.requirements | GOMP_REQUIRES_HOST_MEMORY))
    return false;
  if (!(requirements & GOMP_REQUIRES_HOST_MEMORY))
    return true;
  if (libgomp_release () < 15
      || !GOMP_TRY (this_backend.can_access_host_memory (count)))
    return false;
  sharing_memory = true;
  return true;
}

int
GOMP_OFFLOAD_count_devices (unsigned requires_mask)
{
  if (requires_mask & GOMP_REQUIRES_REVERSE_OFFLOAD)
    may_call_host = true;
  int answer = 0;
  succeeded (without_exceptions ([&] () -> status {
    if (const int count = count_devices ())
      answer = GOMP_TRY (can_meet (requires_mask, count)) ? count : -1;
    return {};
  }));
  return answer;
}

int
GOMP_OFFLOAD_get_num_devices (unsigned requires_mask)
{
  return GOMP_OFFLOAD_count_devices (libgomp_release () < 17 ? requires_mask
                                                             : 0);
}

/* libgomp does not say whether it takes up the offer.  libgomp-target does.  */
unsigned
GOMP_OFFLOAD_get_dev_caps (int)
{
  bool can_share = false;
  succeeded (without_exceptions ([&] () -> status {
    can_share
        = GOMP_TRY (this_backend.can_access_host_memory (count_devices ()));
    return {};
  }));
  if (can_share && !client ())
    sharing_memory = true;
  return can_share ? unsigned{ GOMP_OFFLOAD_CAP_SHARED_MEM } : 0;
}

/* A device runs teams in turn, so it can have any number.  */
int
GOMP_OFFLOAD_supported_teams_dim (int, int dimension)
{
  return dimension == 0 ? INT_MAX : 1;
}

/* Low-latency memory belongs to one team.  */
int
GOMP_OFFLOAD_memspace_validate (uintptr_t memspace, unsigned access)
{
  constexpr unsigned omp_low_lat_mem_space = 4, omp_atv_all = 7;
  return memspace != omp_low_lat_mem_space || access != omp_atv_all;
}

const char *
GOMP_OFFLOAD_get_uid (int ord)
{
  const std::string id = value_on (ord, std::string (), [] (device &dev) {
    return dev.native->unique_id ();
  });
  return id.empty () ? nullptr : strdup (id.c_str ());
}

const char *
GOMP_OFFLOAD_get_name ()
{
  return this_backend.name;
}

int
GOMP_OFFLOAD_get_type ()
{
  return this_backend.type;
}

unsigned
GOMP_OFFLOAD_get_caps ()
{
  unsigned caps = GOMP_OFFLOAD_CAP_OPENMP_400 | GOMP_OFFLOAD_CAP_OPENACC_200;
  if (libgomp_release () >= 17)
    caps |= GOMP_OFFLOAD_CAP_UNIFIED_ADDRESS | GOMP_OFFLOAD_CAP_REVERSE_OFFLOAD;
  return caps;
}

bool
GOMP_OFFLOAD_init_device (int ord)
{
  return succeeded (without_exceptions ([ord] { return open_device (ord); }));
}

bool
GOMP_OFFLOAD_fini_device (int ord)
{
  return succeeded (without_exceptions ([ord] { return close_device (ord); }));
}

/* Images.  */

int
GOMP_OFFLOAD_load_image (int ord, unsigned version, const void *data,
                         addr_pair **table, uint64_t **rev_table,
                         uint64_t *host_indirect)
{
  if (version == GOMP_OFFLOAD_TASK_IMAGE)
    return load_task_image (table);
  return value_on (ord, -1, [&] (device &dev) {
    return dev.images.load (
        { version, data, table, rev_table, host_indirect, true });
  });
}

bool
GOMP_OFFLOAD_unload_image (int ord, unsigned, const void *data)
{
  return clean_up (
      ord, [data] (device &dev) { return dev.images.unload (data, true); });
}

/* OpenMP regions.  */

bool
GOMP_OFFLOAD_can_run (void *fn)
{
  if (is_task (fn))
    client ()->visit_task ();
  return true;
}

void
gomp::plugin::run_for_stock (int ord, void *fn, void *vars, void **args,
                             void *token)
{
  if (is_task (fn))
    return client ()->start_task (args, token);
  /* If libgomp's exit handler overtakes a region, libgomp maps nothing for it,
     and launches it with the host's addresses.  */
  if (exiting () && is_closed (ord))
    succeed_or_die ({ cause::driver_gone, "the device has been shut down" });
  succeed_or_die (with_device (ord, [&] (device &dev) {
    const launch_args asked = parse_launch_args (args, this_backend.type);
    return run_region (dev, nullptr, { fn, vars, asked.teams, asked.threads });
  }));
  if (token)
    GOMP_PLUGIN_target_task_completion (token);
}
