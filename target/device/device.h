/* One device: starting and stopping it, its images and its ICVs.

   Threads: any.  M_LIFE is held to start and stop the device, and to load and
   unload images.  Reverse offload never takes it.  The tables of functions have
   a lock of their own, since a fault's report reads them, and a copy under the
   data environment's lock can be what overlaps the fault.  */

#ifndef GOMP_TARGET_DEVICE_DEVICE_H
#define GOMP_TARGET_DEVICE_DEVICE_H

#include "base/launch-args.h"
#include "target/device/registry.h"
#include "target/map/data-environment.h"
#include "target/map/kinds.h"

#include <atomic>
#include <functional>
#include <thread>
#include <unordered_map>

namespace gomp::target
{

using host_function = void (*) (void *);

enum class model
{
  openmp,
  openacc
};

/* All of the program's code and variables that a call names.  */
struct host_uses
{
  host_function region = nullptr;
  map_list maps{};
};

class device
{
public:
  device (const plugin_calls &, int ord, int number, const settings &);

  data_environment env;
  /* As OpenMP numbers it, among the devices of all plugins.  */
  const int number;
  const int type;
  /* Its driver lasts until all of the program's exit handlers have run.  */
  bool outlives_handlers = false;
  /* The jobs that have been launched and are not complete; see tasks/job.h.  */
  std::atomic<size_t> unfinished_jobs = 0;
  /* Destroys OpenACC's queues, if it has any.  */
  std::function<status ()> close_queues;

  /* Starts the device, also after a reset that lost no data, and loads the
     images that it lacks.  Gives false if it has been stopped.  Loading can
     wait for running kernels, which may be waiting for the caller.  So while
     any run, an image is loaded only if USES names something in it.  */
  bool prepare (model user = model::openmp,
                const std::optional<host_uses> &uses = {});
  bool
  running () const
  {
    return m_state == state::running;
  }
  bool
  serves_openmp () const
  {
    return m_serves_openmp && running ();
  }

  void unload (const image_record &);

  bool
  has_destructors () const
  {
    return running () && env.calls.has_destructors (env.ord);
  }

  /* Stops it for good, at exit.  */
  void stop ();

  /* Drops what OpenACC has mapped.  Unless OpenMP has used the device too, it
     is then shut down, and prepare can start it again.  */
  status end_openacc ();

  /* Its name in omp_get_uid_from_device.  The string is never freed.  */
  const char *unique_id ();

  /* Whether the program has regions, but no code for this device.  They then
     run on the host, so its data must be there.  */
  bool is_bypassed ();
  bool
  has_had_code () const
  {
    return m_has_had_code;
  }

  /* The plugin's handle for the region FN, or null.  */
  void *kernel_for (host_function fn);

  /* Whether a construct has asked for one.  */
  bool
  has_had_regions () const
  {
    return m_has_had_regions;
  }

  /* The function for which a kernel calls ADDRESS, or null.  */
  host_function called_as (uint64_t address);

  /* ASKED, with the ICVs for the counts that are zero.  */
  result<launch_args> counts_for (launch_args asked);

  /* As the plugin's takes_words, unless a tool or a setting wants an upload. */
  const gomp_offload_entry_set *takes_words (void *kernel, launch_args,
                                             const unsigned *dims) const;
  void note_region_end (launch_args asked);

  /* Ends the process unless OUTCOME is success.  Hold no lock.  */
  void
  require (const status &outcome) const
  {
    if (!outcome.ok ())
      fail (outcome);
  }
  [[noreturn]] void fail (const status &) const;

private:
  enum class state
  {
    fresh,
    running,
    stopped
  };

  struct loaded_image
  {
    image_record record;
    std::vector<uint64_t> reverse_addresses;
    /* Its variables' addresses on the device.  */
    std::vector<uintptr_t> variables;
    std::shared_ptr<std::vector<data_environment::duplicate>> duplicates
        = std::make_shared<std::vector<data_environment::duplicate>> ();
  };

  bool holds_programs_data ();
  bool can_put_off_loading (const host_uses &) const;
  status start_and_load ();
  status shut_down ();
  status load (const image_record &);
  status add_variable (loaded_image &, const image_record::variable &,
                       addr_pair on_device);
  status hand_over_variables (const loaded_image &);
  void remove_variable (const image_record::variable &, uintptr_t on_device,
                        transfer &);
  status drop (const loaded_image &);
  void drop_openacc_mappings ();
  status refresh_icvs ();

  std::mutex m_life;
  std::atomic<state> m_state = state::fresh;
  std::atomic<bool> m_serves_openmp = false;
  std::thread::id m_stopped_by;
  bool m_started_before = false;
  std::atomic<uint64_t> m_generation = 0;
  std::vector<loaded_image> m_images;
  std::string m_unique_id;
  std::atomic<bool> m_has_had_code = false, m_bypassed = false;
  std::atomic<uint64_t> m_bypassed_as_of = 0;

  std::atomic<bool> m_has_had_regions = false;
  std::mutex m_functions_lock;
  std::unordered_map<uintptr_t, void *> m_kernels;
  std::unordered_map<uint64_t, uintptr_t> m_reverse_functions;

  /* Device code can set these ICVs, but only outside a teams construct.  So
     they are fetched again only if a region without teams has run since the
     last time.  */
  std::atomic<int> m_teams = 0, m_teams_thread_limit = 0;
  std::atomic<uint64_t> m_plain_regions = 0, m_icvs_as_of = 0;
};

} // namespace gomp::target

#endif
