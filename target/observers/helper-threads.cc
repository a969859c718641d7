#include "target/observers/helper-threads.h"

#include "base/threads.h"

#include <condition_variable>
#include <deque>

namespace gomp::target
{

namespace
{

struct helper_pool
{
  std::mutex lock;
  std::condition_variable has_work;
  std::deque<std::function<void ()>> pending;
  size_t idle = 0;

  [[noreturn]] void
  serve ()
  {
    for (std::unique_lock guard (lock);; idle++)
      {
        has_work.wait (guard, [this] { return !pending.empty (); });
        const std::function<void ()> work = std::move (pending.front ());
        pending.pop_front ();
        idle--;
        guard.unlock ();
        work ();
        guard.lock ();
      }
  }
};

} // namespace

status
run_on_helper (std::function<void ()> work)
{
  static auto &pool = *new helper_pool;
  std::lock_guard guard (pool.lock);
  if (pool.idle == pool.pending.size ())
    {
      thread added = GOMP_TRY (start_thread (
          "gomp-helper", [] { pool.serve (); }, program_stack_size ()));
      added.detach ();
      pool.idle++;
    }
  pool.pending.push_back (std::move (work));
  pool.has_work.notify_one ();
  return {};
}

} // namespace gomp::target
