#include "target/openmp/construct-jobs.h"
#include "target/check/checker.h"
#include "target/errors.h"
#include "target/observers/helper-threads.h"

#include <cfenv>

namespace gomp::target
{

/* The arena is large for a thread with a small stack, and deferring goes deep
   into libgomp.  So only this frame has one.  */
[[gnu::noinline]] void
run_now (device &dev, const construct &what)
{
  const observed_construct seen (&dev, what.kind, what.nowait);
  arena memory;
  if (what.kind == construct_kind::update)
    update_data (dev, what.maps, memory);
  else if (what.kind == construct_kind::region
           || !only_counts (dev, what, memory))
    execution (dev, what, false, memory).finish ();
}

keeping
kept_for (const construct &what)
{
  return what.kind == construct_kind::region ? keeping::temporaries
                                             : keeping::no_temporaries;
}

namespace
{

size_t
private_bytes (std::span<const map_item> items)
{
  size_t sum = 0;
  for (const map_item &item : items)
    if (item.what == role::private_copy)
      sum += item.where.size ();
  return sum;
}

class construct_job : public job
{
public:
  /* If it is SYNCHRONOUS, the thread that starts it does it all.  */
  construct_job (device &dev, const construct &what,
                 std::span<const map_item> items, void **depend, bool urgent,
                 bool synchronous)
      : job (dev, private_bytes (items)), m_construct (what),
        m_synchronous (synchronous),
        m_captured (bytes_per_item * what.maps.count + 1,
                    std::pmr::new_delete_resource ())
  {
    m_urgent = urgent || synchronous;
    m_construct.maps
        = capture (dev, what.maps, items, kept_for (what), depend, m_captured);
    if ((depend || would_start_late ()) && what.kind != construct_kind::update)
      m_forecast.emplace (dev.env, items, what.kind);
  }

  bool
  is_region () const override
  {
    return m_construct.kind == construct_kind::region;
  }

  void
  announce () const override
  {
    const data_environment &env = m_device.env;
    if (is_region () ? !env.calls.expect_region (m_construct.kernel)
                     : m_construct.kind == construct_kind::exit_data
                           && !env.calls.expect_frees (env.ord))
      m_device.fail (reported_failure ());
  }

protected:
  static constexpr size_t bytes_per_item = 24;

  /* What only a job that has started needs.  */
  struct running
  {
    running (device &dev, const construct &what, bool deferred)
        : steps (dev, what, deferred, memory)
    {
    }
    std::pmr::monotonic_buffer_resource memory{
      std::pmr::new_delete_resource ()
    };
    execution steps;
  };

  bool
  is_put_off (bool returning, const std::function<void ()> &retry) override
  {
    return put_off (m_device, m_construct, returning, retry);
  }

  bool
  start () override
  {
    if (m_synchronous)
      return run_now (m_device, m_construct), false;
    m_running = std::make_unique<running> (m_device, m_construct, true);
    m_forecast.reset ();
    return m_running->steps.offer ();
  }

  void
  resume () override
  {
    if (m_construct.kind == construct_kind::region)
      {
        m_running->steps.before_kernel ();
        return m_running->steps.launch (after_kernel, this);
      }
    if (!exiting ())
      m_running->steps.finish ();
    complete ();
  }

  static void
  after_kernel (void *data, bool ok)
  {
    auto &self = *static_cast<construct_job *> (data);
    self.in_callers_context ([&] {
      if (!ok)
        self.m_device.fail (reported_failure ());
      self.m_running->steps.after_kernel (self.dead_memory ());
      self.complete ();
    });
  }

  construct m_construct;
  const bool m_synchronous;
  std::pmr::monotonic_buffer_resource m_captured;
  std::unique_ptr<running> m_running;
  std::optional<forecast> m_forecast;
};

/* A region under the checker.  The thread that starts it does all but the
   launch, unless the kernel outlasts the wait for it.  */
class checked_region_job final : public construct_job
{
public:
  using construct_job::construct_job;

private:
  bool
  start () override
  {
    const observed_construct seen (&m_device, m_construct.kind, true);
    m_running = std::make_unique<running> (m_device, m_construct, true);
    m_running->steps.before_kernel ();
    post (launch_kernel);
    if (!attend ([&] { return m_awaited == 1; }))
      return true;
    m_running->steps.after_kernel (dead_memory ());
    return false;
  }

  void
  resume () override
  {
    arrive ();
  }

  static void
  launch_kernel (void *data)
  {
    auto &self = *static_cast<checked_region_job *> (static_cast<job *> (data));
    const trace::call_scope traced ({ "deferred work", self.m_caller });
    without_exceptions (
        [&] { self.m_running->steps.launch (kernel_ended, &self); });
  }

  static void
  kernel_ended (void *data, bool ok)
  {
    auto &self = *static_cast<checked_region_job *> (data);
    if (!ok)
      self.in_callers_context (
          [&] { self.m_device.fail (reported_failure ()); });
    self.arrive ();
  }

  void
  arrive ()
  {
    if (--m_awaited == 0)
      in_callers_context ([&] {
        m_running->steps.after_kernel (dead_memory ());
        complete ();
      });
  }

  /* The end of the kernel, and the call of resume.  */
  std::atomic<int> m_awaited = 2;
};

/* A region that an OMPT tool follows.  A helper thread does it all, and the one
   that starts it waits only until the inputs have been read.  */
class profiled_region_job final : public construct_job
{
public:
  using construct_job::construct_job;

private:
  bool
  start () override
  {
    if (!m_device.env.calls.expect_post (m_device.env.ord))
      m_device.fail (reported_failure ());
    const auto stage = m_stage;
    m_device.require (run_on_helper ([this, stage] {
      std::fesetenv (&m_fp_environment);
      in_callers_context ([&] { run (*stage); });
      advance (*stage);
    }));
    stage->wait (0);
    return true;
  }

  void
  resume () override
  {
    m_stage->wait (1);
    complete ();
  }

  void
  run (std::atomic<int> &stage)
  {
    const observed_construct seen (&m_device, m_construct.kind, true);
    m_running = std::make_unique<running> (m_device, m_construct, true);
    m_running->steps.before_kernel ();
    advance (stage);
    m_running->steps.launch (nullptr, nullptr);
    m_running->steps.after_kernel (dead_memory ());
  }

  static void
  advance (std::atomic<int> &stage)
  {
    stage++;
    stage.notify_all ();
  }

  /* An ancestor region gets that of the thread which made the job.  */
  const std::fenv_t m_fp_environment = [] {
    std::fenv_t present;
    std::fegetenv (&present);
    return present;
  }();
  /* It rises before the kernel and at the end, when the job may be deleted.  */
  const std::shared_ptr<std::atomic<int>> m_stage
      = std::make_shared<std::atomic<int>> ();
};

} // namespace

/* Observers need the copies of a construct to stay on one thread.  */
std::unique_ptr<job>
make_job (device &dev, const construct &what, std::span<const map_item> items,
          void **depend, bool urgent, bool at_once)
{
  if (dev.env.settings.check || has_openmp_tool ())
    {
      if (at_once || what.kind != construct_kind::region)
        at_once = true;
      else if (dev.env.settings.check)
        return std::make_unique<checked_region_job> (dev, what, items, depend,
                                                     urgent, false);
      else
        return std::make_unique<profiled_region_job> (dev, what, items, depend,
                                                      urgent, false);
    }
  return std::make_unique<construct_job> (dev, what, items, depend, urgent,
                                          at_once);
}

} // namespace gomp::target
