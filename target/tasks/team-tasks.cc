#include "target/tasks/team-tasks.h"
#include "base/loaded-object.h"
#include "target/errors.h"
#include "target/tasks/dependences.h"
#include "target/tasks/job.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <unordered_map>

namespace gomp::target::team_tasks
{
namespace
{

/* Half of what libgomp allows a thread.  */
constexpr uint64_t most_pending = 32;

/* The dependences of the detached tasks, and of all tasks that have followed
   those.  They are forgotten whenever no event is left.  */
class held_back_tasks
{
public:
  void add (const dependences &, bool detached);
  bool precede (const dependences &);
  void fulfil ();

  std::atomic<size_t> events = 0;

private:
  bool conflicts (dependence) const;
  bool conflict (const dependences &) const;

  std::mutex m_lock;
  /* For each address, whether it is written.  */
  std::unordered_map<uintptr_t, bool> m_accesses;
};

bool
held_back_tasks::conflicts (dependence need) const
{
  if (!need.address)
    return !m_accesses.empty ();
  const auto found = m_accesses.find (need.address);
  return found == m_accesses.end () ? m_accesses.contains (0)
                                    : need.written || found->second;
}

bool
held_back_tasks::conflict (const dependences &needs) const
{
  return std::ranges::any_of (
      needs, [this] (dependence need) { return conflicts (need); });
}

void
held_back_tasks::add (const dependences &needs, bool detached)
{
  std::lock_guard guard (m_lock);
  events += detached;
  if (detached || conflict (needs))
    for (dependence need : needs)
      m_accesses[need.address] |= need.written;
}

bool
held_back_tasks::precede (const dependences &needs)
{
  std::lock_guard guard (m_lock);
  return conflict (needs);
}

/* Another compiler's tasks do not come through us.  */
void
held_back_tasks::fulfil ()
{
  std::lock_guard guard (m_lock);
  if (events > 0)
    events--;
  if (events == 0)
    m_accesses.clear ();
}

held_back_tasks &
held_back ()
{
  static auto &all = *new held_back_tasks;
  return all;
}

constinit std::atomic<bool> program_has_events;

/* Every barrier and task uses this, so it must be cheap to reach.  */
[[gnu::tls_model ("initial-exec")]] constinit thread_local struct
{
  /* The level of the outermost team in which it has host tasks, or zero.  */
  int level_of_host_tasks;
  bool has_detached_tasks, is_awaiting_marked;
  /* Counts of target tasks.  */
  uint64_t made, awaited;
} own{};

uintptr_t
mark (uint64_t number)
{
  return (uintptr_t{ 1 } << 62) + number;
}

void
note_task (void **depend, bool detached)
{
  if (detached || (depend && has_events ()))
    without_exceptions (
        [=] { held_back ().add (decode_dependences (depend), detached); });
}

} // namespace

void
inspect_object (const void *address)
{
  if (const auto object = loaded_object::holding (address);
      object && object->mentions ("omp_fulfill_event"))
    program_has_events = true;
}

void
note_host_task (const stock_calls &runtime, void **depend, bool detached)
{
  if (own.level_of_host_tasks != 1)
    if (const int level = runtime.omp_get_level ();
        level > 0
        && (!own.level_of_host_tasks || level < own.level_of_host_tasks))
      own.level_of_host_tasks = level;
  if (detached)
    program_has_events = own.has_detached_tasks = true;
  note_task (depend, detached);
}

void
note_target_task (void **depend)
{
  own.made++;
  note_task (depend, false);
}

std::vector<void *>
marked (void **depend)
{
  return with_write (depend, mark (own.made));
}

void
await_marked (uint64_t earlier)
{
  const bool outer = std::exchange (own.is_awaiting_marked, true);
  const uint64_t last = own.made;
  for (uint64_t each = earlier + 1;
       each <= last && count_jobs () > 0 && !has_events (); each++)
    {
      void *list[] = { as_pointer (1), nullptr, as_pointer (mark (each)) };
      stock ().GOMP_taskwait_depend (list);
    }
  own.is_awaiting_marked = outer;
}

bool
is_awaiting_marked ()
{
  return own.is_awaiting_marked;
}

void
note_fulfilled_event ()
{
  held_back ().fulfil ();
}

/* A runtime that cannot tell an explicit task runs none of our jobs.  */
void
note_wait (const stock_calls &runtime, bool is_barrier)
{
  own.awaited = own.made;
  if (own.level_of_host_tasks && runtime.omp_in_explicit_task
      && runtime.omp_get_level () <= own.level_of_host_tasks
      && (is_barrier || !runtime.omp_in_explicit_task ()))
    own.level_of_host_tasks = 0;
}

bool
has_events ()
{
  return own.has_detached_tasks && held_back ().events > 0;
}

bool
may_lead_to_event (void **depend)
{
  return depend && has_events ()
         && held_back ().precede (decode_dependences (depend));
}

/* A finished task counts until a thread of the team waits.  Beside the
   program's own tasks, the other threads are trusted to do that.  */
bool
has_room ()
{
  return !program_has_events || pending () < most_pending
         || (has_host_tasks () && stock ().omp_get_num_threads () > 1
             && count_jobs () < most_pending);
}

bool
has_host_tasks ()
{
  return own.level_of_host_tasks > 0;
}

uint64_t
made ()
{
  return own.made;
}

uint64_t
pending ()
{
  return own.made - own.awaited;
}

} // namespace gomp::target::team_tasks
