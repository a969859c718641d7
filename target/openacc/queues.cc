#include "target/openacc/queues.h"
#include "target/errors.h"

namespace gomp::target::openacc
{

void
check_async (int async)
{
  if (async < acc_async_sync)
    fatal (failure ("invalid async-argument: %d", async));
}

async_queue *
queue_table::find (int async)
{
  check_async (async);
  std::lock_guard guard (m_lock);
  auto found = m_queues.find (async);
  return found == m_queues.end () ? nullptr : &found->second;
}

async_queue *
queue_table::obtain (int async)
{
  if (async == acc_async_sync)
    return nullptr;
  check_async (async);

  data_environment &env = m_gpu.env;
  std::unique_lock guard (m_lock);
  if (auto found = m_queues.find (async); found != m_queues.end ())
    return &found->second;
  if (goacc_asyncqueue *handle = env.calls.openacc_async_construct (env.ord))
    {
      async_queue &made
          = m_queues.try_emplace (async, env, handle).first->second;
      std::lock_guard table_guard (env.lock);
      env.queues[&made] = 0;
      return &made;
    }
  guard.unlock ();
  m_gpu.fail (failure ("async %d creation failed", async));
}

std::optional<int>
queue_table::number_after (int number)
{
  std::lock_guard guard (m_lock);
  const auto next = m_queues.upper_bound (number);
  return next == m_queues.end () ? std::nullopt : std::optional (next->first);
}

void
queue_table::wait (int number, int async)
{
  async_queue *first = find (number);
  if (!first || number == async)
    return;
  const async_queue *waiter = obtain (async);
  if (!waiter && !first->wait ())
    m_gpu.fail (failure ("wait on %d failed", number));
  if (waiter
      && !m_gpu.env.calls.openacc_async_serialize (first->handle,
                                                   waiter->handle))
    m_gpu.fail (
        failure ("ordering of async ids %d and %d failed", number, async));
}

void
queue_table::wait_all (int async)
{
  obtain (async);
  for (auto each = number_after (acc_async_sync); each;
       each = number_after (*each))
    wait (*each, async);
}

void
queue_table::wait_clause (std::span<const int> numbers, int async)
{
  for (int number : numbers)
    if (number == acc_async_noval)
      return wait_all (async);
    else
      wait (number, async);
}

bool
queue_table::is_idle (int number)
{
  async_queue *found = find (number);
  const int idle = found ? found->test () : 1;
  if (idle < 0)
    m_gpu.fail (failure ("test of async %d failed", number));
  return idle;
}

bool
queue_table::all_idle ()
{
  for (auto each = number_after (acc_async_sync); each;
       each = number_after (*each))
    if (!is_idle (*each))
      return false;
  return true;
}

status
queue_table::close ()
{
  /* Freeing raises events, whose callbacks may look for a queue.  */
  decltype (m_queues) closing;
  {
    std::lock_guard guard (m_lock), table_guard (m_gpu.env.lock);
    closing.swap (m_queues);
    m_gpu.env.queues.clear ();
    m_gpu.env.returned_on = nullptr;
  }
  for (auto &[number, next] : closing)
    GOMP_CHECK (next.close ());
  return {};
}

} // namespace gomp::target::openacc
