#include "emulator/gcn/doorbells.h"

namespace emulator::gcn
{

void
doorbell_watcher::attach ()
{
  std::scoped_lock hold (m_membership);
  if (m_attached == 0)
    {
      m_stop = false;
      m_thread = std::thread (&doorbell_watcher::watch, this);
    }
  m_attached++;
}

void
doorbell_watcher::detach ()
{
  std::scoped_lock hold (m_membership);
  if (--m_attached > 0)
    return;
  {
    std::scoped_lock hold_state (m_lock);
    m_stop = true;
  }
  m_changed.notify_one ();
  m_thread.join ();
}

void
doorbell_watcher::await (doorbell &bell)
{
  while (bell.word.exchange (doorbell::silent) == doorbell::silent)
    {
      std::unique_lock hold (m_lock);
      m_awaited.push_back (&bell);
      m_pace.reset ();
      m_changed.notify_one ();
      bell.heard.wait (hold, [&] { return bell.word != doorbell::silent; });
      std::erase (m_awaited, &bell);
    }
}

void
doorbell_watcher::wake_rung ()
{
  for (doorbell *bell : m_awaited)
    if (bell->word != doorbell::silent)
      bell->heard.notify_one ();
}

void
doorbell_watcher::poll ()
{
  std::scoped_lock hold (m_lock);
  wake_rung ();
}

void
doorbell_watcher::expect_work ()
{
  std::scoped_lock hold (m_lock);
  m_pace.reset ();
  m_changed.notify_one ();
}

void
doorbell_watcher::watch ()
{
  become_device_thread ("libgomp-bells");
  std::unique_lock hold (m_lock);
  while (!m_stop)
    {
      wake_rung ();
      m_changed.wait_for (
          hold, std::chrono::nanoseconds (m_pace.next_nanoseconds ()));
    }
}

} // namespace emulator::gcn
