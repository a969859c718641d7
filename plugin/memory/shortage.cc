/* What an allocation does when the device has little memory left.  */

#include "base/backoff.h"
#include "base/units.h"
#include "plugin/abi/client.h"
#include "plugin/memory/memory.h"

namespace gomp::plugin
{

/* Lives while its thread waits for the progress engine's jobs to free memory.
   If the thread is running a job itself, that job counts as stalled.  */
class device_memory::stall
{
public:
  explicit stall (device_memory &owner) : m_owner (owner)
  {
    m_owner.m_stalled_jobs += progress_engine::in_step ();
    progress_engine::expect_delay ();
  }
  stall (const stall &) = delete;
  ~stall () { m_owner.m_stalled_jobs -= progress_engine::in_step (); }

  /* How many of ALL jobs are not waiting for memory.  */
  size_t
  other_jobs (size_t all) const
  {
    return all - std::min<size_t> (all, m_owner.m_stalled_jobs);
  }

private:
  device_memory &m_owner;
};

/* libgomp allocates data under the lock that a kernel's call to the host needs.
   libgomp-target holds none.  */
bool
device_memory::may_wait (purpose use) const
{
  return !in_host_call ()
         && (use == purpose::scratch || client () || !m_host_callers.any ());
}

/* Whether SIZE more bytes would leave too little for kernels' stacks.  */
bool
device_memory::is_tight (size_t size)
{
  const size_t left = room ();
  return left < size || left - size < default_limit (m_device);
}

/* A deferred region takes its data when it is encountered, and its stacks only
   when it runs.  So the data of later ones must not fill the device.  */
status
device_memory::hold_back (size_t size)
{
  if (m_engine.idle () || !is_tight (size))
    return {};
  const stall meanwhile (*this);
  return poll_until (false, [&] () -> result<bool> {
    const uint64_t ended = m_leases_ended;
    return meanwhile.other_jobs (m_engine.ahead_of_caller ())
               <= m_leases_begun - ended
           || !may_wait (purpose::data) || !is_tight (size);
  });
}

status
device_memory::explain_shortage (const status &failure, size_t wanted,
                                 purpose use)
{
  result<size_t> free = m_device.free_memory ();
  return failure.adding (format (
      " (%zu bytes wanted for %s)\n  %s device %d has %s, of which %s is free "
      "and %s is cached; %s was wanted%s",
      wanted, use == purpose::data ? "data" : "a kernel's stacks",
      this_backend.name, m_queues.ord,
      size_in_words (m_device.total_memory ()).c_str (),
      free.ok () ? size_in_words (*free).c_str () : "an unknown part",
      size_in_words (cached_bytes ()).c_str (), size_in_words (wanted).c_str (),
      use == purpose::data
          ? ""
          : "\n  use fewer teams, or a smaller GOMP_OFFLOAD_STACK_SIZE"));
}

/* Gives the earlier FAILURE if they would not make the room.  The sweeper may
   have given them back since.  */
result<void *>
device_memory::allocate_from_reserves (size_t size, purpose use, status failure)
{
  const auto no_launches = GOMP_TRY (reclaim_reserves (size));
  if (no_launches || size <= GOMP_TRY (m_device.free_memory ()))
    return allocate_anew (size, size, use);
  return failure;
}

/* Memory comes back from frees that are still queued, from the launches that
   are running now, and from deferred regions.  The cache cannot be emptied
   until the kernels that can call the host have ended.  */
result<void *>
device_memory::allocate_when_short (size_t size, purpose use)
{
  GOMP_CHECK (m_queues.synchronize ());

  /* A launch must not wait for the jobs that its gate keeps out.  */
  std::optional<stall> meanwhile;
  if (use == purpose::data)
    meanwhile.emplace (*this);
  const uint64_t running_now = m_leases_begun;
  auto may_get_memory = [&] {
    if (!may_wait (use))
      return false;
    if (meanwhile && meanwhile->other_jobs (m_engine.able_to_run ()) > 0)
      return true;
    /* A kernel may be waiting for this thread.  So data waits for one that
       calls the host only if emptying the cache afterwards will make enough
       room.  */
    return m_leases_ended < running_now
           && (use == purpose::scratch || !m_host_callers.any ()
               || size <= room ());
  };

  /* Another thread may be releasing what has come back, or may take it and
     queue its free in turn.  */
  constexpr unsigned most_races = 64;
  for (unsigned races_lost = 0;;)
    {
      const uint64_t returns = m_returns;
      const bool last_try = !may_get_memory ();
      GOMP_CHECK (make_room ());
      if (void *block = take (size, SIZE_MAX, use))
        return block;

      result<void *> block = allocate_anew (size, size, use);
      if (last_try && block.is (cause::out_of_memory))
        block = allocate_from_reserves (size, use, block);
      if (!block.is (cause::out_of_memory))
        return block;
      if (last_try)
        {
          GOMP_CHECK (m_queues.synchronize ());
          GOMP_CHECK (poll_until (
              false, [this] { return result<bool> (m_leaving == 0); }));
          if (m_returns == returns || ++races_lost == most_races)
            return explain_shortage (block, size, use);
        }
      GOMP_CHECK (poll_until (false, [&] {
        return result<bool> (m_returns != returns || !may_get_memory ());
      }));
    }
}

} // namespace gomp::plugin
