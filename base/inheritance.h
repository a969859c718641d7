/* What a new thread inherits from the one that starts it: the signal mask and
   the name.  Each class here changes one for the caller, while it lasts.  */

#ifndef GOMP_BASE_INHERITANCE_H
#define GOMP_BASE_INHERITANCE_H

#include <csignal>
#include <initializer_list>
#include <string>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace gomp
{

/* A thread's own faults must still reach the program's handlers.  */
class signals_blocked
{
public:
  signals_blocked ()
  {
    sigset_t signals;
    sigfillset (&signals);
    for (int fault : { SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP })
      sigdelset (&signals, fault);
    pthread_sigmask (SIG_SETMASK, &signals, &m_before);
  }
  signals_blocked (const signals_blocked &) = delete;
  ~signals_blocked () { pthread_sigmask (SIG_SETMASK, &m_before, nullptr); }

private:
  sigset_t m_before{};
};

class thread_renamed
{
public:
  explicit thread_renamed (const char *name)
  {
    prctl (PR_GET_NAME, m_before);
    prctl (PR_SET_NAME, name);
  }
  thread_renamed (const thread_renamed &) = delete;
  ~thread_renamed () { prctl (PR_SET_NAME, m_before); }

private:
  char m_before[16] = "";
};

/* For a call in which a driver may start threads.  Those then take none of the
   program's signals, and plugin/device/last-thread.h knows them by their name.
   That has the caller's number, so that the caller is not taken for one of
   them.  */
class starting_driver_threads
{
public:
  static std::string
  name_for (long caller)
  {
    return "libgomp-" + std::to_string (caller);
  }

private:
  signals_blocked m_blocked;
  thread_renamed m_renamed{ name_for (syscall (SYS_gettid)).c_str () };
};

} // namespace gomp

#endif
