#include "target/openmp/deferral.h"
#include "target/device/runtime.h"
#include "target/errors.h"
#include "target/map/forecast.h"
#include "target/openmp/construct-jobs.h"
#include "target/openmp/constructs.h"
#include "target/stock.h"
#include "target/tasks/capture.h"
#include "target/tasks/fortran-code.h"
#include "target/tasks/host-tasks.h"
#include "target/tasks/scheduling.h"
#include "target/tasks/target-tasks.h"
#include "target/tasks/task-groups.h"
#include "target/tasks/team.h"
#include "target/tasks/teamless.h"

namespace gomp::target
{

/* Defers WHAT without a job.  It becomes a region for the host, which runs it
   on the device and waits.  All its data is firstprivate to that region, so
   libgomp owns it, and frees it even if it drops the task.  */
static void
defer_without_job (device &dev, construct what, std::span<const map_item> items,
                   void **depend, std::pmr::memory_resource &memory)
{
  struct header
  {
    device &dev;
    construct what;
    const void *caller;
  };
  enum
  {
    at_header,
    at_sizes,
    at_kinds,
    at_items
  };
  auto run = [] (void *data) {
    void **const words = static_cast<void **> (data);
    auto &[dev, what, caller] = *static_cast<header *> (words[at_header]);
    const program_call call ("deferred work", caller);
    const map_list moved = { what.maps.count, words + at_items,
                             static_cast<size_t *> (words[at_sizes]),
                             static_cast<unsigned short *> (words[at_kinds]) };
    for (void *&address : std::span (moved.addresses, moved.count))
      address = relocated (address, what.maps, moved.addresses);
    what.maps = moved;
    without_exceptions ([&] { run_now (dev, what); });
  };

  std::vector<void *> addresses;
  std::vector<size_t> sizes;
  std::vector<unsigned short> kinds;
  auto add = [&] (const void *address, size_t size, unsigned log_alignment) {
    constexpr unsigned firstprivate = 0x0c, by_value = 0x0d;
    addresses.push_back (const_cast<void *> (address));
    sizes.push_back (size);
    kinds.push_back (log_alignment << 8 | (size ? firstprivate : by_value));
  };
  what.maps = capture (dev, what.maps, items, kept_for (what), depend, memory);
  const header first = { dev, what, program_call::caller () };
  add (&first, sizeof first, 3);
  add (what.maps.sizes, items.size () * sizeof (size_t), 3);
  add (what.maps.kinds, items.size () * sizeof (short), 1);
  for (size_t i = 0; i < items.size (); i++)
    {
      void *const address = what.maps.addresses[i];
      const bool copied = address
                          && as_address (address) != items[i].where.start
                          && items[i].what != role::private_pointer;
      add (address, copied ? items[i].where.size () : 0,
           items[i].log_alignment);
    }
  void *no_args[] = { nullptr };
  std::vector<void *> storage;
  void **const list = task_groups::note_task (stock (), depend, storage);
  host_tasks::note_host_region ();
  stock ().GOMP_target_ext (host_device_clause, run, addresses.size (),
                            addresses.data (), sizes.data (), kinds.data (),
                            flag_nowait, list, no_args);
}

void
await_fortran_regions ()
{
  if (fortran::found () && !in_team ())
    teamless::await (depend_on_all_memory ());
}

/* For a construct in a program with Fortran regions.  Only a region is deferred
   there by choice, and not in a team: a later region may have lost its
   dependence on this one, and there it cannot always make up for that.  */
static host_use
fortran_use (device &dev, construct_kind kind, std::span<const map_item> items,
             bool deferrable, void **depend)
{
  if (kind != construct_kind::region || in_team ())
    return host_use::until_end;
  if (deferrable && use_of_memory (dev, items, depend) == host_use::none)
    return host_use::none;
  /* What an earlier region is still sending does not count as present yet.  */
  await_fortran_regions ();
  return deferrable ? use_of_memory (dev, items, depend) : host_use::until_end;
}

/* Stands in for the dependences that gfortran may have dropped from a region.
   In a team, all memory takes in the program's own tasks, which may be waiting
   for this thread.  So a region that is no task waits only for those with which
   its copies would race.  */
static void **
assume_dependences (device &dev, std::span<const map_item> items, bool nowait,
                    std::pmr::memory_resource &memory)
{
  void **const all = depend_on_all_memory ();
  if (!in_team ()
      || ((nowait || target_tasks::any_recent ())
          && may_wait_for (ahead_of (all), true)))
    return all;
  void **const own = depend_on_data (dev, items, nowait, memory);
  return nowait || may_wait_for (ahead_of (own), true) ? own : nullptr;
}

/* Whether the caller may wait for DEPEND, and so keep its memory for a
   construct.  Only that can keep a descriptor in one of gfortran's frames.  */
static bool
may_hold_caller (device &dev, bool is_region, std::span<const map_item> items,
                 void **depend)
{
  return may_wait_for (
      ahead_of (depend),
      is_region
          || (fortran::found () && has_stack_descriptors (dev, items, depend)));
}

/* The chunks of a pipeline may be in each other's way, or not fit together.  */
static bool
is_hindered (device &dev, std::span<const map_item> items, construct_kind kind)
{
  return may_lack_room (dev.env, items, kind, team::has_tasks_behind_jobs ())
         || crosses_entered_data (dev.env, items, kind);
}

static void
make_way (device &dev, std::span<const map_item> items, construct_kind kind)
{
  if (is_hindered (dev, items, kind))
    await_earlier_jobs (
        may_lack_room (dev.env, items, kind, team::has_tasks_behind_jobs ()),
        [&] { return is_hindered (dev, items, kind); });
}

void
perform_task (device &dev, construct what, void **depend,
              std::pmr::memory_resource &memory)
{
  const bool nowait = what.nowait;
  const bool is_region = what.kind == construct_kind::region;
  item_list items (&memory);
  dev.require (classify (what.maps, as_address (what.maps.addresses), items));
  if (nowait)
    fortran::note_nowait (
        std::span (items).first (is_region ? items.size () : 0));
  const bool cancellable = !is_region || nowait || depend;
  const bool is_fortran = fortran::found ();
  const bool asks_to_wait = depend && !nowait;
  if (is_region && !depend && is_fortran)
    depend = assume_dependences (dev, items, nowait, memory);

  const bool deferrable = nowait && can_defer (dev, depend, is_region);
  host_use use = host_use::until_end;
  if (is_fortran)
    use = fortran_use (dev, what.kind, items, deferrable, depend);
  else if (deferrable)
    use = use_of_stack (dev, what, items);
  const bool at_once = use == host_use::until_end;

  const bool was_hindered = is_hindered (dev, items, what.kind);
  if (use != host_use::none || was_hindered)
    {
      const bool waits
          = !deferrable || may_hold_caller (dev, is_region, items, depend);
      /* The tasks that run during the wait may change firstprivate data.  */
      if ((depend || was_hindered)
          && std::ranges::count (items, role::private_copy, &map_item::what))
        {
          what.maps = capture (dev, what.maps, items, keeping::private_data,
                               depend, memory);
          items.clear ();
          dev.require (
              classify (what.maps, as_address (what.maps.addresses), items));
        }
      if (waits && !await_dependences (depend, asks_to_wait) && cancellable)
        return;
      if (was_hindered)
        make_way (dev, items, what.kind);
      if (waits && at_once)
        return run_now (dev, what);
    }
  if (may_be_dropped_unseen (depend, is_region))
    return defer_without_job (dev, what, items, depend, memory);
  defer (make_job (dev, what, items, depend,
                   use != host_use::none || was_hindered, at_once),
         depend);
}

void
await_jobs_in_the_way (device &dev, const map_list &maps, construct_kind kind)
{
  if (dev.env.pending_changes == 0 && !team::has_tasks_behind_jobs ())
    return;
  item_list items (std::pmr::new_delete_resource ());
  dev.require (classify (maps, as_address (maps.addresses), items));
  make_way (dev, items, kind);
}

} // namespace gomp::target
