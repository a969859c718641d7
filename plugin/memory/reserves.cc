#include "plugin/memory/reserves.h"

#include <algorithm>

namespace gomp::plugin
{

using namespace std::chrono_literals;

bool
reserve_set::is_wrong_size (const reserve &taken, const offer &offer_for)
{
  const size_t suitable = offer_for (taken.m_bytes);
  return taken.m_bytes > 2 * suitable || suitable > 2 * taken.m_offered;
}

/* One that held a block is left to the sweeper, as the look is costly.  */
bool
reserve_set::note_need (reserve &which, const offer &offer_for)
{
  which.m_last_needed.store (reserve::clock::now (), std::memory_order_relaxed);
  return which.m_is_taken && !which.m_held_a_block
         && is_wrong_size (which, offer_for);
}

status
reserve_set::take (reserve &which, const offer &offer_for)
{
  std::lock_guard guard (m_lock);
  if (which.m_is_taken)
    return {};
  which.m_offered = offer_for (0);
  which.m_bytes = GOMP_TRY (which.take (which.m_offered));
  m_taken.push_back (&which);
  which.m_is_taken = true;
  return {};
}

bool
reserve_set::is_unsuitable (const reserve &taken, const offer &offer_for)
{
  return (taken.waits
              ? taken.may_go_again ()
              : reserve::clock::now () > taken.m_last_needed.load () + 500ms)
         || is_wrong_size (taken, offer_for);
}

/* To give one back and take it again costs about a millisecond on an H100.  */
status
reserve_set::give_back (choice which, const offer &offer_for,
                        const std::function<result<bool> ()> &may_wait)
{
  std::lock_guard guard (m_lock);
  for (reserve *each : std::vector (m_taken))
    {
      if (which != choice::all && !is_unsuitable (*each, offer_for))
        continue;
      if (each->waits && !GOMP_TRY (may_wait ()))
        continue;
      const bool stays = !GOMP_TRY (each->give_back ());
      each->m_is_taken = each->m_held_a_block = stays;
      each->m_kept_until = reserve::clock::now () + 250ms;
      if (!stays)
        std::erase (m_taken, each);
    }
  return {};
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

bool
reserve_set::any_for_sweeper ()
{
  std::lock_guard guard (m_lock);
  return !std::ranges::all_of (m_taken, &reserve::waits);
}

size_t
reserve_set::bytes ()
{
  std::lock_guard guard (m_lock);
  size_t sum = 0;
  for (const reserve *each : m_taken)
    sum += each->m_bytes;
  return sum;
}

} // namespace gomp::plugin
