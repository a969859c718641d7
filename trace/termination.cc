#include "trace/termination.h"

#include "base/threads.h"

#include <atomic>
#include <csignal>
#include <semaphore.h>
#include <unistd.h>

namespace gomp::trace
{

static sem_t signal_arrived;
static constinit std::atomic<int> fatal_signal;
static pid_t watched_process;

/* Every thread may have the signal blocked: ours always do, and the interrupted
   one does while it is in the handler.  */
static void
die_by (int number)
{
  signal (number, SIG_DFL);
  sigset_t only;
  sigemptyset (&only);
  sigaddset (&only, number);
  pthread_sigmask (SIG_UNBLOCK, &only, nullptr);
  kill (getpid (), number);
}

/* The interrupted thread does not go on, or the program might take the
   interruption for the end of a wait.  If it holds a lock of the C library's
   that the farewell needs, the process ends without that.  */
static void
on_termination (int number)
{
  /* A later handler of the program's may pass the signal on to this one.  */
  if (struct sigaction current; sigaction (number, nullptr, &current) != 0
                                || current.sa_handler != on_termination)
    return;
  if (getpid () == watched_process)
    {
      fatal_signal = number;
      sem_post (&signal_arrived);
      if (delays_farewell)
        return;
      constexpr unsigned patience = 5;
      sleep (patience);
    }
  die_by (number);
}

void
before_termination (void (*farewell) ())
{
  watched_process = getpid ();
  sem_init (&signal_arrived, 0, 0);
  result<thread> waiter = start_thread ("gomp-profile", [farewell] {
    while (sem_wait (&signal_arrived) != 0)
      continue;
    farewell ();
    die_by (fatal_signal);
  });
  if (!waiter.ok ())
    return;
  waiter->detach ();
  for (int number : { SIGTERM, SIGINT, SIGHUP })
    if (struct sigaction action; sigaction (number, nullptr, &action) == 0
                                 && action.sa_handler == SIG_DFL)
      {
        action.sa_handler = on_termination;
        action.sa_flags = SA_RESTART;
        sigaction (number, &action, nullptr);
      }
}

} // namespace gomp::trace
