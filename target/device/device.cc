#include "target/device/device.h"
#include "base/host-pages.h"
#include "base/loaded-object.h"
#include "target/device/environment.h"
#include "target/errors.h"
#include "target/map/allocatables.h"
#include "target/tasks/fortran-code.h"
#include "target/tasks/host-tasks.h"
#include "target/tasks/job.h"
#include "target/transfer/transfer.h"

#include <cstdlib>

namespace gomp::target
{

device::device (const plugin_calls &calls, int ord, int number,
                const gomp::settings &settings)
    : env (calls, ord, settings), number (number), type (calls.get_type ())
{
  env.stock_defers_regions = type == OFFLOAD_TARGET_TYPE_GCN;
}

void
device::fail (const status &failure) const
{
  /* If the device is lost, the plugin has already said why.  */
  fatal (env.calls.dying () ? reported_failure () : failure, env.calls.die);
}

/* Starting and stopping.  */

bool
device::can_put_off_loading (const host_uses &uses) const
{
  if (!env.calls.load_would_wait (env.ord))
    return false;
  for (const image_record &image : registry::images_for (type))
    {
      auto is_in_image
          = [home = loaded_object::holding (image.host_table)] (
                const void *address) { return !home || home->holds (address); };
      if (image.generation > m_generation
          && (is_in_image (reinterpret_cast<void *> (uses.region))
              || std::any_of (uses.maps.addresses,
                              uses.maps.addresses + uses.maps.count,
                              is_in_image)))
        return false;
    }
  return true;
}

bool
device::prepare (model user, const std::optional<host_uses> &uses)
{
  if (in_forked_child ())
    fail (failure ("a forked child cannot use the devices of its parent; fork "
                   "before the first use of a device, or call exec"));
  if ((m_serves_openmp || user == model::openacc) && running ()
      && (m_generation == registry::generation ()
          || (uses && can_put_off_loading (*uses)))
      && !env.calls.was_reset (env.ord))
    return true;

  std::unique_lock guard (m_life);
  if (m_state == state::stopped)
    {
      /* A thread that main has left running must not change the exit status, by
         an error or by running device code on the host.  */
      const bool is_other_thread = m_stopped_by != std::this_thread::get_id ();
      guard.unlock ();
      if (is_other_thread)
        await_end_of_process ();
      return false;
    }
  if (user == model::openmp)
    m_serves_openmp = true;
  status outcome = start_and_load ();
  guard.unlock ();
  require (outcome);
  return true;
}

bool
device::holds_programs_data ()
{
  std::lock_guard guard (env.lock);
  return env.programs_blocks > 0
         || std::ranges::any_of (env.table.mappings (),
                                 [] (const mapping &each) {
                                   return each.kind != lifetime::declared
                                          || !is_read_only (each.host);
                                 });
}

status
device::start_and_load ()
{
  /* After a reset the device can start again if no data was lost.  Otherwise
     the next call to the plugin fails, and says what happened.  */
  if (running () && env.calls.was_reset (env.ord) && !exiting ()
      && !holds_programs_data ())
    {
      if (close_queues)
        GOMP_CHECK (close_queues ());
      GOMP_CHECK (shut_down ());
    }

  if (m_state == state::fresh)
    {
      const gomp_offload_icvs icvs = environment::initial ().icvs (number);
      if (!env.calls.init_device (env.ord)
          || !env.calls.set_icvs (env.ord, &icvs))
        return failure ("device initialization failed");
      m_teams = icvs.nteams;
      m_teams_thread_limit = icvs.teams_thread_limit;
      if (!std::exchange (m_started_before, true))
        end_jobs_before_exit ();
      m_state = state::running;
    }

  const uint64_t generation = registry::generation ();
  for (const image_record &image : registry::images_for (type))
    if (std::ranges::none_of (m_images, [&] (const loaded_image &loaded) {
          return loaded.record.data == image.data;
        }))
      GOMP_CHECK (load (image));
  m_generation = generation;
  return {};
}

void
device::stop ()
{
  std::unique_lock guard (m_life);
  m_stopped_by = std::this_thread::get_id ();
  if (m_state.exchange (state::stopped) != state::running)
    return;

  m_images.clear ();
  const bool ok = env.calls.fini_device (env.ord);
  guard.unlock ();
  if (!ok)
    fail (failure ("device finalization failed"));
}

void
device::drop_openacc_mappings ()
{
  std::pmr::monotonic_buffer_resource arena;
  transfer work (env, route::direct, &arena);
  std::lock_guard guard (env.lock);
  env.table.empty_data.clear ();
  env.table.empty_associations.clear ();
  env.table.allocatables.clear ();
  env.table.pointer_readers.clear ();
  env.table.pointer_writers.clear ();
  std::vector<range> heads;
  for (const mapping &each : env.table.mappings ())
    if (each.structured || each.dynamic)
      heads.push_back (each.host);

  for (range host : heads)
    {
      mapping &head = *env.table.find (host);
      head.references -= std::exchange (head.structured, 0)
                         + std::exchange (head.dynamic, 0);
      if (head.references > 0)
        continue;
      if (head.storage)
        work.keep (head.storage);
      env.table.erase (head);
    }
}

status
device::end_openacc ()
{
  std::lock_guard guard (m_life);
  if (!running ())
    return {};
  drop_openacc_mappings ();
  return m_serves_openmp ? status () : shut_down ();
}

/* Makes it as it was before its first use.  */
status
device::shut_down ()
{
  env.programs_blocks = 0;
  env.managed_blocks.clear ();
  env.arguments.clear ();
  for (; !m_images.empty (); m_images.pop_back ())
    GOMP_CHECK (drop (m_images.back ()));
  m_generation = 0;
  m_state = state::fresh;
  return env.calls.fini_device (env.ord)
             ? status ()
             : failure ("device finalization failed");
}

const char *
device::unique_id ()
{
  std::lock_guard guard (m_life);
  if (m_unique_id.empty ())
    {
      const char *given = env.calls.get_uid (env.ord);
      m_unique_id = given ? given : format ("OMP_DEV_%d", number);
      std::free (const_cast<char *> (given));
    }
  return m_unique_id.c_str ();
}

/* Images.  */

status
device::add_variable (loaded_image &image,
                      const image_record::variable &variable,
                      addr_pair on_device)
{
  const range host = range::of (variable.address, variable.size);
  image.variables.push_back (on_device.start);
  if (!variable.is_link && on_device.end - on_device.start != host.size ())
    return failure ("Cannot map target variables (size mismatch)");
  if (host.empty () || (variable.is_link && env.shares_memory))
    return {};

  const mapping *found = env.table.find (host);
  if (variable.is_link)
    {
      env.table.links.emplace (host, on_device.start);
      const uintptr_t mapped = found ? found->to_device (host.start) : 0;
      return found ? upload_directly (env, { as_pointer (on_device.start),
                                             &mapped, pointer_size })
                   : status ();
    }
  if (env.table.links.contains (host)
      || (found && (found->kind != lifetime::declared || found->host != host)))
    return failure ("Cannot map the declare-target variable [%p..%p), which is "
                    "mapped already; do two libraries declare it differently?",
                    as_pointer (host.start), as_pointer (host.end));
  if (fortran::found ())
    note_fortran_variable (env, host);
  if (found)
    image.duplicates->push_back (
        { host, on_device.start, !is_read_only (host) });
  else
    env.table.insert (mapping{
        .host = host, .device = on_device.start, .kind = lifetime::declared });
  return {};
}

/* IMAGE is about to be unloaded.  Moves each of its variables that another
   image has too into that image's copy.  */
status
device::hand_over_variables (const loaded_image &image)
{
  std::lock_guard guard (env.lock);
  for (const loaded_image &other : m_images)
    for (const auto &[host, address, writable] : *other.duplicates)
      if (mapping *home = env.table.find (host);
          home && &other != &image
          && std::ranges::count (image.variables, home->device))
        {
          if (!env.calls.copy_across (env.ord, env.ord,
                                      { as_pointer (address),
                                        as_pointer (home->device),
                                        host.size () },
                                      nullptr))
            return reported_failure ();
          env.table.erase (*home);
          env.table.insert (mapping{
              .host = host, .device = address, .kind = lifetime::declared });
        }
  return {};
}

/* The variable stays mapped if another image has it.  */
void
device::remove_variable (const image_record::variable &variable,
                         uintptr_t on_device, transfer &work)
{
  const range host = range::of (variable.address, variable.size);
  auto &links = env.table.links;
  for (auto [link, end] = links.equal_range (host); link != end;)
    link = link->second == on_device ? links.erase (link) : std::next (link);
  if (host.empty () || links.contains (host))
    return;

  while (mapping *found = env.table.find (host))
    {
      if (found->kind == lifetime::declared && found->device != on_device)
        return;
      if (found->storage)
        work.keep (found->storage);
      env.table.erase (found->head ());
    }
}

status
device::load (const image_record &image)
{
  const auto functions = image.functions ();
  const auto variables = image.variables ();
  const auto indirect = image.indirect_functions ();
  const bool reverse
      = registry::requirements () & GOMP_REQUIRES_REVERSE_OFFLOAD;

  addr_pair *table = nullptr;
  uint64_t *reverse_table = nullptr;
  const int count
      = env.calls.load_image (env.ord, image.version, image.device_code (),
                              &table, reverse ? &reverse_table : nullptr,
                              indirect.empty () ? nullptr : indirect.data ());
  const std::unique_ptr<void, void (*) (void *)> owners[]
      = { { table, std::free }, { reverse_table, std::free } };
  if (count < 0)
    return failure ("cannot load the program's code on device %d", number);
  if (size_t (count) != functions.size () + variables.size ())
    return failure (
        "Cannot map target functions or variables (expected %zu, have %d)",
        functions.size () + variables.size (), count);

  /* With shared memory, a link leads to the host's own variable for good.  */
  for (size_t i = 0; env.shares_memory && i < variables.size (); i++)
    if (variables[i].is_link
        && !env.calls.host2dev (env.ord,
                                as_pointer (table[functions.size () + i].start),
                                &variables[i].address, pointer_size))
      return reported_failure ();

  if (!m_has_had_code.exchange (true))
    host_tasks::inspect_all_objects ();
  fortran::inspect_object (image.host_table);
  loaded_image &loaded = m_images.emplace_back (image);
  std::scoped_lock guard (env.lock, m_functions_lock);
  for (size_t i = 0; i < functions.size (); i++)
    {
      m_kernels[functions[i]] = as_pointer (table[i].start);
      fortran::inspect_kernel (
          env.calls.kernel_name (as_pointer (table[i].start)));
      if (reverse_table && reverse_table[i])
        {
          m_reverse_functions[reverse_table[i]] = functions[i];
          loaded.reverse_addresses.push_back (reverse_table[i]);
        }
    }
  for (size_t i = 0; i < variables.size (); i++)
    GOMP_CHECK (
        add_variable (loaded, variables[i], table[functions.size () + i]));
  if (!loaded.duplicates->empty ())
    {
      env.has_duplicates = true;
      env.has_writable_duplicates |= std::ranges::any_of (
          *loaded.duplicates, &data_environment::duplicate::writable);
      for (uintptr_t function : functions)
        env.duplicates[m_kernels[function]] = loaded.duplicates;
    }
  return {};
}

status
device::drop (const loaded_image &image)
{
  GOMP_CHECK (hand_over_variables (image));
  /* The plugin waits for the image's kernels, which may still call the host. */
  if (!env.calls.unload_image (env.ord, image.record.device_code ()))
    return failure ("image unload fail");

  std::pmr::monotonic_buffer_resource arena;
  transfer work (env, route::direct, &arena);
  std::scoped_lock guard (env.lock, m_functions_lock);
  for (uintptr_t function : image.record.functions ())
    if (const auto kernel = m_kernels.extract (function))
      env.duplicates.erase (kernel.mapped ());
  for (uint64_t address : image.reverse_addresses)
    m_reverse_functions.erase (address);
  env.reverse_calls.clear ();

  for (size_t i = 0; i < image.variables.size (); i++)
    remove_variable (image.record.variables ()[i], image.variables[i], work);
  return {};
}

void
device::unload (const image_record &image)
{
  if (image.type != type)
    return;
  std::unique_lock guard (m_life);
  auto found = std::ranges::find (
      m_images, image.data,
      [] (const loaded_image &loaded) { return loaded.record.data; });
  if (found == m_images.end ())
    return;
  status outcome = drop (*found);
  m_images.erase (found);
  guard.unlock ();
  require (outcome);
}

/* Whether a loaded object other than an OpenMP runtime names SYMBOL.  */
static bool
program_imports (std::string_view symbol)
{
  return loaded_object::first ([symbol] (const loaded_object &each) {
           return each.mentions (symbol) && !each.mentions ("GOMP_PLUGIN_");
         })
      .has_value ();
}

/* A constructor may ask before its library has registered an image.  */
bool
device::is_bypassed ()
{
  if (m_has_had_code)
    return false;
  const uint64_t images = registry::generation (),
                 now = objects_loaded () + images;
  if (m_bypassed_as_of != now)
    {
      m_bypassed
          = program_imports ("GOMP_target_ext")
            && (images > 0 || !program_imports ("GOMP_offload_register"));
      m_bypassed_as_of = now;
    }
  return m_bypassed;
}

void *
device::kernel_for (host_function fn)
{
  m_has_had_regions.store (true, std::memory_order_relaxed);
  std::lock_guard guard (m_functions_lock);
  auto found = m_kernels.find (reinterpret_cast<uintptr_t> (fn));
  return found == m_kernels.end () ? nullptr : found->second;
}

host_function
device::called_as (uint64_t address)
{
  std::lock_guard guard (m_functions_lock);
  auto found = m_reverse_functions.find (address);
  return reinterpret_cast<host_function> (
      found == m_reverse_functions.end () ? 0 : found->second);
}

/* Launches.  */

status
device::refresh_icvs ()
{
  const uint64_t now = m_plain_regions;
  if (m_icvs_as_of == now)
    return {};
  gomp_offload_icvs icvs = { number, 0, m_teams, m_teams_thread_limit };
  if (!env.calls.get_icvs (env.ord, &icvs))
    return reported_failure ();
  m_teams = icvs.nteams;
  m_teams_thread_limit = icvs.teams_thread_limit;
  m_icvs_as_of = now;
  return {};
}

result<launch_args>
device::counts_for (launch_args asked)
{
  if (asked.teams != launch_args::no_teams
      && (asked.teams == 0 || asked.threads == 0))
    {
      GOMP_CHECK (refresh_icvs ());
      asked.teams = asked.teams ? asked.teams : m_teams.load ();
      asked.threads
          = asked.threads ? asked.threads : m_teams_thread_limit.load ();
    }
  return asked;
}

const gomp_offload_entry_set *
device::takes_words (void *kernel, launch_args counts,
                     const unsigned *dims) const
{
  if (!env.settings.target_keep_arguments || observed ())
    return nullptr;
  return env.calls.takes_words (kernel, counts.teams, counts.threads, dims);
}

void
device::note_region_end (launch_args asked)
{
  if (asked.teams == launch_args::no_teams)
    m_plain_regions++;
}

} // namespace gomp::target
