#include "target/compat/late-exit.h"

#include <atomic>
#include <new>

namespace gomp::target
{
namespace
{

struct held_handler
{
  void (*function) (void *);
  void *argument;
  /* Its library's handle, or null once it has run.  */
  std::atomic<void *> library;
  held_handler *older;
};

/* The list only grows, so it needs no lock that a fork could leave held.  */
constinit std::atomic<held_handler *> newest_held;
constinit thread_local bool starting;

/* The last handler of LIBRARY that has not run, or if that is null, of any.  */
held_handler *
newest_of (void *library)
{
  held_handler *each = newest_held;
  while (each && !(library ? each->library == library : !!each->library))
    each = each->older;
  return each;
}

} // namespace

bool
start_driver (const std::function<void ()> &start)
{
  const held_handler *const before = newest_held;
  starting = true;
  start ();
  starting = false;
  return newest_held != before;
}

bool
hold_handler (void (*function) (void *), void *argument, void *library)
{
  if (!library || !(starting || newest_of (library)))
    return false;
  auto *held = new (std::nothrow)
      held_handler{ function, argument, library, newest_held };
  while (held && !newest_held.compare_exchange_weak (held->older, held))
    continue;
  return held;
}

void
run_held_handlers (void *library)
{
  while (held_handler *due = newest_of (library))
    if (due->library.exchange (nullptr))
      due->function (due->argument);
}

} // namespace gomp::target
