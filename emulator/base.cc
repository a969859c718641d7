#include "emulator/base.h"

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <sys/prctl.h>

namespace emulator
{

std::string
format (const char *pattern, ...)
{
  char text[1024];
  va_list arguments;
  va_start (arguments, pattern);
  std::vsnprintf (text, sizeof text, pattern, arguments);
  va_end (arguments);
  return text;
}

void
report (const std::string &message)
{
  std::fprintf (stderr, "gomp-emulator: %s\n", message.c_str ());
}

void
die (const std::string &message)
{
  report (message);
  std::fflush (nullptr);
  std::_Exit (EXIT_FAILURE);
}

u64
nanoseconds ()
{
  timespec now;
  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * u64 (1'000'000'000) + now.tv_nsec;
}

void
backoff::reset ()
{
  m_since = 0;
}

u64
backoff::next_nanoseconds ()
{
  u64 now = nanoseconds ();
  if (!m_since)
    m_since = now;
  return std::clamp<u64> ((now - m_since) / 8, 20'000, 5'000'000);
}

void
backoff::pause ()
{
  timespec length = { 0, long (next_nanoseconds ()) };
  nanosleep (&length, nullptr);
}

void
become_device_thread (const char *name)
{
  /* The program's signals and floating-point modes are not for us.  */
  sigset_t signals;
  sigfillset (&signals);
  for (int synchronous : { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF })
    sigdelset (&signals, synchronous);
  pthread_sigmask (SIG_SETMASK, &signals, nullptr);
  std::fesetenv (FE_DFL_ENV);

  prctl (PR_SET_NAME, name);
  prctl (PR_SET_TIMERSLACK, 5000);
}

} // namespace emulator
