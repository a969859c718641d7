/* Our own threads, which the program must not notice.  */

#ifndef GOMP_BASE_THREADS_H
#define GOMP_BASE_THREADS_H

#include "base/status.h"

#include <functional>
#include <pthread.h>

namespace gomp
{

/* Like std::thread, which cannot choose a stack or a signal mask.  */
class thread
{
public:
  thread () = default;
  explicit thread (pthread_t handle) : m_handle (handle) {}

  bool
  joinable () const
  {
    return m_handle.has_value ();
  }
  void join ();
  void detach ();

private:
  std::optional<pthread_t> m_handle;
};

/* Runs BODY on a thread that takes none of the program's signals, and has no
   floating-point traps.  A STACK_SIZE of zero is the system's default.  */
result<thread> start_thread (const char *name, std::function<void ()> body,
                             size_t stack_size = 0);

/* The kernel's number for the calling thread.  */
pid_t thread_id ();

/* Has a function called when a thread ends, after the destructors of its
   thread_local objects.  That holds even if the thread asks for it that late,
   and for a main thread that calls pthread_exit, which runs no such destructor.
 */
class thread_exit_hook
{
public:
  explicit thread_exit_hook (void (*function) (void *));

  /* Asks for the call on this thread.  Gives false if that fails.  */
  bool arm () const;

private:
  pthread_key_t m_key{};
  const bool m_valid;
};

/* Whether start_thread made the calling thread.  */
bool on_own_thread ();

/* What stands for a stack without a limit.  */
inline constexpr size_t unlimited_stack_size = 1 << 30;

/* A stack size for a thread that runs the program's code: the main thread's. */
size_t program_stack_size ();

/* Lets other threads watch the one that constructs it.  */
class thread_monitor
{
public:
  enum state
  {
    /* It has run since the last check, is ready to, or waits for something
       other than a thread, such as a file or a timer.  */
    active,
    blocked,
    ended
  };

  thread_monitor ();
  state check ();

private:
  pid_t m_id;
  clockid_t m_clock = 0;
  timespec m_used = {};
};

} // namespace gomp

#endif
