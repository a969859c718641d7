#include "target/observers/observer.h"

#include "target/check/checker.h"
#include "target/device/runtime.h"
#include "target/observers/ompt.h"
#include "target/observers/openacc-tools.h"
#include "target/transfer/async-queue.h"
#include "target/transfer/transfer.h"

namespace gomp::target
{

constinit std::atomic<bool> known_to_be_unobserved;

/* The checker or an OMPT tool, and OpenACC's tools.  */
static constinit std::array<observer *, 2> all_observers = {};
static constinit std::atomic<size_t> observer_count;
static constinit std::mutex observers_lock;
static constinit std::atomic<bool> has_tool;

void
add_observer (observer &newcomer)
{
  std::lock_guard guard (observers_lock);
  all_observers[observer_count] = &newcomer;
  observer_count++;
  known_to_be_unobserved = false;
}

std::span<observer *const>
observers ()
{
  return std::span (all_observers).first (observer_count);
}

/* A tool may call the runtime as it starts.  */
bool
find_out_if_observed ()
{
  static constinit std::once_flag search;
  static thread_local bool searching;
  if (searching)
    return false;
  std::call_once (search, [] {
    searching = true;
    has_tool = !start_checker () && start_ompt ();
    openacc::start_linked_tools ();
    searching = false;
    std::lock_guard guard (observers_lock);
    known_to_be_unobserved = observer_count == 0;
  });
  return std::ranges::any_of (observers (), &observer::is_active);
}

bool
has_openmp_tool ()
{
  return observed () && has_tool;
}

device &
device_of (data_environment &env)
{
  return **std::ranges::find (devices (), &env,
                              [] (device *each) { return &each->env; });
}

/* The checker compares memory after each copy, so it waits even for a queue. */
status
transfer::copy_observed ()
{
  device &dev = device_of (m_env);
  auto settle = [&] { return m_async ? m_async->settle () : status (); };
  auto upload_one = [&] (const gomp_offload_copy &copy, bool is_temporary) {
    if (m_async)
      return is_temporary || m_async->can_read_now (copy)
                 ? m_async->upload_temporary (copy)
                 : m_async->upload (copy);
    return is_temporary && m_precedes_launch ? upload_ahead (m_env, copy)
                                             : upload_directly (m_env, copy);
  };
  auto copy_one = [&] (const gomp_offload_copy &copy, bool is_upload,
                       bool is_temporary) {
    const copy_event event
        = { is_upload,
            range::of (as_address (is_upload ? copy.src : copy.dst), copy.size),
            as_address (is_upload ? copy.dst : copy.src), is_temporary,
            m_async != nullptr };
    notify<&observer::begin_copy> (dev, event);
    GOMP_CHECK (is_upload ? upload_one (copy, is_temporary)
                : m_async ? m_async->download (copy)
                          : download_directly (m_env, copy));
    GOMP_CHECK (settle ());
    notify<&observer::end_copy> (dev, event);
    return status ();
  };

  GOMP_CHECK (settle ());
  for (const map_event &event : events)
    if (event.what != map_event::erased)
      notify<&observer::map> (dev, event);
  GOMP_CHECK (uploads.for_each_upload (
      [&] (const gomp_offload_copy &copy, bool is_temporary) {
        return copy_one (copy, true, is_temporary);
      }));
  if (!m_taking_back)
    GOMP_CHECK (move_loans ());
  GOMP_CHECK (downloads.for_each_download ([&] (const gomp_offload_copy &copy) {
    return copy_one (copy, false, false);
  }));
  for (const map_event &event : events)
    if (event.what == map_event::erased)
      notify<&observer::map> (dev, event);
  return {};
}

} // namespace gomp::target
