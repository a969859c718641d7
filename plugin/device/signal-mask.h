/* A kernel's call of the host runs the program's code.  On a thread of ours,
   that code gets the signal mask of the thread which deferred the region.  So
   does any thread or process that it starts.  */

#ifndef GOMP_PLUGIN_DEVICE_SIGNAL_MASK_H
#define GOMP_PLUGIN_DEVICE_SIGNAL_MASK_H

#include <atomic>
#include <csignal>
#include <optional>

namespace gomp::plugin
{

/* Whether the program requires reverse offload, or has loaded code for it.  */
inline constinit std::atomic<bool> may_call_host;

/* The program's mask, while the calling thread has another.  */
inline constinit thread_local std::optional<sigset_t> saved_signal_mask;

/* Gives nothing if no kernel is going to need it.  */
inline std::optional<sigset_t>
program_signal_mask ()
{
  if (saved_signal_mask || !may_call_host)
    return saved_signal_mask;
  sigset_t current;
  pthread_sigmask (SIG_SETMASK, nullptr, &current);
  return current;
}

/* Gives the thread the program's mask for as long as it lives.  */
class programs_signals
{
public:
  programs_signals ()
  {
    if (saved_signal_mask)
      pthread_sigmask (SIG_SETMASK, &*saved_signal_mask, &m_ours.emplace ());
  }
  programs_signals (const programs_signals &) = delete;
  ~programs_signals ()
  {
    if (m_ours)
      pthread_sigmask (SIG_SETMASK, &*m_ours, nullptr);
  }

private:
  std::optional<sigset_t> m_ours;
};

} // namespace gomp::plugin

#endif
