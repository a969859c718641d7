#include "plugin/memory/reserves.h"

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

result<bool>
reserve_set::take (reserve &which, const offer &offer_for)
{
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
    if (is_chosen (*each))
      {
        const bool stays = !GOMP_TRY (each->give_back ());
        each->m_is_taken = each->m_held_a_block = stays;
        if (!stays)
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
    return reserve::clock::now () > each.m_last_needed.load () + 500ms
           || is_wrong_size (each, offer_for);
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
