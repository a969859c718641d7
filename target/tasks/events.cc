#include "target/tasks/events.h"

#include <mutex>
#include <unordered_map>

namespace gomp::target::events
{
namespace
{

/* A handle is an address of libgomp's.  So an entry that was missed goes when
   that is used again, by which time its event has been fulfilled too.  */
constinit std::mutex lock;
constinit std::atomic<std::unordered_map<uintptr_t, flag> *> watched;

} // namespace

void
watch (uintptr_t handle, flag is_fulfilled)
{
  std::lock_guard guard (lock);
  if (!watched)
    watched = new std::unordered_map<uintptr_t, flag>;
  watched.load ()->insert_or_assign (handle, std::move (is_fulfilled));
}

void
note_fulfilled (uintptr_t handle)
{
  if (!watched)
    return;
  std::lock_guard guard (lock);
  if (const auto entry = watched.load ()->extract (handle))
    *entry.mapped () = true;
}

} // namespace gomp::target::events
