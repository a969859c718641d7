#include "base/threads.h"
#include "base/inheritance.h"

#include <algorithm>
#include <cfenv>
#include <cstdio>
#include <cstring>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace gomp
{

static thread_local bool is_own;

void
thread::join ()
{
  if (m_handle)
    pthread_join (*m_handle, nullptr);
  m_handle.reset ();
}

void
thread::detach ()
{
  if (m_handle)
    pthread_detach (*m_handle);
  m_handle.reset ();
}

result<thread>
start_thread (const char *name, std::function<void ()> body, size_t stack_size)
{
  struct start
  {
    const char *name;
    std::function<void ()> body;
  };
  auto run = [] (void *data) -> void * {
    const std::unique_ptr<start> given (static_cast<start *> (data));
    is_own = true;
    pthread_setname_np (pthread_self (), given->name);
    fesetenv (FE_DFL_ENV);
    given->body ();
    return nullptr;
  };
  auto *data = new start{ name, std::move (body) };

  pthread_attr_t attributes;
  pthread_attr_init (&attributes);
  if (stack_size)
    pthread_attr_setstacksize (&attributes, stack_size);

  const signals_blocked inherited;
  pthread_t handle{};
  const int error = pthread_create (&handle, &attributes, run, data);
  pthread_attr_destroy (&attributes);
  if (!error)
    return thread (handle);

  const std::unique_ptr<start> unused (data);
  /* The address space may be limited.  */
  if (stack_size)
    return start_thread (name, std::move (unused->body));
  return failure ("cannot start thread %s: %s", name, strerror (error));
}

pid_t
thread_id ()
{
  return static_cast<pid_t> (syscall (SYS_gettid));
}

thread_exit_hook::thread_exit_hook (void (*function) (void *))
    : m_valid (pthread_key_create (&m_key, function) == 0)
{
}

bool
thread_exit_hook::arm () const
{
  return m_valid && pthread_setspecific (m_key, this) == 0;
}

bool
on_own_thread ()
{
  return is_own;
}

size_t
program_stack_size ()
{
  rlimit limit{};
  getrlimit (RLIMIT_STACK, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? unlimited_stack_size
                                         : size_t{ limit.rlim_cur };
}

thread_monitor::thread_monitor () : m_id (thread_id ())
{
  pthread_getcpuclockid (pthread_self (), &m_clock);
}

thread_monitor::state
thread_monitor::check ()
{
  const timespec before = m_used;
  if (clock_gettime (m_clock, &m_used) != 0)
    return ended;
  if (m_used.tv_sec != before.tv_sec || m_used.tv_nsec != before.tv_nsec)
    return active;

  /* This starts with the number of a system call, or with "running".  */
  FILE *file
      = fopen (format ("/proc/self/task/%d/syscall", m_id).c_str (), "re");
  if (!file)
    return blocked;
  char text[32] = "";
  const bool known = fgets (text, sizeof text, file);
  fclose (file);
  return known && strtol (text, nullptr, 10) != SYS_futex ? active : blocked;
}

} // namespace gomp
