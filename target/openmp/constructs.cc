#include "target/openmp/constructs.h"
#include "target/compat/host-runtime.h"
#include "target/device/fallback.h"
#include "target/device/runtime.h"
#include "target/errors.h"
#include "target/openmp/construct-jobs.h"
#include "target/openmp/deferral.h"
#include "target/openmp/map-rules.h"
#include "target/stock.h"
#include "target/tasks/fortran-code.h"
#include "target/tasks/host-tasks.h"
#include "target/tasks/scheduling.h"
#include "target/tasks/task-groups.h"
#include "target/tasks/team.h"
#include "target/tasks/teamless.h"

namespace gomp::target
{
namespace
{

void
pass_to_stock (int clause, const construct &what, unsigned flags, void **depend,
               void **args)
{
  const auto &[count, addresses, sizes, kinds] = what.maps;
  void *no_args[] = { nullptr };
  const trace::call_scope programs_own;
  teamless::await (depend);
  /* tasks/teamless.h says why libgomp must not make a team for it.  */
  if (in_charge () && !in_team ())
    flags &= ~flag_nowait;
  const stock_calls &calls = in_charge () ? callers_runtime () : stock ();
  std::vector<void *> storage;
  if (flags & flag_nowait)
    depend = task_groups::note_task (calls, depend, storage);
  else if (team::await_if_all_memory (calls, depend, true))
    depend = nullptr;
  if (what.kind == construct_kind::region && calls.omp_get_level () > 0)
    host_tasks::note_host_region ();
  if (what.kind == construct_kind::region)
    calls.GOMP_target_ext (clause, what.fn, count, addresses, sizes, kinds,
                           flags, depend, args ? args : no_args);
  else if (what.kind == construct_kind::update)
    calls.GOMP_target_update_ext (clause, count, addresses, sizes, kinds, flags,
                                  depend);
  else
    calls.GOMP_target_enter_exit_data (clause, count, addresses, sizes, kinds,
                                       flags, depend);
}

/* The device on which WHAT can run, or null.  Fills in its kernel and launch.
 */
device *
place (int clause, construct &what, void **args)
{
  device *dev = device_for_construct (clause, { what.fn, what.maps });
  /* After a fatal error the device is not used, and the host's data is stale.
   */
  if (this_thread_is_dying () && what.kind == construct_kind::region
      && clause != host_device_clause)
    fatal (reported_failure ());
  if (!dev || what.kind != construct_kind::region)
    return dev && dev->is_bypassed () ? nullptr : dev;

  what.launch = parse_launch_args (args, offload_target_type (dev->type));
  what.kernel = dev->kernel_for (what.fn);
  if (what.kernel)
    return dev;
  allow_fallback ("device cannot be used for offloading");
  return nullptr;
}

struct data_region
{
  data_region *outer;
  /* Null if it is on the host.  */
  device *dev = nullptr;
  std::vector<map_item> items{};
  team::group team_jobs{};
};

thread_local data_region *innermost;

} // namespace

void
perform (int clause, construct what, unsigned flags, void **depend, void **args)
{
  const bool is_region = what.kind == construct_kind::region;
  if (!in_charge ())
    return pass_to_stock (clause, what, flags, depend, args);

  device *dev = place (clause, what, args);
  if (!dev && is_region)
    {
      warn_of_fallback (clause);
      if (!depend)
        await_fortran_regions ();
    }
  if (!dev)
    {
      if (is_region || depend)
        pass_to_stock (host_device_clause, what, flags, depend, args);
      return;
    }

  if (!is_region && what.kind != construct_kind::update)
    await_fortran_regions ();
  what.nowait = flags & flag_nowait;
  std::pmr::monotonic_buffer_resource memory (std::pmr::new_delete_resource ());
  what.maps = expand_iterators (dev->env, what.maps, memory);
  what.maps = make_allocators (dev->env, what.maps, memory);
  if (depend || (flags & flag_nowait)
      || (is_region ? fortran::found () : stock ().omp_get_cancellation ()))
    {
      perform_task (*dev, what, depend, memory);
      /* GCC may have left no code after a region that has no end, and the
         program does not show whether it has.  So this must not return.  */
      if (is_region && what.nowait
          && dev->env.calls.never_returns (what.kernel))
        await_child_tasks ();
      return;
    }
  await_jobs_in_the_way (*dev, what.maps, what.kind);
  run_now (*dev, what);
}

void
perform_update (int clause, const map_list &maps, unsigned flags, void **depend)
{
  if (device *dev = flags || depend || !in_charge ()
                        ? nullptr
                        : running_device (clause == default_device_clause
                                              ? default_device ()
                                              : clause);
      dev && !stock ().omp_get_cancellation ())
    {
      result<bool> done = update_alone (dev->env, maps);
      dev->require (done);
      if (*done)
        return;
    }
  perform (clause, { construct_kind::update, maps }, flags, depend);
}

void
open_data_region (int clause, const map_list &maps)
{
  if (!in_charge ())
    return stock ().GOMP_target_data_ext (clause, maps.count, maps.addresses,
                                          maps.sizes, maps.kinds);
  auto region = std::make_unique<data_region> (
      innermost, device_for_construct (clause, { nullptr, maps }));
  if (region->dev && region->dev->is_bypassed ())
    region->dev = nullptr;
  await_fortran_regions ();
  if (region->dev)
    await_jobs_in_the_way (*region->dev, maps, construct_kind::enter_data);
  if (const observed_construct seen (region->dev, construct_kind::enter_data);
      region->dev)
    region->items = begin_data_region (*region->dev, maps);
  region->team_jobs = team::begin_group ();
  innermost = region.release ();
  teamless::begin_group ();
}

void
close_data_region ()
{
  /* The data regions of GCC 4.9 and 5 begin in libgomp.  */
  if (!in_charge () || !innermost)
    return stock ().GOMP_target_end_data ();
  const std::unique_ptr<data_region> region (innermost);
  innermost = region->outer;
  /* Stock has ended the constructs that were within it.  */
  teamless::end_group ();
  team::end_group (region->team_jobs);
  if (region->dev && device_for_routine (region->dev->number, host_uses{}))
    {
      const observed_construct seen (region->dev, construct_kind::exit_data);
      end_data_region (*region->dev, region->items);
    }
}

} // namespace gomp::target
