#include "plugin/memory/reserves.h"

namespace gomp::plugin
{

using namespace std::chrono_literals;

result<bool>
reserve_set::need (reserve &which, const offer &offer_for)
{
  which.m_last_needed.store (reserve::clock::now (), std::memory_order_relaxed);
  if (which.m_is_taken)
    return false;
  std::lock_guard guard (m_lock);
  if (which.m_is_taken)
    return false;
  which.m_offered = offer_for (0);
  which.m_bytes = GOMP_TRY (which.take (which.m_offered));
  m_taken.push_back (&which);
  which.m_is_taken = true;
  return true;
}

status
reserve_set::give_back_if (const auto &is_chosen)
{
  std::lock_guard guard (m_lock);
  for (reserve *each : std::vector (m_taken))
    if (is_chosen (*each) && GOMP_TRY (each->give_back ()))
      {
        each->m_is_taken = false;
        std::erase (m_taken, each);
      }
  return {};
}

status
reserve_set::give_back_all ()
{
  return give_back_if ([] (const reserve &) { return true; });
}

/* To give one back and take it again costs about a millisecond on an H100.  */
status
reserve_set::give_back_unsuitable (const offer &offer_for)
{
  return give_back_if ([&] (const reserve &each) {
    const size_t suitable = offer_for (each.m_bytes);
    return reserve::clock::now () > each.m_last_needed.load () + 500ms
           || each.m_bytes > 2 * suitable || suitable > 2 * each.m_offered;
  });
}

void
reserve_set::forget (reserve &which)
{
  std::lock_guard guard (m_lock);
  std::erase (m_taken, &which);
}

bool
reserve_set::empty ()
{
  std::lock_guard guard (m_lock);
  return m_taken.empty ();
}

} // namespace gomp::plugin
