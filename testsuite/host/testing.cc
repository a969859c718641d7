#include "testsuite/host/testing.h"

#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace test
{

std::atomic<bool> has_failed;

static bool is_child;

/* A child lacks the threads that own some of its memory.  */
extern "C" int
__lsan_is_turned_off ()
{
  return is_child;
}

static constexpr unsigned patience_seconds = 20;

bool
eventually (const std::function<bool ()> &condition)
{
  constexpr unsigned pause_us = 200;
  for (unsigned us = 0; us < patience_seconds * 1000000; us += pause_us)
    {
      if (condition ())
        return true;
      usleep (pause_us);
    }
  return false;
}

bool
stays_false (const std::function<bool ()> &condition)
{
  for (int ms = 0; ms < 20; ms++)
    {
      usleep (1000);
      if (condition ())
        return false;
    }
  return true;
}

background::background (std::function<void ()> work) : m_work (std::move (work))
{
  auto start = [] (void *self) -> void * {
    static_cast<background *> (self)->m_work ();
    return nullptr;
  };
  REQUIRE (pthread_create (&m_thread, nullptr, start, this) == 0);
}

background::~background ()
{
  if (!m_joined)
    pthread_join (m_thread, nullptr);
}

bool
background::done ()
{
  m_joined = m_joined || pthread_tryjoin_np (m_thread, nullptr) == 0;
  return m_joined;
}

bool
background::finishes ()
{
  return eventually ([this] { return done (); });
}

bool
background::is_blocked ()
{
  return stays_false ([this] { return done (); });
}

void
in_threads (int count, const std::function<void (int)> &work)
{
  std::list<background> threads;
  for (int i = 0; i < count; i++)
    threads.emplace_back ([&work, i] { work (i); });
}

outcome
in_child (const std::function<void ()> &work)
{
  int ends[2];
  REQUIRE (pipe (ends) == 0);
  fflush (nullptr);
  pid_t child = fork ();
  REQUIRE (child >= 0);
  if (child == 0)
    {
      is_child = true;
      has_failed = false;
      prctl (PR_SET_PDEATHSIG, SIGKILL);
      alarm (patience_seconds);
      dup2 (ends[1], STDOUT_FILENO);
      dup2 (ends[1], STDERR_FILENO);
      try
        {
          work ();
        }
      catch (...)
        {
          exit (99);
        }
      exit (has_failed ? 99 : 0);
    }

  close (ends[1]);
  outcome result{};
  char chunk[4096];
  for (ssize_t size; (size = read (ends[0], chunk, sizeof chunk)) > 0;)
    result.output.append (chunk, size);
  close (ends[0]);

  int status;
  REQUIRE (waitpid (child, &status, 0) == child);
  result.status
      = WIFEXITED (status) ? WEXITSTATUS (status) : -WTERMSIG (status);
  return result;
}

std::string
build_path (const std::string &file)
{
  char self[PATH_MAX];
  REQUIRE (realpath ("/proc/self/exe", self));
  std::string path = self;
  return path.substr (0, path.rfind ("/testsuite/") + 1) + file;
}

bool
operator== (const std::string &text, const containing &wanted)
{
  return text.find (wanted.part) != std::string::npos;
}

doctest::String
toString (const containing &wanted)
{
  return ("..." + wanted.part + "...").c_str ();
}

} // namespace test
