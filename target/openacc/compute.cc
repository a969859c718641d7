#include "target/openacc/compute.h"
#include "target/device/environment.h"
#include "target/device/fallback.h"
#include "target/device/runtime.h"
#include "target/diagnosis.h"
#include "target/map/allocatables.h"
#include "target/map/in-place.h"
#include "target/openacc/devices.h"
#include "target/openmp/execution.h"
#include "target/program-call.h"

namespace gomp::target::openacc
{
namespace
{

/* A construct on a GPU.  If it is asynchronous, the table has its final state
   when this ends, though the queue may have done nothing yet.  */
class launch
{
public:
  launch (device &gpu, queue_table &queues, int async)
      : m_gpu (gpu), m_env (gpu.env), m_queue (queues.obtain (async))
  {
  }

  void map (const map_list &, void *kernel, launch_dims, bool observed);
  void run (void *kernel, launch_dims);
  void unmap ();

private:
  device &m_gpu;
  data_environment &m_env;
  async_queue *const m_queue;

  arena m_arena;
  item_list m_items{ &m_arena };
  entry m_entry{ &m_arena };
  transfer m_first{ m_env, m_queue, &m_arena };
};

/* That is right if GCC has made the clause, but may be a mistake in one that
   the program has.  */
void
warn_of_part (const entry::part &found)
{
  static constinit std::atomic<bool> warned;
  if (!warned.exchange (true))
    warn (with_sources (
              format ("a region maps data of which only %zu bytes are present, "
                      "and must use no others%s\n  name the part that it uses "
                      "in a clause of the region",
                      found.mapped.size (), asked_for (found.whole).c_str ()))
              .c_str ());
}

void
launch::map (const map_list &maps, void *kernel, launch_dims dims,
             bool observed)
{
  m_gpu.require (read_clauses (maps, directive::compute, m_items));
  if (m_env.shares_memory)
    allow_absence (m_items, directive::compute);
  m_gpu.require (map_allocatables (m_env, m_items, false));
  /* A profiling tool expects the events of each copy.  */
  if (!m_queue && !observed)
    keep_in_place (m_env, m_items);
  m_gpu.require (map_enter (
      m_env, m_items, purpose::region, m_first, m_entry,
      { .kernel = kernel,
        .observed = observed,
        .may_be_data
        = observed ? nullptr : m_gpu.takes_words (kernel, {}, dims.data ()) }));
  if (!m_entry.partly_present.empty () && m_env.settings.warn)
    warn_of_part (m_entry.partly_present.front ());
  m_first.precede_launch ();
  m_gpu.require (m_first.send ());
}

void
launch::run (void *kernel, launch_dims dims)
{
  void *const arguments = as_pointer (m_entry.arguments);
  stray_pointers::note (arguments, m_entry.strays);
  m_entry.prefetch.prepare_downloads (m_env.settings.target_merge, true);
  const auto downloads = m_entry.prefetch.copies ();
  const launch_event seen = { .is_async = m_queue != nullptr };
  notify<&observer::begin_launch> (m_gpu, seen);
  if (!m_env.calls.launch_openacc (m_queue ? m_queue->handle : nullptr, kernel,
                                   arguments, dims.data (), downloads.data (),
                                   downloads.size (), &m_entry.words))
    m_gpu.fail (reported_failure ());
  if (m_queue)
    m_gpu.require (m_queue->settle ());
  notify<&observer::end_launch> (m_gpu, seen);
  m_first.kept_arguments ().give_back (std::move (m_entry.kept));
}

void
launch::unmap ()
{
  transfer last (m_env, m_queue, &m_arena);
  m_gpu.require (map_exit (m_env, m_items, last, &m_entry, &m_first));
  if (!m_queue)
    end_in_place (m_env);
  m_gpu.require (last.send ());
}

} // namespace

void
compute (host_function fn, const map_list &maps, launch_dims dims,
         const conditions &when)
{
  accelerator &where = current (parent::parallel);
  profile watch = where.start_profile ();
  const profile::span whole (watch, event::compute_construct, parent::parallel);

  if (when.on_host || where.is_host ())
    {
      if (!when.waits.empty () && where.gpu_if_alive ())
        where.queues ().wait_clause (when.waits, acc_async_sync);
      if (!when.on_host && devices ().empty ()
          && environment::initial ().openacc_device_type ().empty ())
        warn_of_fallback (0);
      watch.set_host ();
      const trace::call_scope programs_own;
      const host_fallback meanwhile;
      return fn (maps.addresses);
    }

  device &gpu = *where.gpu ();
  void *kernel = gpu.kernel_for (fn);
  if (!kernel)
    gpu.fail (
        failure ("target function wasn't mapped: build with -foffload for "
                 "this GPU, or set ACC_DEVICE_TYPE=host")
            .adding (why_not_offloaded (model::openacc)));
  watch.set_async (when.async);
  where.queues ().wait_clause (when.waits, when.async);

  /* This ends only once the region has freed its memory.  */
  std::optional<profile::span> leaving;
  launch region (gpu, where.queues (), when.async);
  {
    const profile::span entering (watch, event::enter_data, parent::parallel,
                                  true);
    region.map (maps, kernel, dims, bool (watch));
  }
  region.run (kernel, dims);
  leaving.emplace (watch, event::exit_data, parent::parallel, true);
  region.unmap ();
}

} // namespace gomp::target::openacc
