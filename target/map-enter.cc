/* Applying a plan.  First every item that needs storage gets it; then addresses
   are translated, so that the order of the clauses does not matter.  */

#include "target/diagnosis.h"
#include "target/map-steps.h"
#include "target/program-call.h"

namespace gomp::target
{
namespace
{

class entering
{
public:
  entering (data_environment &env, std::span<map_item> items,
            const map_plan &plan, transfer &work, entry &result)
      : m_env (env), m_table (env.table), m_items (items), m_plan (plan),
        m_work (work), m_addresses (result.addresses), m_strays (result.strays),
        m_states (items.size (), result.addresses.get_allocator ())
  {
    m_addresses.reserve (items.size ());
    for (const map_item &item : items)
      m_addresses.push_back (item.where.start);
  }

  status give_storage (size_t index);
  status translate (size_t index);
  void prefetch (size_t index, copy_list &) const;
  void invert (size_t index);
  void trace_maps () const;
  void note_if_pointer (size_t index);

private:
  struct item_state
  {
    /* The mapping of which the item holds a reference.  */
    mapping *held = nullptr;
    /* This item created it, or some item of this construct did.  */
    bool creator = false, is_new = false;
    bool attached = false;
  };

  result<mapping *> create (size_t index, block *, uintptr_t device,
                            mapping *leader);
  status join (size_t index, mapping &found, bool is_new);
  status create_members (size_t index);
  status join_members (size_t index, const mapping &sibling, bool is_new);
  void refer (size_t index, mapping &found);
  void set_pointer (mapping &holder, uintptr_t host, uintptr_t value,
                    const void *neighbourhood = nullptr);
  result<uintptr_t> device_value (const map_item &pointer);
  status translate_descriptor_pointer (size_t index);
  status attach (size_t index);

  data_environment &m_env;
  map_table &m_table;
  std::span<map_item> m_items;
  const map_plan &m_plan;
  transfer &m_work;
  std::pmr::vector<uintptr_t> &m_addresses, &m_strays;
  std::pmr::vector<item_state> m_states;
};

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
    }
  m_states[index].held = &found;

  /* acc_copyin returns the address.  */
  if (item.has (map_dynamic))
    m_work.reveal (found, item.where.start);
  else
    m_work.read (found);
  m_addresses[index] = found.to_device (item.where.start);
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
  refer (index, made);
  m_states[index].creator = m_states[index].is_new = true;

  m_work.write (made);
  if (made.filled)
    m_work.uploads.add (made.device_range (), made.host.start, storage);

  if (auto link = m_table.links.lower_bound (item.where);
      link != m_table.links.end () && link->first.meets (item.where))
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
  if (!found.host.contains (item.where)
      && !(item.has (map_implicit) && item.where.contains (found.host)))
    return conflict (
        failure ("Trying to map into device [%p..%p) object when "
                 "[%p..%p) is already mapped",
                 as_pointer (item.where.start), as_pointer (item.where.end),
                 as_pointer (found.host.start), as_pointer (found.host.end)),
        item.where, found);
  refer (index, found);
  m_states[index].is_new = is_new;
  if (item.has (map_to) && (is_new ? !found.filled : item.has (map_always)))
    m_work.upload (found, item.where.within (found.host));
  return {};
}

/* For two members whose order the compiler could not tell.  GCC's tests match
   these messages.  */
status
check_order (const data_environment &env, uintptr_t first, uintptr_t second)
{
  if (env.gcc < 16 && first != second)
    return failure ("Mapped array elements must be the same (%p vs %p)",
                    as_pointer (first), as_pointer (second));
  if (first > second)
    return failure ("Mapped array elements must be the same or in increasing "
                    "address order (got %p > %p)",
                    as_pointer (first), as_pointer (second));
  return {};
}

status
entering::create_members (size_t index)
{
  const map_item &structure = m_items[index];
  const uintptr_t shift
      = m_plan.address (index) - first_member (m_items, index);
  m_addresses[index] = structure.where.start + shift;

  mapping *leader = nullptr;
  for (size_t i = index + 1; i <= index + structure.members; i++)
    {
      const range where = m_items[i].where;
      if (structure.has (map_unordered) && i > index + 1)
        GOMP_CHECK (
            check_order (m_env, m_items[i - 1].where.start, where.start));
      if (!m_items[i].needs_storage ())
        continue;

      m_work.name (where);
      if (mapping *twin = m_table.find (where))
        {
          GOMP_CHECK (join (i, *twin, true));
          continue;
        }
      /* In OpenACC each member has its own counts.  */
      const bool follows = leader && !structure.from_openacc ()
                           && wholly_below{}(leader->host, where);
      mapping *made
          = GOMP_TRY (create (i, m_plan.storage (index), where.start + shift,
                              follows ? leader : nullptr));
      if (!follows)
        leader = made;
    }
  return {};
}

