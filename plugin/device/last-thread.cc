#include "plugin/device/last-thread.h"

#include "base/inheritance.h"
#include "base/threads.h"

#include <csignal>
#include <dirent.h>
#include <fstream>
#include <thread>
#include <unistd.h>
#include <utility>
#include <vector>

namespace gomp::plugin
{

using namespace std::chrono_literals;

static constexpr const char *watcher_name = "libgomp-last";

namespace
{

struct thread_facts
{
  std::string name;
  bool is_zombie = false;
};

} // namespace

/* The file reads "ID (NAME) STATE ...".  */
static thread_facts
facts_of (pid_t id)
{
  std::string line;
  std::getline (std::ifstream (format ("/proc/self/task/%d/stat", id)), line,
                '\0');
  const size_t open = line.find ('('), close = line.rfind (") ");
  if (close == line.npos)
    return {};
  return { line.substr (open + 1, close - open - 1), line[close + 2] == 'Z' };
}

/* Whether NAME is that of one of our threads, or of a driver's.  CUDA names its
   own, one of them by a number.  */
static bool
serves_devices (std::string_view name)
{
  return name.starts_with ("gomp-") || name.starts_with ("libgomp-")
         || name == "cuda-EvtHandlr"
         || (name.starts_with ("cuda")
             && name.size () == sizeof "cuda00001400006" - 1
             && name.find_first_not_of ("0123456789abcdef", 4) == name.npos);
}

/* The threads that are left, or none if one may be the program's.  Those
   inherit the main thread's name, whatever that looks like.  Each plugin has a
   watcher, of which only the first may exit.  */
static std::vector<pid_t>
threads_left_over ()
{
  const thread_facts main = facts_of (getpid ());
  const std::unique_ptr<DIR, int (*) (DIR *)> folder (
      main.is_zombie ? opendir ("/proc/self/task") : nullptr, closedir);
  std::vector<pid_t> left;
  while (const dirent *entry = folder ? readdir (folder.get ()) : nullptr)
    if (const pid_t id = strtol (entry->d_name, nullptr, 10);
        id && id != getpid ())
      {
        const std::string name = facts_of (id).name;
        if (name == main.name || !serves_devices (name)
            || name == starting_driver_threads::name_for (id)
            || (name == watcher_name && id < thread_id ()))
          return {};
        left.push_back (id);
      }
  return left;
}

/* A listing can miss a thread if another ends meanwhile, so two must agree.  */
static void
watch ()
{
  for (std::vector<pid_t> before, now; now.empty () || now != before;)
    {
      std::this_thread::sleep_for (100ms);
      before = std::exchange (now, threads_left_over ());
    }
  sigset_t none;
  sigemptyset (&none);
  pthread_sigmask (SIG_SETMASK, &none, nullptr);
  exit (EXIT_SUCCESS);
}

static void
start_watching (void *)
{
  if (auto watcher = start_thread (watcher_name, watch, program_stack_size ());
      watcher.ok ())
    watcher->detach ();
}

/* The main thread can say when it ends.  Another must find that out.  */
void
exit_with_last_thread ()
{
  static const thread_exit_hook at_end (start_watching);
  if (thread_id () != getpid () || !at_end.arm ())
    start_watching (nullptr);
}

} // namespace gomp::plugin
