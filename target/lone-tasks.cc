#include "target/lone-tasks.h"
#include "target/process.h"
#include "target/stock.h"

#include <chrono>
#include <list>
#include <pthread.h>
#include <thread>

namespace gomp::target::lone
{
namespace
{

struct dependence
{
  /* Null, if it is written, stands for all memory.  */
  void *address;
  bool written;
};
using dependences = std::vector<dependence>;

/* The short form is: total, writes, addresses.  The long one is: zero, total,
   writes, exclusions, reads, addresses, objects.  Only reads run together.  */
dependences
decode (void **depend)
{
  if (!depend)
    return {};
  auto count = [&] (int index) { return as_address (depend[index]); };
  const bool is_long = !depend[0];
  const size_t total = count (is_long);
  const size_t writes = is_long ? count (2) + count (3) : count (1);
  const size_t plain = is_long ? writes + count (4) : total;

  constexpr uintptr_t object_reads = 1;
  dependences all;
  for (void *entry : std::span (depend + (is_long ? 5 : 2), total))
    if (all.size () < plain)
      all.push_back ({ entry, all.size () < writes });
    else
      {
        auto [address, kind] = static_cast<gomp_depend_object *> (entry)->words;
        all.push_back ({ address, as_address (kind) != object_reads });
      }
  return all;
}

bool
conflict (const dependences &first, const dependences &second)
{
  for (dependence a : first)
    for (dependence b : second)
      if (a.address == b.address
              ? a.written || b.written
              : (!a.address && a.written) || (!b.address && b.written))
        return true;
  return false;
}

class task_list;

struct task
{
  task_list *owner;
  job *work;
  dependences needs;
  size_t predecessors = 0;
  std::vector<task *> successors{};
};

class task_list
{
public:
  void add (std::unique_ptr<job>, dependences);

  /* Waits until DONE holds of the unfinished tasks.  */
  void wait (const auto &done);

private:
  static void start (task &);
  void finish (task &);

  std::mutex m_lock;
  std::condition_variable m_changed;
  std::list<task> m_tasks;
  std::atomic<uint64_t> m_finished = 0;
  bool m_spin = false;
};

void
task_list::wait (const auto &done)
{
  using clock = std::chrono::steady_clock;
  std::unique_lock guard (m_lock);
  if (done (m_tasks))
    return;

  /* Waking a thread takes as long as a short kernel.  */
  const auto limit = clock::now () + std::chrono::milliseconds (2);
  while (m_spin && !done (m_tasks) && clock::now () < limit)
    {
      const uint64_t seen = m_finished;
      guard.unlock ();
      while (m_finished == seen && clock::now () < limit)
        std::this_thread::yield ();
      guard.lock ();
    }
  m_changed.wait (guard, [&] { return done (m_tasks); });
}

void
task_list::start (task &ready)
{
  job::launch (ready.work, &ready, [] (void *token) {
    auto &done = *static_cast<task *> (token);
    done.owner->finish (done);
  });
}

void
task_list::add (std::unique_ptr<job> work, dependences needs)
{
  /* Each new task is compared with all these.  */
  constexpr size_t most_unfinished = 256;
  m_spin = work->where ().env.settings.spin;
  wait ([] (const std::list<task> &tasks) {
    return tasks.size () < most_unfinished;
  });

  std::unique_lock guard (m_lock);
  task &added = m_tasks.emplace_back (this, work.release (), std::move (needs));
  for (task &earlier : m_tasks)
    if (&earlier != &added && conflict (earlier.needs, added.needs))
      {
        earlier.successors.push_back (&added);
        added.predecessors++;
      }
  const bool ready = added.predecessors == 0;
  guard.unlock ();
  if (ready)
    start (added);
}

void
task_list::finish (task &done)
{
  std::vector<task *> ready;
  {
    std::lock_guard guard (m_lock);
    for (task *next : done.successors)
      if (--next->predecessors == 0)
        ready.push_back (next);
    m_tasks.remove_if ([&] (const task &each) { return &each == &done; });
    m_finished++;
    m_changed.notify_all ();
  }
  for (task *next : ready)
    start (*next);
}

/* Every barrier and task reads this, so it must be cheap to reach.  */
[[gnu::tls_model ("initial-exec")]] thread_local task_list *own;

/* A child has no workers, and after a fatal error they may never finish.  */
bool
can_wait ()
{
  return !in_forked_child () && !dying ();
}

void
wait_until_empty (task_list &list)
{
  list.wait ([] (const auto &tasks) { return tasks.empty (); });
}

/* A thread that ends waits for its tasks, as a team's would.  */
task_list &
own_list ()
{
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create (&made, [] (void *list) {
      own = nullptr;
      if (!can_wait ())
        return;
      wait_until_empty (*static_cast<task_list *> (list));
      delete static_cast<task_list *> (list);
    });
    return made;
  }();
  if (!own)
    pthread_setspecific (key, own = new task_list);
  return *own;
}

bool
may_have_tasks ()
{
  return own && stock ().omp_get_level () == 0
         && !stock ().omp_in_explicit_task () && can_wait ();
}

} // namespace

void
defer (std::unique_ptr<job> work, void **depend)
{
  own_list ().add (std::move (work), decode (depend));
}

void
await (void **depend)
{
  if (!depend || !may_have_tasks ())
    return;
  const dependences needs
      = without_exceptions ([&] { return decode (depend); });
  own->wait ([&] (const auto &tasks) {
    return std::ranges::none_of (
        tasks, [&] (const task &each) { return conflict (each.needs, needs); });
  });
}

void
await_all ()
{
  if (may_have_tasks ())
    wait_until_empty (*own);
}

} // namespace gomp::target::lone