/* Some of the structure INDEX is mapped, by SIBLING.  It cannot grow, so all
   the members must be mapped too, and in their places.  */
status
entering::join_members (size_t index, const mapping &sibling, bool is_new)
{
  const map_item &structure = m_items[index];
  m_addresses[index] = sibling.to_device (structure.where.start);
  auto in_place = [&] (const mapping *found) {
    return found && found->storage == sibling.storage
           && found->to_device (0) == sibling.to_device (0);
  };

  for (size_t i = index + 1; i <= index + structure.members; i++)
    if (m_items[i].needs_storage ())
      {
        const range where = m_items[i].where;
        m_work.name (where);
        mapping *found = m_table.find (where);
        if (where.empty () && !in_place (found))
          found = m_table.holding (where.start);
        if (where.empty () && !in_place (found))
          found = m_table.holding (where.start - 1);
        if (!in_place (found))
          return lone_member (where);
        GOMP_CHECK (join (i, *found, is_new));
      }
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
  if (!item.needs_storage () && item.what != role::structure)
    return {};

  mapping *old = m_plan.found (index);
  if (item.what == role::structure)
    {
      mapping *found = old ? old : find_structure (m_table, m_items, index);
      return found ? join_members (index, *found, !old)
                   : create_members (index);
    }

  m_work.name (item.where);
  if (mapping *found = old ? old : m_table.find (item.where))
    return join (index, *found, !old);
  if (m_plan.skips (index))
    return {};
  return create (index, m_plan.storage (index), m_plan.address (index),
                 nullptr);
}

void
entering::set_pointer (mapping &holder, uintptr_t host, uintptr_t value,
                       const void *neighbourhood)
{
  m_work.write (holder);
  m_work.uploads.add_word (holder.to_device (host), value, neighbourhood);
}

/* What the device's copy of POINTER must hold.  */
result<uintptr_t>
entering::device_value (const map_item &pointer)
{
  const uintptr_t value = load_pointer (pointer.where.start);
  if (!value)
    return value;

  const bool attaching = pointer.what == role::attach;
  const uintptr_t section = value + pointer.bias;
  if (mapping *target
      = attaching ? m_table.holding (section) : m_table.pointed_to (section))
    {
      m_work.read (*target);
      return target->to_device (value);
    }
  if (pointer.has (map_lenient))
    return value;
  return attaching ? failure ("pointer target not mapped for attach")
                   : failure ("Pointer target of array section wasn't mapped");
}

/* A descriptor that is mapped already is normally left alone.  It is sent again
   on request, or if its array may have been allocated since.  */
status
entering::translate_descriptor_pointer (size_t index)
{
  const map_item &item = m_items[index];
  const item_state &descriptor = m_states[item.parent];
  mapping &holder = *descriptor.held;
  m_addresses[index] = holder.to_device (item.where.start);

  const bool null = !load_pointer (item.where.start);
  if (descriptor.creator)
    holder.unallocated = holder.unallocated || null;
  else if (item.has (map_always)
           || (!null
               && (holder.unallocated || holder.kind != lifetime::counted)))
    m_work.upload (holder, m_items[item.parent].where);
  else
    return {};
  set_pointer (holder, item.where.start, GOMP_TRY (device_value (item)));
  return {};
}

/* A pointer that is not itself mapped has nothing to attach.  Nor, in OpenACC,
   has a free one whose target is not; but there each attachment sets it.  */
status
entering::attach (size_t index)
{
  const map_item &item = m_items[index];
  mapping *holder = m_table.find (item.where);
  if (!holder || !holder->host.contains (item.where))
    return {};

  m_addresses[index] = holder->to_device (item.where.start);
  if (item.from_openacc () && !m_table.is_attached (item.where.start)
      && !device_value (item).ok ())
    {
      holder->attach_ignored = true;
      return {};
    }
  m_states[index].attached = true;
  m_work.read (*holder);
  holder->had_attachment = true;
  map_table::attachment &attached = m_table.attach (item.where.start);
  if (!item.from_openacc () && attached.count > 1)
    return {};
  result<uintptr_t> value = device_value (item);
  if (value.ok () && std::exchange (attached.value, *value) != *value)
    set_pointer (*holder, item.where.start, *value);
  return attached.count > 1 ? status () : value;
}

