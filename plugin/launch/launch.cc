#include "plugin/launch/launch.h"

#include "base/launch-args.h"
#include "plugin/abi/entry.h"
#include "plugin/abi/profiling.h"
#include "plugin/device/traced-work.h"

#include <cstring>

namespace gomp::plugin
{

int
teams_of (int asked)
{
  return asked == launch_args::no_teams ? 1 : asked;
}

namespace
{

/* One OpenMP region, from its place at the gate to its last download.  Its
   owner either calls run, or calls poll until that is done.  */
class region_launch
{
public:
  region_launch (device &dev, goacc_asyncqueue &queue,
                 const gomp_offload_region &what, const geometry &size)
      : m_device (dev), m_queue (queue),
        m_fn (*static_cast<function *> (what.fn)), m_vars (what.vars),
        m_words (what.words), m_timing (what.timing),
        m_asked{ teams_of (what.teams), what.threads }, m_size (size),
        m_downloads (what.downloads, what.download_count), m_in_use (m_fn.home),
        m_pass (dev.gate, { &m_fn.home, m_asked.teams, size.teams, size.threads,
                            size.scratch_bytes, size.has_own_counts,
                            what.teams == launch_args::no_teams })
  {
  }

  status run ();
  result<progress> poll ();

private:
  status reset_number_of_teams ();
  status lease_scratch ();
  void carry_result (launch_request &);
  status launch ();
  status stage_downloads ();
  status finish ();

