#include "target/tasks/host-tasks.h"
#include "base/threads.h"
#include "target/device/registry.h"
#include "target/errors.h"
#include "target/tasks/address-log.h"
#include "target/tasks/detached-tasks.h"
#include "target/tasks/target-tasks.h"

#include <atomic>
#include <map>

namespace gomp::target::host_tasks
{
namespace
{

constinit std::atomic<bool> program_has_events;
constinit std::atomic<size_t> unfulfilled_events;

/* A region on the host counts its levels from zero, and so does a second
   runtime.  A wait at a low level may then leave tasks, so none is forgotten.
 */
constinit std::atomic<bool> levels_can_mislead;

/* Every barrier and task uses this, so it must be cheap to reach.  */
[[gnu::tls_model ("initial-exec")]] constinit thread_local struct
{
  /* The level of the outermost team in which it has tasks, or zero, and the
     function of their runtime that told it.  */
  int level;
  int (*get_level) ();
  /* Tasks are siblings only if their parents have the same level, and are both
     explicit or both implicit.  */
  std::map<std::pair<int, bool>, task_history> *histories;
  /* This has those of its jobs too.  */
  address_log *addresses;
  /* Until the program has device code, only this is kept of dependences.  */
  bool has_unrecorded_tasks;
  bool has_detached_tasks;
} own{};

template <typename Record>
Record &
made_on_demand (Record *&record)
{
  static const thread_exit_hook at_end ([] (void *) {
    delete std::exchange (own.histories, nullptr);
    delete std::exchange (own.addresses, nullptr);
  });
  if (!record)
    {
      at_end.arm ();
      record = new Record;
    }
  return *record;
}

address_log &
addresses ()
{
  address_log &log = made_on_demand (own.addresses);
  if (own.has_unrecorded_tasks)
    log.note_gap ();
  return log;
}

task_history &
history ()
{
  const auto [place, is_new]
      = made_on_demand (own.histories)
            .try_emplace ({ stock ().omp_get_level (),
                            stock ().omp_in_explicit_task () });
  if (is_new && own.has_unrecorded_tasks)
    place->second.add (depend_on_all_memory (),
                       have_events () ? task_kind::detached : task_kind::host,
                       false);
  return place->second;
}

/* Whether such a wait of RUNTIME ends all the thread's tasks, whose outermost
   team has that LEVEL.  A runtime that cannot tell an explicit task runs none
   of our jobs.  */
bool
ends_all (const stock_calls &runtime, int level, bool is_barrier)
{
  return runtime.omp_in_explicit_task && runtime.omp_get_level () <= level
         && (is_barrier || !runtime.omp_in_explicit_task ());
}

/* Gives false outside a team, where the task runs at once.  */
bool
note_level (const stock_calls &runtime)
{
  const int level = runtime.omp_get_level ();
  if (level == 0)
    return false;
  if (own.level && own.get_level != runtime.omp_get_level)
    levels_can_mislead = true;
  own.level = own.level ? std::min (own.level, level) : level;
  own.get_level = runtime.omp_get_level;
  return true;
}

} // namespace

void
inspect_all_objects ()
{
  loaded_object::first ([] (const loaded_object &each) {
    inspect_object (each);
    return program_has_events.load ();
  });
}

void
inspect_object (const loaded_object &object)
{
  constexpr std::string_view name = "omp_fulfill_event";
  if (object.mentions (name) && !object.find (name))
    program_has_events = true;
}

events::flag
note_task (const stock_calls &runtime, void **depend, task_kind kind)
{
  events::flag is_fulfilled;
  if (note_level (runtime) && !is_empty (depend))
    {
      if (registry::generation () == 0)
        own.has_unrecorded_tasks = true;
      else
        without_exceptions ([&] {
          if (kind == task_kind::detached)
            is_fulfilled = std::make_shared<std::atomic<bool>> ();
          history ().add (depend, kind, have_events (), is_fulfilled);
          addresses ().add (depend);
        });
    }
  if (kind == task_kind::detached)
    {
      program_has_events = own.has_detached_tasks = true;
      unfulfilled_events++;
    }
  return is_fulfilled;
}

void
note_awaited (void **depend)
{
  if (own.histories)
    without_exceptions (
        [=] { history ().add (depend, task_kind::wait, have_events ()); });
}

bool
any_on_all_memory ()
{
  return own.addresses && own.addresses->has_all_memory ();
}

void
note_job (void **depend)
{
  if (!is_empty (depend))
    addresses ().add (depend);
}

/* libgomp skips a wait until it has seen a dependence that is not on all
   memory.  A long list that cannot be forgotten is used only once.  */
void
await_all_memory ()
{
  constexpr size_t long_list = 256;
  address_log &log = addresses ();
  std::vector<void *> list = log.as_writes ();
  if (list.empty ())
    target_tasks::await_all_memory ();
  else
    {
      if (log.has_all_memory ())
        target_tasks::make_empty (
            with_write (nullptr, as_address (&log)).data ());
      stock ().GOMP_taskwait_depend (list.data ());
    }
  if (!levels_can_mislead && !stock ().omp_get_cancellation ()
      && ends_all (stock (), 1, false))
    log.clear ();
  else if (list.size () > long_list)
    log.note_gap ();
}

void
note_full_wait (const stock_calls &runtime, bool is_barrier)
{
  if (own.addresses && !levels_can_mislead
      && runtime.GOMP_task == stock ().GOMP_task
      && ends_all (runtime, 1, is_barrier))
    own.addresses->clear ();
  if (!own.level || own.get_level != runtime.omp_get_level
      || !ends_all (runtime, own.level, is_barrier))
    return;
  own.level = 0;
  if (levels_can_mislead)
    return;
  own.has_unrecorded_tasks = false;
  if (own.histories)
    own.histories->clear ();
}

void
note_host_region ()
{
  levels_can_mislead = true;
}

/* Another compiler's tasks do not come through us.  */
void
note_fulfilled_event ()
{
  for (size_t seen = unfulfilled_events;
       seen > 0 && !unfulfilled_events.compare_exchange_weak (seen, seen - 1);)
    continue;
}

bool
exist ()
{
  return own.level > 0 || have_events ();
}

bool
have_events ()
{
  return own.has_detached_tasks && unfulfilled_events > 0;
}

bool
may_lose_event ()
{
  return have_events () && any_detached_task_waits ();
}

bool
may_ever_have_events ()
{
  return program_has_events;
}

obstacle
ahead_of (void **depend)
{
  if (is_empty (depend) || !(own.histories || own.has_unrecorded_tasks))
    return obstacle::none;
  return history ().ahead_of (depend, have_events ());
}

} // namespace gomp::target::host_tasks
