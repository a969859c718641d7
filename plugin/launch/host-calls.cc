#include "plugin/launch/host-calls.h"

#include "base/inheritance.h"
#include "base/libgomp-version.h"
#include "plugin/device/fp-environment.h"
#include "plugin/device/signal-mask.h"
#include "plugin/device/traced-work.h"
#include "plugin/queue/queue-set.h"

namespace gomp::plugin
{

/* The room for replies in the innermost call that this thread serves.  */
static thread_local const std::span<gomp_offload_reply> *present_call;

bool
in_host_call ()
{
  return present_call;
}

bool
reply_to_host_call (const gomp_offload_reply *replies, size_t count)
{
  if (!present_call || count > present_call->size ())
    return false;
  std::copy_n (replies, count, present_call->begin ());
  return true;
}

/* GCC 13's libgomp takes these in place of a queue.  It holds the device's
   lock, so a failure waits in the queue until the call has returned.  */
template <direction way>
static void
copy_for_gcc_13 (void *dst, const void *src, size_t size, void *token)
{
  auto &service = *static_cast<goacc_asyncqueue *> (token);
  if (size > 0 && service.fail (service.copy ({ way, dst, src, size })).ok ())
    (void)service.synchronize ();
}

status
serve_host_call (const host_call &call, goacc_asyncqueue &service,
                 std::span<gomp_offload_reply> replies)
{
  const trace::timed_scope traced ([&] { return make_event (call, service); });
  /* A thread that the call starts must not pass for one of ours.  */
  std::optional<thread_renamed> as_programs;
  if (on_own_thread ())
    as_programs.emplace ("omp-ancestor");
  const auto *outer = std::exchange (present_call, &replies);
  in_program_fp_environment ([&] {
    const programs_signals unblocked;
    GOMP_PLUGIN_target_rev (
        call.fn, call.count, call.addrs, call.sizes, call.kinds,
        call.device_num,
        libgomp_release () < 14
            ? reinterpret_cast<void *> (copy_for_gcc_13<direction::to_host>)
            : &service,
        copy_for_gcc_13<direction::to_device>, &service);
  });
  present_call = outer;

  /* The function may have used another device.  */
  GOMP_CHECK (service.owner.native.bind ());
  return service.synchronize ();
}

void
host_callers::enter ()
{
  std::lock_guard guard (m_lock);
  m_running++;
}

void
host_callers::leave ()
{
  std::lock_guard guard (m_lock);
  if (--m_running == 0)
    for (auto &work : std::exchange (m_postponed, {}))
      work ();
}

std::unique_lock<std::mutex>
host_callers::exclude ()
{
  std::unique_lock guard (m_lock);
  if (any ())
    guard.unlock ();
  return guard;
}

bool
host_callers::when_none (std::function<void ()> work)
{
  std::lock_guard guard (m_lock);
  if (any ())
    m_postponed.push_back (std::move (work));
  else
    work ();
  return !any ();
}

} // namespace gomp::plugin