  device &m_device;
  goacc_asyncqueue &m_queue;
  const function &m_fn;
  void *const m_vars;
  const gomp_offload_words *const m_words;
  gomp_offload_timing *const m_timing;
  const launch_args m_asked;
  geometry m_size;
  /* The downloads that have yet to be queued.  */
  std::span<const gomp_offload_copy> m_downloads;
  const image::use m_in_use;
  launch_gate::pass m_pass;
  /* Set from the launch on.  */
  std::unique_ptr<device_memory::scratch> m_scratch;
  /* The queue for the copies of the kernel's calls, if it can call the host. */
  queue_set::lease m_service;
  /* Nothing may be queued behind such a kernel, not even the event that times
     it.  Streams share hardware queues, so the copies for its calls could be
     held up behind that, for ever.  */
  std::optional<traced_work> m_traced_caller;
  std::unique_ptr<stopwatch> m_watch;
  /* The download that the kernel does itself, to a staging chunk, and where
     that data belongs.  */
  copy_request m_carried = {};
  std::span<carried_word> m_arrivals;
  void *m_carried_to = nullptr;
  bool m_reset_teams = false;
};

copy_request
download_request (const gomp_offload_copy &copy, const kernel *after = nullptr)
{
  return { .way = direction::to_host,
           .dst = copy.dst,
           .src = copy.src,
           .size = copy.size,
           .after = after };
}

/* Only a teams construct sets the device's number of teams, so a region without
   one would see the number of the last that did.  It is left alone if the gate
   has forced an overlap, since the other kernel may still need it.  */
status
region_launch::reset_number_of_teams ()
{
  static constexpr unsigned zero = 0;
  image &home = m_fn.home;
  if (m_size.has_own_counts)
    return {};
  if (m_asked.teams != 1)
    home.had_teams = true;
  else if (home.had_teams && home.last_team && !m_pass.forced ())
    {
      m_reset_teams = true;
      return m_queue.copy (
          { direction::to_device, home.last_team, &zero, sizeof zero }, true);
    }
  return {};
}

/* Where memory is short, the stacks are smaller or fewer teams run at once.  */
status
region_launch::lease_scratch ()
{
  for (;;)
    {
      auto leased = m_device.memory.lease_scratch (m_size.scratch_bytes);
      if (leased.is (cause::out_of_memory)
          && m_fn.code.shrink_stacks (model::openmp, m_size))
        continue;
      if (!leased.is (cause::out_of_memory) || !m_size.self_contained
          || m_size.teams == 1)
        {
          m_scratch = GOMP_TRY (std::move (leased));
          return {};
        }
      m_size.scratch_bytes
          = m_size.scratch_bytes / m_size.teams * (m_size.teams / 2);
      m_size.teams /= 2;
    }
}

/* A trace shows each copy, with its own time.  */
void
region_launch::carry_result (launch_request &request)
{
  if (m_downloads.size () != 1 || trace::on ())
    return;
  m_carried = download_request (m_downloads[0]);
  if (!m_queue.native->can_carry (request, m_carried))
    return;
  m_device.queues.staging.prepare ();
  const size_t count = m_carried.size / sizeof (uint32_t);
  if (void *chunk
      = m_device.queues.staging.take (count * sizeof (carried_word)))
    {
      m_arrivals = { new (chunk) carried_word[count]{}, count };
      m_carried_to = std::exchange (m_carried.dst, chunk);
      request.result = &m_carried;
      m_downloads = {};
    }
}

status
region_launch::launch ()
{
  image &home = m_fn.home;
  kernel &code = m_fn.code;
  GOMP_CHECK (lease_scratch ());
  if (home.icvs)
    m_device.images.icvs.note_use (home.icvs);
  GOMP_CHECK (reset_number_of_teams ());
  GOMP_CHECK (m_device.queues.order_after_standard (m_queue));
  m_pass.note_launch ();

  launch_request request
      = { code, model::openmp, m_size, m_vars, m_scratch->address, nullptr };
  request.asked = { m_asked.teams, m_asked.threads };
  request.words = m_words;
  GOMP_PLUGIN_debug (0, "  %s: kernel %s: launch teams=%u, threads=%u\n",
                     this_backend.name, code.name (), m_size.teams,
                     m_size.threads);
  if (m_timing)
    m_watch = GOMP_TRY (m_queue.native->start_stopwatch ());
  if (!home.calls_host)
    {
      carry_result (request);
      return m_device.memory.launch (m_queue, request);
    }

  m_service = GOMP_TRY (m_device.queues.lend ());
  m_device.queues.staging.prepare ();
  request.service = m_service.get ();
  {
    const auto reserved = GOMP_TRY (m_device.memory.expect_launch (code, true));
    /* If the wait fails, the kernel may never end, so it stays counted.  */
    m_device.callers.enter ();
  }
  m_traced_caller.emplace (m_queue, request);
  status launched = m_device.memory.launch (m_queue, request);
  if (!launched.ok ())
    m_device.callers.leave ();
  return launched;
}

/* Queues behind the kernel those downloads that cannot block.  */
status
region_launch::stage_downloads ()
{
  while (!m_service && !m_downloads.empty ()
         && GOMP_TRY (
             m_queue.stage_download (download_request (m_downloads.front ()))))
    m_downloads = m_downloads.subspan (1);
  return {};
}

/* If the kernel can call the host, it must have ended before this.  A download
   may block, and nobody would answer the kernel meanwhile.  */
status
region_launch::finish ()
{
  if (m_service)
    m_device.callers.leave ();
  m_traced_caller.reset ();
  for (const gomp_offload_copy &each : m_downloads)
    GOMP_CHECK (m_queue.copy (download_request (each, &m_fn.code)));
  GOMP_CHECK (m_queue.synchronize (scope::ours));
  if (m_carried_to)
    {
      auto *to = static_cast<char *> (m_carried_to);
      for (const carried_word &each : m_arrivals)
        to = static_cast<char *> (mempcpy (to, &each.word, sizeof each.word));
      m_device.queues.staging.give_back (m_carried.dst);
    }
  if (m_reset_teams && !m_pass.forced ())
    m_fn.home.had_teams = false;
  return {};
}

status
region_launch::run ()
{
  m_pass.wait ();
  GOMP_CHECK (launch ());
  if (m_service)
    GOMP_CHECK (m_queue.fail (m_queue.serve_until_idle ()));
  if (m_watch)
    GOMP_CHECK (m_watch->stop ());
  else if (!m_service && m_downloads.empty ())
    GOMP_CHECK (m_queue.await_kernel (m_size, m_arrivals));
  GOMP_CHECK (finish ());
  if (m_watch)
    {
      const trace::interval when = GOMP_TRY (m_watch->read ());
      *m_timing = { when.start, when.end, m_size.teams };
    }
  return {};
}

result<progress>
region_launch::poll ()
{
  if (!m_scratch)
    {
      if (!m_pass.admitted ())
        return progress::none;
      GOMP_CHECK (launch ());
      GOMP_CHECK (stage_downloads ());
      return progress::some;
    }
  if (m_service && GOMP_TRY (m_queue.native->serve ()))
    return progress::some;
  if (!GOMP_TRY (m_queue.poll ()))
    return progress::none;
  GOMP_CHECK (finish ());
  return progress::done;
}

/* Launches WHAT, and leaves the polling to the progress engine.  */
status
start_region (device &dev, goacc_asyncqueue &queue, queue_set::lease own,
              const gomp_offload_region &what, const geometry &size)
{
  std::shared_ptr<goacc_asyncqueue> own_queue;
  if (own)
    own_queue = std::move (own);
  auto launch = std::make_shared<region_launch> (dev, queue, what, size);
  GOMP_CHECK (launch->poll ());

  progress_engine::continue_with ([&dev, own_queue, launch, done = what.done,
                                   data = what.data] () mutable {
    progress made = progress::done;
    const status outcome = without_exceptions ([&] () -> status {
      GOMP_CHECK (dev.bind ());
      made = GOMP_TRY (launch->poll ());
      if (made != progress::done)
        return {};
      launch = nullptr;
      own_queue = nullptr;
      return dev.memory.tidy_up ();
    });
    if (made == progress::done)
      done (data, succeeded (outcome.ok () ? outcome : dev.explain (outcome)));
    return made;
  });
  return {};
}

/* The standard queue stages no copy itself, as that would take an event.  If
   the kernel has failed, the wait is what reports it.  */
status
download_and_wait (goacc_asyncqueue &queue, const kernel &launched,
                   std::span<const gomp_offload_copy> downloads)
{
  staging_pool &staging = queue.owner.staging;
  std::vector<void *> chunks;
  status started;
  for (const gomp_offload_copy &each : downloads)
    {
      copy_request request = download_request (each, &launched);
      if (void *chunk = chunks.emplace_back (staging.take (each.size)))
        request.dst = chunk, request.is_staged = true;
      if (started.ok ())
        started = queue.copy (request);
    }
  GOMP_CHECK (queue.synchronize (scope::ours));
  for (size_t i = 0; i < chunks.size (); i++)
    if (chunks[i])
      {
        memcpy (downloads[i].dst, chunks[i], downloads[i].size);
        staging.give_back (chunks[i]);
      }
  return started;
}

} // namespace

status
run_region (device &dev, goacc_asyncqueue *queue,
            const gomp_offload_region &what)
{
  const function &fn = *static_cast<function *> (what.fn);
  queue_set::lease own;
  /* Synchronous copies wait for the standard stream, and libgomp makes them
     under its lock.  So a kernel whose calls need that lock can never go there.
   */
  if (!queue && !what.done && !fn.home.calls_host
      && (!dev.config.overlap || dev.used_by_one_thread ()))
    queue = dev.queues.standard;
  if (!queue)
    {
      own = GOMP_TRY (dev.queues.lend ());
      queue = own.get ();
    }

  const geometry size = GOMP_TRY (
      fn.code.plan_openmp (teams_of (what.teams), what.threads, what.words));
  if (what.done)
    return start_region (dev, *queue, std::move (own), what, size);
  GOMP_CHECK (region_launch (dev, *queue, what, size).run ());
  return dev.memory.tidy_up ();
}

status
launch_openacc (device &dev, goacc_asyncqueue &queue, kernel &code,
                void *arguments, const gomp_offload_words *words,
                openacc_dims dims, std::span<const gomp_offload_copy> downloads)
{
  geometry size = GOMP_TRY (code.plan_openacc (dims, words));
  launch_profile profile (code, size);
  if (!downloads.empty ())
    dev.queues.staging.prepare ();
  std::shared_ptr<device_memory::scratch> scratch;
  while (size.scratch_bytes > 0 && !scratch)
    if (auto shared = dev.memory.share_scratch (size.scratch_bytes, queue);
        !shared.is (cause::out_of_memory)
        || !code.shrink_stacks (model::openacc, size))
      scratch = GOMP_TRY (std::move (shared));
  GOMP_CHECK (dev.memory.launch (
      queue, { code,
               model::openacc,
               size,
               arguments,
               scratch ? scratch->address : nullptr,
               nullptr,
               { int (dims[0]), int (dims[1]), int (dims[2]) },
               nullptr,
               words }));

  /* Either an action keeps the scratch until the kernel ends, or we do.  */
  bool synchronous = queue.kind == stream_kind::standard;
  if (scratch && !synchronous)
    queue.then ([scratch = std::move (scratch)] {});
  profile.enqueued ();
  if (!synchronous)
    return {};
  if (downloads.empty ())
    GOMP_CHECK (queue.await_kernel (size));
  GOMP_CHECK (download_and_wait (queue, code, downloads));
  return dev.memory.catch_up ();
}

status
run_alone (device &dev, kernel &code)
{
  goacc_asyncqueue &queue = *dev.queues.standard;
  geometry size = GOMP_TRY (code.plan_openmp (1, 1, nullptr));
  auto scratch = GOMP_TRY (dev.memory.lease_scratch (size.scratch_bytes));
  GOMP_CHECK (dev.memory.launch (queue, { code, model::openmp, size, nullptr,
                                          scratch->address, nullptr }));
  return queue.synchronize ();
}

} // namespace gomp::plugin
