#include "emulator/gcn/events.h"

#include <algorithm>

namespace emulator::gcn
{

std::optional<u32>
events::create ()
{
  std::scoped_lock hold (m_lock);
  u64 *unused = std::find (m_ages + 1, m_ages + limit, 0);
  if (unused == m_ages + limit)
    return {};
  *unused = 1;
  return unused - m_ages;
}

void
events::wake_waiters (u32 id)
{
  for (waiter *w : m_waiters)
    if (std::find (w->ids.begin (), w->ids.end (), id) != w->ids.end ())
      w->wake.notify_one ();
}

void
events::destroy (u32 id)
{
  std::scoped_lock hold (m_lock);
  m_ages[id] = 0;
  wake_waiters (id);
}

void
events::set (u32 id)
{
  std::scoped_lock hold (m_lock);
  if (id >= limit || !m_ages[id])
    return;
  m_ages[id]++;
  wake_waiters (id);
}

bool
events::wait (std::span<const u32> ids, u64 *ages, bool all, u32 milliseconds)
{
  auto satisfied = [&] {
    size_t changed = 0;
    for (size_t n = 0; n < ids.size (); n++)
      changed += m_ages[ids[n]] != ages[n];
    return all ? changed == ids.size () : changed > 0;
  };

  std::unique_lock hold (m_lock);
  waiter self = { ids, {} };
  m_waiters.push_back (&self);
  bool woken = self.wake.wait_for (
      hold, std::chrono::milliseconds (milliseconds), satisfied);
  std::erase (m_waiters, &self);
  if (woken)
    for (size_t n = 0; n < ids.size (); n++)
      ages[n] = m_ages[ids[n]];
  return woken;
}

} // namespace emulator::gcn
