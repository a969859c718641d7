#include "target/openmp/execution.h"
#include "target/diagnosis.h"
#include "target/map/collisions.h"
#include "target/map/in-place.h"
#include "target/openmp/map-rules.h"

namespace gomp::target
{

static route
first_route (construct_kind kind, bool deferred)
{
  if (kind == construct_kind::region)
    return route::before_launch;
  return deferred ? route::queued : route::direct;
}

execution::execution (device &dev, const construct &what, bool deferred,
                      std::pmr::memory_resource &memory)
    : m_device (dev), m_construct (what), m_deferred (deferred),
      m_items (&memory), m_entry (&memory),
      m_first (dev.env, first_route (what.kind, deferred), &memory)
{
  if (what.kind == construct_kind::region)
    {
      result<launch_args> counts = dev.counts_for (what.launch);
      dev.require (counts);
      m_counts = *counts;
    }
  if (what.maps.count == 0 && !dev.env.has_duplicates)
    return;
  dev.require (classify (what.maps, as_address (what.maps.addresses), m_items));
  apply_version_rules (dev.env, m_items, what.kind);
  switch (what.kind)
    {
    case construct_kind::region:
      if (!deferred)
        keep_in_place (dev.env, m_items);
      dev.require (map_enter (
          dev.env, m_items, purpose::region, m_first, m_entry,
          { .kernel = what.kernel,
            .deferred = deferred,
            .may_copy_locals
            = deferred
              && !(registry::requirements () & GOMP_REQUIRES_REVERSE_OFFLOAD),
            .may_be_data = dev.takes_words (what.kernel, m_counts, nullptr) }));
      break;
    case construct_kind::enter_data:
      dev.require (map_enter (dev.env, m_items, purpose::enter_data, m_first,
                              m_entry, { .deferred = deferred }));
      break;
    case construct_kind::exit_data:
      dev.require (map_exit (dev.env, m_items, m_first));
      break;
    case construct_kind::update:
      dev.require (map_update (dev.env, m_items, m_first));
      break;
    }
}

bool
execution::offer ()
{
  if (m_construct.kind != construct_kind::region && m_first.idle ())
    return false;
  m_first.offer ();
  return true;
}

void
execution::finish ()
{
  if (m_construct.kind != construct_kind::region)
    return m_device.require (m_first.send ());
  before_kernel ();
  launch (nullptr, nullptr);
  after_kernel ({});
}

void
execution::before_kernel ()
{
  m_device.require (m_first.send ());
  m_entry.prefetch.prepare_downloads (m_device.env.settings.target_merge, true);
  stray_pointers::note (as_pointer (m_entry.arguments), m_entry.strays);
  m_seen.teams = m_construct.launch.teams;
  notify<&observer::begin_launch> (m_device, m_seen);
}

void
execution::launch (void (*done) (void *, bool), void *data)
{
  const auto downloads = m_entry.prefetch.copies ();
  const bool is_timed = m_first.is_observed && !m_device.env.settings.check;
  const gomp_offload_region region = { m_construct.kernel,
                                       as_pointer (m_entry.arguments),
                                       m_counts.teams,
                                       m_counts.threads,
                                       downloads.data (),
                                       downloads.size (),
                                       done,
                                       data,
                                       is_timed ? &m_seen.timing : nullptr,
                                       &m_entry.words };
  if (!m_device.env.calls.run_queued (m_first.queue (), &region))
    m_device.fail (reported_failure ());
}

void
execution::after_kernel (range dead)
{
  data_environment &env = m_device.env;
  if (m_first.is_observed)
    notify<&observer::end_launch> (m_device, m_seen);
  m_device.note_region_end (m_construct.launch);
  m_first.return_queue ();
  env.arguments.give_back (std::move (m_entry.kept));
  if (m_entry.step == 0)
    return;
  if (!dead.empty ())
    for (map_item &item : m_items)
      if (dead.overlaps (item.where))
        {
          item.flags &= ~map_from;
          if (item.what == role::detach)
            item = {};
        }

  transfer last (env, m_deferred ? route::queued : route::direct,
                 m_first.arena ());
  m_device.require (map_exit (env, m_items, last, &m_entry, &m_first));
  if (!m_deferred)
    end_in_place (env);
  m_device.require (last.send ());
}

void
update_data (device &dev, const map_list &maps, arena &memory)
{
  item_list items (&memory);
  transfer work (dev.env, route::direct, &memory);
  dev.require (classify (maps, as_address (maps.addresses), items));
  apply_version_rules (dev.env, items, construct_kind::update);
  dev.require (map_update (dev.env, items, work));
  if (!work.idle ())
    dev.require (work.send ());
}

bool
only_counts (device &dev, const construct &what, arena &memory)
{
  item_list items (&memory);
  dev.require (classify (what.maps, as_address (what.maps.addresses), items));
  return change_counts (dev.env, items,
                        what.kind == construct_kind::enter_data);
}

bool
put_off (device &dev, const construct &what, bool returning,
         const std::function<void ()> &retry)
{
  if (what.kind == construct_kind::exit_data)
    return false;
  arena memory;
  item_list items (&memory);
  dev.require (classify (what.maps, as_address (what.maps.addresses), items));
  return put_off_if_colliding (
      dev.env, { items, what.kernel, what.kind == construct_kind::update },
      returning, retry);
}

std::vector<map_item>
begin_data_region (device &dev, const map_list &maps)
{
  arena memory;
  item_list items (&memory);
  entry entered (&memory);
  transfer work (dev.env, route::direct, &memory);
  const map_list all = expand_iterators (dev.env, maps, memory);
  dev.require (classify (all, as_address (all.addresses), items));
  apply_version_rules (dev.env, items, construct_kind::region);
  dev.require (map_enter (dev.env, items, purpose::data_region, work, entered));
  dev.require (work.send ());

  for (size_t i = 0; i < maps.count; i++)
    if (items[i].what == role::lookup)
      maps.addresses[i] = as_pointer (entered.addresses[i]);
  return { items.begin (), items.end () };
}

void
end_data_region (device &dev, std::span<const map_item> items)
{
  arena memory;
  transfer work (dev.env, route::direct, &memory);
  dev.require (map_exit (dev.env, items, work));
  dev.require (work.send ());
}

} // namespace gomp::target
