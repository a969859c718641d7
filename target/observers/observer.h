/* Whatever follows the program's constructs step by step: the checker, and the
   tools of OMPT and OpenACC.

   While there is none, each hook is the test of one flag.  Otherwise each item
   is copied by itself, so that its events are its own.

   Threads: any.  No lock is held in an event.  */

#ifndef GOMP_TARGET_OBSERVERS_OBSERVER_H
#define GOMP_TARGET_OBSERVERS_OBSERVER_H

#include "base/range.h"
#include "libgomp-plugin-extension.h"

#include <atomic>
#include <span>

namespace gomp::target
{

class device;
struct data_environment;
enum class construct_kind;

/* An item has taken a reference to a mapping, or has dropped the last.  */
struct map_event
{
  enum
  {
    found,
    made,
    erased
  } what;
  /* The whole mapping.  */
  range host;
  uintptr_t device;
  /* The item's flags, and its place among those of its construct.  */
  uint16_t flags = 0;
  uint32_t index = 0;
  size_t alignment = 1;
  /* The unused bytes on each side of it on the device.  */
  size_t margin = 0;
  /* Otherwise it is a pointer or an array descriptor.  */
  bool is_data = true;
};

struct copy_event
{
  bool is_upload;
  range host;
  uintptr_t device;
  /* HOST is ours, or is private to a region.  */
  bool is_temporary = false;
  /* It is on a queue for which the program waits.  */
  bool is_async = false;
};

struct launch_event
{
  int teams = 0;
  bool is_async = false;
  /* The plugin fills this in, for OpenMP.  */
  gomp_offload_timing timing = {};
};

class observer
{
public:
  /* Whether it cares for what the calling thread is doing.  */
  virtual bool
  is_active ()
  {
    return true;
  }

  /* As in program_call, whose address is FRAME.  */
  virtual void
  begin_call (const char * /* name */, const void * /* frame */)
  {
  }
  virtual void
  end_call ()
  {
  }

  /* These are for OpenMP.  Each end of a data region is a construct.  */
  virtual void
  begin_construct (device &, construct_kind, bool /* nowait */)
  {
  }
  virtual void
  end_construct (device &)
  {
  }

  /* A mapping is made before its copies, and erased after them.  */
  virtual void
  map (device &, const map_event &)
  {
  }
  virtual void
  begin_copy (device &, const copy_event &)
  {
  }
  virtual void
  end_copy (device &, const copy_event &)
  {
  }
  virtual void
  begin_launch (device &, const launch_event &)
  {
  }
  virtual void
  end_launch (device &, const launch_event &)
  {
  }

  /* omp_target_alloc has made BLOCK, or omp_target_free is about to free it. */
  virtual void
  allocate (device &, range /* block */, bool /* frees */)
  {
  }

  /* The thread waits for the tasks that it has made outside any team.  */
  virtual void
  wait ()
  {
  }

  /* A kernel has faulted.  Locks may be held.  */
  virtual void
  fault (device &)
  {
  }

protected:
  ~observer () = default;
};

[[gnu::visibility ("hidden")]] extern std::atomic<bool> known_to_be_unobserved;
[[gnu::cold]] bool find_out_if_observed ();

/* The first call looks for tools.  */
inline bool
observed ()
{
  return !known_to_be_unobserved.load (std::memory_order_relaxed)
         && find_out_if_observed ();
}

/* It is never removed.  */
void add_observer (observer &);
std::span<observer *const> observers ();

/* Whether there is an OMPT tool.  It needs all events of a construct to come on
   one thread.  */
bool has_openmp_tool ();

device &device_of (data_environment &);

template <auto Event>
void
notify (auto &&...arguments)
{
  if (observed ()) [[unlikely]]
    for (observer *each : observers ())
      if (each->is_active ())
        (each->*Event) (arguments...);
}

/* An OpenMP construct on DEV, if that is not null, for as long as this lives.
 */
class observed_construct
{
public:
  observed_construct (device *dev, construct_kind kind, bool nowait = false)
      : m_device (dev)
  {
    if (dev)
      notify<&observer::begin_construct> (*dev, kind, nowait);
  }
  observed_construct (const observed_construct &) = delete;
  ~observed_construct ()
  {
    if (m_device)
      notify<&observer::end_construct> (*m_device);
  }

private:
  device *const m_device;
};

} // namespace gomp::target

#endif
