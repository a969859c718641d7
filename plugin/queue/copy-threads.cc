#include "plugin/queue/copy-threads.h"

#include "base/backoff.h"

namespace gomp::plugin
{

void
copy_threads::stop ()
{
  m_latest = nullptr;
  m_begun++;
  m_begun.notify_all ();
  for (thread &each : m_helpers)
    each.join ();
}

/* Another copy often follows at once, and waking a helper takes as long as
   copying several megabytes.  So it spins for a moment before it sleeps.  */
void
copy_threads::help (size_t place)
{
  using namespace std::chrono_literals;
  for (unsigned seen = m_begun; std::shared_ptr<const task> work = m_latest;
       seen = m_begun)
    {
      const bool needed = (*work) (place);
      for (backoff pace (true);
           m_spin && needed && seen == m_begun && pace.quiet () < 500us;)
        pace.pause ();
      m_begun.wait (seen);
    }
}

void
copy_threads::wake (task work, size_t helpers)
{
  std::lock_guard guard (m_lock);
  m_latest = std::make_shared<const task> (std::move (work));
  m_begun++;
  m_begun.notify_all ();
  for (size_t place = m_helpers.size () + 1; place <= helpers; place++)
    {
      result<thread> started
          = start_thread ("gomp-worker", [this, place] { help (place); });
      if (!started.ok ())
        return;
      m_helpers.push_back (*started);
    }
}

} // namespace gomp::plugin
