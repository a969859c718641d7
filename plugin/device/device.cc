#include "plugin/device/device.h"

#include "base/backoff.h"
#include "base/misspellings.h"
#include "base/process.h"
#include "plugin/abi/client.h"
#include "plugin/abi/info.h"
#include "plugin/device/fp-environment.h"
#include "plugin/device/last-thread.h"
#include "plugin/device/report.h"
#include "plugin/device/stock-threads.h"
#include "plugin/device/traced-work.h"

#include <span>

/* Weak, since it is not among what libgomp promises a plugin.  */
extern "C" [[gnu::weak]] int omp_get_level ();

namespace gomp::plugin
{

device::device (int ord, std::unique_ptr<native_device> opened,
                const settings &chosen)
    : config (chosen), native (std::move (opened)),
      queues (ord, *native, config), memory (queues, callers, engine, config),
      copier (*native, callers, config),
      downloads (queues, callers, copier.threads_allowed ()),
      gate (config.overlap, device_memory::default_limit (*native)),
      images (*this, *native), engine (config.spin)
{
}

status
device::bind ()
{
  if (!m_shared && std::this_thread::get_id () != m_opener)
    m_shared = true;
  return native->bind ();
}

status
device::post (std::function<void ()> job)
{
  m_shared = true;
  if (!progress_engine::in_step ())
    GOMP_CHECK (queues.check_standard ());
  return engine.post ([job = std::move (job)] {
    job ();
    return progress::done;
  });
}

bool
device::used_by_one_thread () const
{
  return config.single_thread_fast_path && !m_shared && omp_get_level
         && omp_get_level () == 0;
}

namespace
{

struct slot
{
  /* Held while opening and closing.  */
  std::mutex lock;
  unsigned owners = 0;
  std::atomic<device *> open = nullptr;
  /* Devices whose context is gone.  Their handles dangle, so none is freed.  */
  std::vector<device *> abandoned;
};

} // namespace

/* Never freed, since exit handlers use the devices.  */
static constinit std::span<slot> slots;

int
count_devices ()
{
  static constinit std::once_flag once;
  std::call_once (once, [] {
    const fp_traps_off untrapped;
    const trace::timed_scope traced (
        [] { return make_event (-1, trace::kind::start_up, "driver"); });
    result<int> count = this_backend.discover ();
    if (!count.ok ())
      {
        note_why_no_devices (
            format ("the driver does not start: %s", count.message ()));
        succeeded (count.adding (
            format ("; not using %s devices", this_backend.name)));
      }
    else if (*count > 0)
      {
        slots = { new slot[*count], static_cast<size_t> (*count) };
        watch_for_fork ();
        exit_with_last_thread ();
      }
  });
  return static_cast<int> (slots.size ());
}

static result<slot *>
find_slot (int ord)
{
  if (in_forked_child ())
    return failure (
        "a forked child cannot use the %s devices of its parent; fork before "
        "any call that uses or counts devices, or call exec",
        this_backend.name);
  if (ord < 0 || ord >= count_devices ())
    return failure ("there is no %s device %d", this_backend.name, ord);
  return &slots[ord];
}

result<device *>
find_device (int ord)
{
  if (device *found = GOMP_TRY (find_slot (ord))->open)
    return found;
  return failure ("%s device %d is not initialized", this_backend.name, ord);
}

bool
was_reset (int ord)
{
  result<device *> found = find_device (ord);
  return found.ok () && (*found)->native->was_reset ();
}

static status
finish_work (device &dev)
{
  GOMP_CHECK (dev.native->bind ());
  return dev.queues.synchronize ();
}

static status
finish_before_closing (device &closing, bool to_be_freed)
{
  GOMP_CHECK (finish_work (closing));
  GOMP_CHECK (closing.images.finish (to_be_freed));
  if (!to_be_freed)
    return {};
  return poll_until (false, [&] () -> result<bool> {
    if (closing.callers.any ())
      return failure ("cannot shut a device down while a region that calls the "
                      "host is running; wait for it first");
    return closing.engine.idle ();
  });
}

/* Work that nobody has waited for finishes here, before libgomp's handler takes
   the locks that it needs, or destructors free the memory that it writes.  An
   exit from within such work cannot wait.  */
static void
finish_work_at_exit ()
{
  if (in_forked_child ())
    return;
  yield_to_dying_thread ();
  if (dying ())
    return;
  await_stock_threads ();
  if (in_host_call () || progress_engine::in_step () || in_completion_action ())
    return;
  const fp_traps_off untrapped;
  for (slot &each : slots)
    if (device *open = each.open)
      {
        (void)poll_until (false, [open] {
          return result<bool> (open->engine.idle () || dying ());
        });
        if (dying ())
          return;
        if (status finished = finish_work (*open);
            !finished.is (cause::driver_gone))
          succeed_or_die (open->explain (finished));
      }
}

/* A device that was reset cannot be freed, as its handles are dangling.  Its
   threads can end, unless they still have work that is going to fail.  */
static void
abandon (slot &place, device &dev)
{
  place.abandoned.push_back (&dev);
  if (exiting () || !dev.engine.idle ())
    return;
  dev.engine.stop ();
  dev.memory.stop_threads ();
  dev.copier.stop_threads ();
  dev.downloads.stop_threads ();
  dev.native->stop_threads ();
}

status
open_device (int ord)
{
  slot &place = *GOMP_TRY (find_slot (ord));
  std::lock_guard guard (place.lock);
  if (!place.open || place.open.load ()->native->was_reset ())
    {
      settings config = GOMP_TRY (read_settings (this_backend.name));
      GOMP_CHECK (trace::check_start ());
      const trace::timed_scope traced (
          [ord] { return make_event (ord, trace::kind::start_up, "device"); });
      auto opened = std::make_unique<device> (
          ord, GOMP_TRY (this_backend.open (ord, config)), config);
      GOMP_CHECK (opened->queues.start ());
      if (device *reset = place.open.exchange (opened.release ()))
        abandon (place, *reset);
      static constinit std::once_flag once;
      std::call_once (once, [&] {
        if (config.warn && !client ())
          for (const std::string &sentence : misspelt_settings ())
            GOMP_PLUGIN_error ("%s", sentence.c_str ());
        atexit (finish_work_at_exit);
        watch_for_exit ();
      });
    }
  place.owners++;
  return {};
}

bool
is_closed (int ord)
{
  result<slot *> place = find_slot (ord);
  if (!place.ok ())
    return false;
  std::lock_guard guard ((*place)->lock);
  return (*place)->owners == 0;
}

/* At exit the work is finished but nothing is freed: other threads may still
   be offloading, and the driver is about to free it all anyway.  */
status
close_device (int ord)
{
  if (in_forked_child () || dying ())
    return {};

  slot &place = *GOMP_TRY (find_slot (ord));
  std::lock_guard guard (place.lock);
  if (place.owners == 0)
    return {};
  if (--place.owners > 0)
    return {};

  bool to_be_freed = !exiting ();
  device *closing = place.open;
  status finished = finish_before_closing (*closing, to_be_freed);
  if (finished.is (cause::driver_gone))
    {
      abandon (place, *place.open.exchange (nullptr));
      return {};
    }
  GOMP_CHECK (closing->explain (finished));
  if (to_be_freed)
    delete place.open.exchange (nullptr);
  return {};
}

} // namespace gomp::plugin
