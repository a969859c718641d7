#include "plugin/queue/progress.h"

#include "base/backoff.h"
#include "plugin/device/fp-environment.h"
#include "plugin/device/signal-mask.h"

namespace gomp::plugin
{

using namespace std::chrono_literals;

/* How long a step may hold up the others.  */
static constexpr auto longest_step = 50ms;

/* Up to so many threads may be in steps that have announced a delay.  That lets
   copies in both directions overlap the polling.  */
static constexpr size_t most_delayed = 2;

namespace
{

struct running_step
{
  progress_engine &engine;
  progress_engine::step_function continuation = nullptr;
};

thread_local running_step *current;

} // namespace

void
progress_engine::stop ()
{
  {
    std::lock_guard guard (m_lock);
    m_stopping = true;
  }
  m_wake_leader.notify_all ();
  m_wake_standby.notify_all ();
  for (thread &each : m_threads)
    each.join ();
}

status
progress_engine::post (step_function step)
{
  guard_type guard (m_lock);
  if (m_threads.empty ())
    GOMP_CHECK (add_thread ());
  m_posted.push_back (
      { std::move (step), program_fp_environment (), program_signal_mask () });
  m_unfinished++;
  guard.unlock ();
  m_wake_leader.notify_one ();
  return {};
}

void
progress_engine::continue_with (step_function step)
{
  current->continuation = std::move (step);
}

bool
progress_engine::in_step ()
{
  return current;
}

void
progress_engine::expect_delay ()
{
  if (!current)
    return;
  progress_engine &engine = current->engine;
  std::lock_guard guard (engine.m_lock);
  if (engine.m_leader == std::this_thread::get_id () && engine.next_source ()
      && engine.m_in_step <= most_delayed)
    {
      engine.m_leader = {};
      engine.m_wake_standby.notify_one ();
    }
}

size_t
progress_engine::ahead_of_caller ()
{
  std::lock_guard guard (m_lock);
  return m_unfinished - (in_step () ? m_posted.size () : 0);
}

size_t
progress_engine::able_to_run () const
{
  return std::min<size_t> (m_unfinished, most_begun);
}

/* The list whose first work is due for a step, or null.  */
std::deque<progress_engine::work> *
progress_engine::next_source ()
{
  if (!m_posted.empty () && m_begun.size () + m_in_step < most_begun)
    return &m_posted;
  return m_begun.empty () ? nullptr : &m_begun;
}

/* A stack as large as the program's may take much of its address space.  */
status
progress_engine::add_thread ()
{
  constexpr size_t for_the_driver = 8 << 20;
  const size_t stack_size
      = may_call_host ? program_stack_size () : for_the_driver;
  m_threads.push_back (GOMP_TRY (
      start_thread ("gomp-progress", [this] { serve (); }, stack_size)));
  return {};
}

void
progress_engine::serve ()
{
  for (guard_type guard (m_lock); !m_stopping;)
    if (m_leader == std::thread::id ())
      lead (guard);
    else
      stand_by (guard);
}

/* Watches the leader for a while, and takes over if it is stuck.  */
void
progress_engine::stand_by (guard_type &guard)
{
  const uint64_t steps = m_steps;
  if (m_wake_standby.wait_for (guard, longest_step) != std::cv_status::timeout
      || m_steps != steps || m_stopping || m_leader == std::thread::id ())
    return;
  if (m_leader_in_step && next_source ())
    m_leader = {};
  else if (idle ())
    {
      m_standby_parked = true;
      m_wake_standby.wait (guard);
    }
}

void
progress_engine::lead (guard_type &guard)
{
  const std::thread::id self = m_leader = std::this_thread::get_id ();
  m_leader_in_step = false;
  /* Without a standby the work still gets done, unless it waits for itself.  */
  if (m_threads.size () < m_in_step + 2)
    (void)add_thread ();

  backoff pace (m_spin);
  for (size_t idle_steps = 0; m_leader == self && !m_stopping;)
    {
      std::deque<work> *source = next_source ();
      if (source && take_step (guard, *source) == progress::none)
        idle_steps++;
      else
        {
          if (!source)
            await_work (guard);
          idle_steps = 0;
          pace.restart ();
        }

      if (idle_steps == 0 || idle_steps < m_begun.size () || m_leader != self
          || next_source () == &m_posted)
        continue;
      idle_steps = 0;
      if (const auto nap = pace.nap (pace.quiet ()); nap.count () > 0)
        m_wake_leader.wait_for (guard, nap);
      else
        {
          guard.unlock ();
          pace.pause ();
          guard.lock ();
        }
    }
}

progress
progress_engine::take_step (guard_type &guard, std::deque<work> &source)
{
  work taken = std::move (source.front ());
  source.pop_front ();
  m_steps++;
  m_in_step++;
  m_leader_in_step = true;
  if (std::exchange (m_standby_parked, false))
    m_wake_standby.notify_all ();
  guard.unlock ();

  running_step step{ *this };
  current = &step;
  saved_fp_environment = taken.fp_environment;
  saved_signal_mask = taken.signal_mask;
  progress made = taken.step ();
  if (made == progress::done)
    taken.step = std::move (step.continuation);
  saved_fp_environment.reset ();
  current = nullptr;

  guard.lock ();
  m_in_step--;
  if (taken.step)
    m_begun.push_back (std::move (taken));
  else
    m_unfinished--;
  if (m_leader == std::this_thread::get_id ())
    m_leader_in_step = false;
  else
    m_wake_leader.notify_one ();
  return made;
}

/* The next region often follows at once, and waking a thread takes as long as a
   short kernel.  So the leader spins for a moment.  */
void
progress_engine::await_work (guard_type &guard)
{
  if (m_spin && idle ())
    {
      guard.unlock ();
      for (backoff pace (true); idle () && pace.quiet () < 200us;)
        pace.pause ();
      guard.lock ();
    }
  m_wake_leader.wait (guard, [this] { return m_stopping || next_source (); });
}

} // namespace gomp::plugin
