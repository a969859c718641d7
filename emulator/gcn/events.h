/* Events: the interrupts by which a GPU wakes a host thread.  */

#pragma once

#include "emulator/gcn/base.h"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace emulator::gcn
{

/* An event has an age, which starts at 1 and grows each time it is set.  Any
   thread may call any member.  They take M_LOCK, and no other lock.  */
class events
{
public:
  /* Identifiers are below this, the limit of the real driver.  */
  static constexpr u32 limit = 4096;

  std::optional<u32> create ();
  void destroy (u32 id);

  /* Does nothing if there is no event ID.  */
  void set (u32 id);

  /* Waits until one of IDS, or each if ALL, has another age than the one in
     AGES, and updates AGES.  Returns false if MILLISECONDS pass first.  */
  bool wait (std::span<const u32> ids, u64 *ages, bool all, u32 milliseconds);

private:
  struct waiter
  {
    std::span<const u32> ids;
    std::condition_variable wake;
  };

  void wake_waiters (u32 id);

  std::mutex m_lock;
  u64 m_ages[limit] = {}; /* Zero for an identifier not in use.  */
  std::vector<waiter *> m_waiters;
};

} // namespace emulator::gcn
