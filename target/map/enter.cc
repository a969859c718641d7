#include "target/map/enter.h"
#include "base/stack.h"
#include "target/check/checker.h"
#include "target/diagnosis.h"
#include "target/map/allocatables.h"
#include "target/map/by-value.h"
#include "target/map/collisions.h"
#include "target/map/in-place.h"
#include "target/map/stack-slots.h"
#include "target/program-call.h"

namespace gomp::target
{

entering::entering (data_environment &env, std::span<map_item> items,
                    const map_plan &plan, purpose why, void *kernel,
                    transfer &work, entry &result)
    : m_env (env), m_table (env.table), m_items (items), m_plan (plan),
      m_purpose (why), m_kernel (kernel), m_work (work),
      m_addresses (result.addresses), m_strays (result.strays),
      m_partly_present (result.partly_present),
      m_states (items.size (), result.addresses.get_allocator ())
{
  m_addresses.reserve (items.size ());
  for (const map_item &item : items)
    m_addresses.push_back (item.where.start);
}

/* Gives item INDEX a reference to FOUND.  An OpenMP construct counts only once,
   and an OpenACC one for each item.  */
void
entering::refer (size_t index, mapping &found)
{
  mapping &head = found.head ();
  const map_item &item = m_items[index];
  const bool first
      = std::exchange (head.counted, m_work.step ()) != m_work.step ();
  if (head.kind == lifetime::counted && (first || item.from_openacc ()))
    {
      head.references++;
      head.structured += item.has (map_structured);
      head.dynamic += item.has (map_dynamic);
      head.in_regions += m_purpose == purpose::region;
    }
  /* See may_share_output in collisions.cc.  */
  if (m_env.stock_defers_regions && !m_plan.is_deferred ()
      && reverse_calls_in_progress == 0 && found.origin == deferral::output
      && found.is_transient ()
      && !(item.has (map_from) && item.where.contains (found.host)))
    found.origin = deferral::joined_output;
  m_states[index].held = &found;
  if (found.has_translations)
    m_work.read_pointers (found);

  /* acc_copyin returns the address.  */
  if (item.has (map_dynamic))
    m_work.reveal (found, item.where.start);
  else
    m_work.read (found);
  m_addresses[index] = found.to_device (item.where.start);
}

/* Records what later tells MADE from the mapping of another variable at its
   address.  */
void
entering::note_origin (const map_item &item, mapping &made)
{
  if (m_purpose == purpose::enter_data)
    note_if_stack_slot (m_table, item, made);
  if (!m_plan.is_deferred () || item.what != role::data)
    return;
  if (m_purpose == purpose::enter_data)
    made.origin = deferral::entered;
  else if (item.has (map_from))
    made.origin = deferral::output;
  else if (callers_frames ().contains (made.host))
    made.origin = deferral::local_input;
  else
    {
      made.origin = deferral::input;
      if (made.filled && made.host.size () <= small_copy)
        m_table.note_contents (made);
    }
}

result<mapping *>
entering::create (size_t index, block *storage, uintptr_t device,
                  mapping *leader)
{
  const map_item &item = m_items[index];
  if (item.has (map_present))
    return not_present (m_env, item.where);

  mapping &made = m_table.insert (mapping{ .host = item.where,
                                           .device = device,
                                           .storage = storage,
                                           .leader = leader,
                                           .caller = program_call::caller (),
                                           .filled = item.has (map_to) });
  if (leader)
    leader->followers++;
  else
    storage->users++;
  note_origin (item, made);
  refer (index, made);
  m_states[index].creator = m_states[index].is_new = true;

  m_work.write (made);
  if (made.filled)
    m_work.uploads.add (made.device_range (), made.host.start, storage);

  for (auto link = m_table.links.lower_bound (item.where);
       link != m_table.links.end () && link->first.overlaps (item.where);
       ++link)
    m_work.uploads.add_word (link->second, made.to_device (link->first.start));
  return &made;
}

/* Maps item INDEX to FOUND.  If IS_NEW, an earlier item has just created that,
   and copies are due as if this one had.  */
status
entering::join (size_t index, mapping &found, bool is_new)
{
  const map_item &item = m_items[index];
  if (!found.host.contains (item.where) && item.has (map_dynamic))
    return conflict (
        failure ("[%p,+%zu] not mapped as a whole, but [%p,+%zu] is",
                 as_pointer (item.where.start), item.where.size (),
                 as_pointer (found.host.start), found.host.size ()),
        item.where, found);
  if (!found.host.contains (item.where) && !item.has (map_implicit))
    return conflict (
        failure ("Trying to map into device [%p..%p) object when "
                 "[%p..%p) is already mapped",
                 as_pointer (item.where.start), as_pointer (item.where.end),
                 as_pointer (found.host.start), as_pointer (found.host.end)),
        item.where, found);
  if (!found.host.contains (item.where))
    m_partly_present.push_back ({ item.where, found.host });
  refer (index, found);
  m_states[index].is_new = is_new;
  if (item.has (map_to) && (is_new ? !found.filled : item.has (map_always)))
    m_work.upload (found, item.where.clipped_to (found.host));
  return {};
}

status
entering::give_storage (size_t index)
{
  const map_item &item = m_items[index];
  if (item.what == role::private_copy)
    {
      m_addresses[index] = m_plan.address (index);
      m_work.uploads.add_temporary (
          range::of (m_addresses[index], item.where.size ()), item.where.start,
          m_plan.storage (index));
      return {};
    }
  if (item.what == role::structure)
    return place_structure (index);
  if (!item.needs_storage () || m_states[index].held)
    return {};

  m_work.await_copy_back (item.where);
  if (mapping *old = m_plan.found (index))
    {
      GOMP_CHECK (join (index, *old, false));
      if (!m_plan.planned (index).empty ())
        gather (index);
      return {};
    }
  if (item.what == role::descriptor)
    GOMP_CHECK (place_parent (index));
  if (mapping *found = m_table.find (item.where))
    return join (index, *found, true);
  if (m_plan.skips (index))
    return {};
  if (item.has (map_present) && item.from_openacc ()
      && item.where.size () == pointer_size)
    {
      m_states[index].must_point = true;
      return {};
    }
  return create (index, m_plan.storage (index), m_plan.address (index),
                 nullptr);
}

/* The kernel uses its own image's copy of a variable that several have.  */
void
entering::lend_to_duplicates ()
{
  const auto own = m_env.duplicates.find (m_kernel);
  if (own == m_env.duplicates.end ())
    return;
  for (const auto &[host, device, writable] : *own->second)
    if (mapping *home = m_table.find (host);
        writable && home && home->device != device)
      {
        m_work.lend (*home, host, device);
        for (size_t i = 0; i < m_items.size (); i++)
          if (m_states[i].held == home)
            m_addresses[i] += device - home->device;
      }
}

void
entering::prefetch (size_t index, copy_list &copies) const
{
  const map_item &item = m_items[index];
  const item_state &state = m_states[index];
  if (!state.held || !item.has (map_from)
      || !(state.is_new || item.has (map_always)))
    return;
  const range host = item.where.clipped_to (state.held->host);
  if (host.size () <= small_copy)
    copies.add (range::of (state.held->to_device (host.start), host.size ()),
                host.start, state.held->storage);
}

void
entering::trace_maps () const
{
  for (size_t i = 0; i < m_items.size (); i++)
    if (const item_state &state = m_states[i]; state.held)
      trace_map (m_env, m_items[i], *state.held, state.is_new);
}

void
entering::list_events () const
{
  for (uint32_t i = 0; i < m_items.size (); i++)
    if (const mapping *held = m_states[i].held)
      m_work.events.push_back (
          { m_states[i].creator ? map_event::made : map_event::found,
            held->host, held->device, m_items[i].flags, i,
            m_items[i].alignment (),
            m_env.settings.check && m_plan.planned (i) == held->host
                ? check_margin (held->host.size ())
                : 0,
            m_items[i].what == role::data
                || m_items[i].what == role::empty_section });
}

/* Makes item INDEX say how to undo what it did.  */
void
entering::invert (size_t index)
{
  map_item &item = m_items[index];
  const item_state &state = m_states[index];
  const uint16_t counter = item.flags & (map_structured | map_dynamic);
  if (state.attached)
    item = { .where = item.where, .what = role::detach };
  else if (state.held && item.has (map_from) && !item.where.empty ())
    item = { .where = item.where.clipped_to (state.held->host),
             .flags = uint16_t (item.flags & (map_from | map_always)),
             .what = role::data };
  else if (state.held)
    item = { .where = state.held->host, .what = role::data };
  else if (state.noted_empty)
    item = { .where = item.where, .what = role::position };
  else if (item.what != role::lookup)
    item = {};
  item.flags |= counter;
}

static bool
is_on_device (data_environment &env, range data)
{
  if (env.has_had_blocks && env.block_holding (data.start).contains (data))
    return true;
  const mapping *found
      = env.has_revealed_addresses ? env.table.find_on_device (data) : nullptr;
  return found && found->kind != lifetime::associated
         && found->device_range ().contains (data);
}

/* Within "use_device_addr" or "host_data", and in the procedures called from
   there, a variable's name stands for device memory.  A construct that maps it
   again can only mean to use it where it is.  */
static void
pass_device_data (data_environment &env, std::span<map_item> items)
{
  for (size_t i = 0; i < items.size (); i += 1 + items[i].members)
    if (map_item &item = items[i];
        item.what == role::data
        && (env.has_had_blocks || env.has_revealed_addresses)
        && !env.table.find (item.where) && is_on_device (env, item.where))
      item = { .where = range::of (item.where.start, 0) };
}

status
map_enter (data_environment &env, std::span<map_item> items, purpose why,
           transfer &work, entry &result, plan_options options)
{
  if (why == purpose::region)
    widen_to_descriptors (items);
  map_plan plan (env, items, why, options, work.async (),
                 result.addresses.get_allocator ().resource ());
  if (plan.may_keep_arguments ())
    result.kept = work.kept_arguments ().reserve ();

  std::unique_lock guard (env.lock);
  await_data_in_place (env, items, guard);
  if (why != purpose::enter_data)
    pass_device_data (env, items);
  drop_dead_slots (env, items, work);
  drop_deallocated (env, work);
  if (options.may_copy_locals)
    copy_colliding_locals (env, items);
  if (options.may_be_data)
    result.words.are_data
        = pass_by_value (env, items, *options.may_be_data, work.arena ());
  do
    GOMP_CHECK (plan.make (guard));
  while (await_colliding_regions (env,
                                  { .items = items,
                                    .kernel = options.kernel,
                                    .is_deferred = plan.is_deferred () },
                                  guard));
  env.running_regions += why == purpose::region;
  work.open ();
  result.step = work.step ();
  plan.for_each_block ([&] (block *storage) { work.keep (storage); });

  entering apply (env, items, plan, why, options.kernel, work, result);
  for (size_t i = 0; i < items.size (); i += 1 + items[i].members)
    GOMP_CHECK (apply.give_storage (i));
  for (size_t i = 0; i < items.size (); i++)
    if (items[i].bias)
      apply.note_base (i);
  for (size_t i = 0; i < items.size (); i++)
    GOMP_CHECK (apply.translate (i));
  apply.lend_to_duplicates ();
  if (trace::on ())
    apply.trace_maps ();
  if (work.is_observed)
    apply.list_events ();

  const bool prefetches = why == purpose::region && env.settings.target_prefetch
                          && !work.async () && !options.observed
                          && !work.is_observed;
  for (size_t i = 0; i < items.size (); i++)
    {
      if (prefetches)
        apply.prefetch (i, result.prefetch);
      if (why == purpose::region)
        apply.translate_if_pointer (i);
      apply.invert (i);
    }
  result.words.entries = result.addresses.data ();
  if (!plan.needs_array ())
    {
      result.arguments = result.step;
      return {};
    }

  if (plan.arguments ())
    {
      result.arguments = plan.arguments ();
      work.uploads.add_temporary (
          range::of (result.arguments, items.size () * pointer_size),
          as_address (result.addresses.data ()), plan.storage (0));
      guard.unlock ();
      work.kept_arguments ().cancel (std::exchange (result.kept, {}));
      return {};
    }
  guard.unlock ();
  GOMP_CHECK (work.kept_arguments ().fill (result.kept, result.addresses,
                                           work.uploads));
  result.arguments = as_address (result.kept.storage->base);
  return {};
}

} // namespace gomp::target