status
entering::translate (size_t index)
{
  const map_item &item = m_items[index];
  const uintptr_t address = item.where.start;
  switch (item.what)
    {
    case role::empty_section:
      if (mapping *found = item.where.empty () ? m_table.holding (address)
                                               : m_table.find (item.where))
        refer (index, *found);
      else if (address)
        m_strays.push_back (address);
      return {};

    case role::pointer:
      if (const item_state &state = m_states[index]; state.creator)
        set_pointer (*state.held, address, GOMP_TRY (device_value (item)),
                     state.held->storage);
      return {};

    case role::descriptor_pointer:
      return translate_descriptor_pointer (index);

    case role::attach:
      return attach (index);

    case role::redirect:
      {
        mapping *holder = m_table.find (item.where);
        if (!holder || !holder->host.contains (item.where) || index == 0)
          return failure ("always pointer not mapped");
        const uintptr_t target = m_addresses[index - 1];
        set_pointer (*holder, address, target ? target - item.bias : 0);
        m_addresses[index] = holder->to_device (address);
        return {};
      }

    case role::private_pointer:
      m_work.uploads.add_word (m_addresses[item.parent] + item.bias,
                               m_addresses[index - 1]);
      return {};

    case role::lookup:
      if (mapping *found = m_table.pointed_to (address))
        m_addresses[index] = m_work.reveal (*found, address);
      else if (!item.has (map_lenient))
        return failure ("use_device_ptr pointer wasn't mapped");
      return {};

    default:
      return {};
    }
}

void
entering::prefetch (size_t index, copy_list &copies) const
{
  const map_item &item = m_items[index];
  const item_state &state = m_states[index];
  if (!state.held || !item.has (map_from) || item.from_openacc ()
      || !(state.is_new || item.has (map_always)))
    return;
  const range host = item.where.within (state.held->host);
  if (host.size () <= small_copy)
    copies.add (range::of (state.held->to_device (host.start), host.size ()),
                host.start, state.held->storage);
}

/* A firstprivate or is_device_ptr pointer reaches the region as it is.  */
void
entering::note_if_pointer (size_t index)
{
  const map_item &item = m_items[index];
  const bool copied = item.where.size () == pointer_size
                      && (item.what == role::private_copy
                          || (item.what == role::data && item.from_openacc ()
                              && m_states[index].creator && item.has (map_to)
                              && !item.has (map_from)));
  if (item.what != role::value && !copied)
    return;
  const uintptr_t word
      = copied ? load_pointer (item.where.start) : item.where.start;
  if (stray_pointers::may_be_pointer (word))
    m_strays.push_back (word | stray_pointers::unsure);
}

void
entering::trace_maps () const
{
  for (size_t i = 0; i < m_items.size (); i++)
    if (const item_state &state = m_states[i]; state.held)
      trace_map (m_env, m_items[i], *state.held, state.is_new);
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
    item = { .where = item.where.within (state.held->host),
             .flags = uint16_t (item.flags & (map_from | map_always)),
             .what = role::data };
  else if (state.held)
    item = { .where = state.held->host, .what = role::data };
  else if (item.what != role::lookup)
    item = {};
  item.flags |= counter;
}

} // namespace

status
map_enter (data_environment &env, std::span<map_item> items, purpose why,
           transfer &work, entry &result, plan_options options)
{
  map_plan plan (env, items, why, options, work.async (),
                 result.addresses.get_allocator ().resource ());
  entering apply (env, items, plan, work, result);

  std::unique_lock guard (env.lock);
  GOMP_CHECK (plan.make (guard));
  work.open ();
  result.step = work.step ();
  plan.for_each_block ([&] (block *storage) { work.keep (storage); });

  for (size_t i = 0; i < items.size (); i += 1 + items[i].members)
    GOMP_CHECK (apply.give_storage (i));
  for (size_t i = 0; i < items.size (); i++)
    GOMP_CHECK (apply.translate (i));
  if (trace::on ())
    apply.trace_maps ();

  for (size_t i = 0; i < items.size (); i++)
    {
      if (why == purpose::region && env.settings.target_prefetch)
        apply.prefetch (i, result.prefetch);
      if (why == purpose::region)
        apply.note_if_pointer (i);
      apply.invert (i);
    }
  if (why == purpose::region && plan.arguments ())
    {
      result.arguments = plan.arguments ();
      work.uploads.add_temporary (
          range::of (result.arguments, items.size () * pointer_size),
          as_address (result.addresses.data ()), plan.storage (0));
    }
  return {};
}

status
lone_member (range member)
{
  return failure ("Trying to map into device [%p..%p) structure element when "
                  "other mapped elements from the same structure weren't "
                  "mapped together with it",
                  as_pointer (member.start), as_pointer (member.end));
}

} // namespace gomp::target
