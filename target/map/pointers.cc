/* Translating pointers, once all of a construct's data has storage.

   A pointer that matches no mapping keeps its value, as OpenMP 5.1 says.  One
   that is on the device already is sent again if the host's has changed, and a
   Fortran array's descriptor always goes with it.  */

#include "base/host-pages.h"
#include "target/diagnosis.h"
#include "target/map/array-descriptor.h"
#include "target/map/enter.h"

namespace gomp::target
{

/* The mapping of what POINTER points to, or null.  OpenACC attaches a pointer
   only to data that is present.  */
mapping *
entering::target_of (const map_item &pointer)
{
  const uintptr_t value = load_pointer (pointer.where.start);
  if (!value)
    return nullptr;
  for (const auto &[whole, mapped] : m_partly_present)
    if (whole.start == value + pointer.bias)
      return m_table.find (mapped);
  return pointer.what == role::attach && pointer.from_openacc ()
             ? m_table.holding (value + pointer.bias)
             : m_table.pointed_to (value + pointer.bias);
}

/* In OpenACC, GCC says that POINTER is the base of a data construct's section,
   such as p[8:8], but not of which.  A mapping between the two would be of the
   same array.  So unless the section is empty or absent, and the kernel cannot
   use the pointer, it is the next mapping.  */
mapping *
entering::section_beyond (uintptr_t pointer)
{
  mapping *next = m_table.find ({ pointer, UINTPTR_MAX });
  if (!next || !next->structured || m_table.empty_data.contains (pointer)
      || m_env.managed_blocks.contains (range::of (pointer, 1))
      || (m_env.has_had_blocks && !m_env.block_holding (pointer).empty ())
      || !is_readable (pointer)
      || m_env.calls.is_accessible_ptr (m_env.ord, as_pointer (pointer), 1)
             == gomp_access_driver_memory)
    return nullptr;
  return next;
}

/* What the device's copy of POINTER must hold.  */
uintptr_t
entering::device_value (const map_item &pointer)
{
  const uintptr_t value = load_pointer (pointer.where.start);
  const mapping *target = target_of (pointer);
  if (!target)
    return value;
  m_work.read (*target);
  return target->to_device (value);
}

/* Item INDEX has a bias, so it may be the base pointer of a section.  */
void
entering::note_base (size_t index)
{
  const map_item &item = m_items[index];
  if (item.what != role::attach && item.what != role::pointer
      && item.what != role::pointer_value
      && item.what != role::descriptor_pointer)
    return;
  const uintptr_t base = load_pointer (item.where.start);
  if (mapping *section = m_table.holding (base + item.bias);
      section && section->head ().counted == m_work.step ())
    m_table.extend (*section, base);
}

void
entering::set_pointer (mapping &holder, uintptr_t host, uintptr_t value,
                       const void *allocation)
{
  m_work.write (holder);
  m_work.read_pointers (holder);
  holder.has_translations = true;
  m_work.uploads.add_word (holder.to_device (host), value, allocation);
}

/* Sends DESCRIPTOR, with VALUE for its pointer at HOST.  */
void
entering::set_descriptor (mapping &holder, range descriptor, uintptr_t host,
                          uintptr_t value)
{
  if (!m_table.pointer_is_current (host, value))
    {
      if (m_table.has_noted_pointer (host))
        m_work.follow_readers (holder);
      if (m_purpose == purpose::region)
        m_work.write_pointer (host);
    }
  if (descriptor.size () > pointer_size)
    m_work.uploads.add_temporary (
        range::of (holder.to_device (descriptor.start), descriptor.size ()),
        descriptor.start, nullptr);
  set_pointer (holder, host, value);
  m_table.note_pointer ({ host, descriptor.end }, value);
}

/* A pointer that is present already may lead to other data by now.  */
void
entering::translate_pointer (size_t index)
{
  const map_item &item = m_items[index];
  const item_state &state = m_states[index];
  const uintptr_t host = item.where.start;
  if (!state.held || (!state.creator && m_table.is_attached (host)))
    return;

  /* For an array that the region does not use, GCC passes only the first word
     of a descriptor.  That must not change without the bounds.  */
  if (state.held->kind == lifetime::declared && state.held->host != item.where)
    return;

  const uintptr_t value = device_value (item);
  if (state.creator)
    set_pointer (*state.held, host, value, state.held->storage);
  else if (target_of (item) && !m_table.pointer_is_current (host, value))
    set_descriptor (*state.held, item.where, host, value);
  if (state.creator && m_purpose != purpose::region)
    m_table.note_pointer (item.where, value);
}

void
entering::translate_descriptor_pointer (size_t index)
{
  const map_item &item = m_items[index];
  const range descriptor = m_items[item.parent].where;
  const item_state &state = m_states[item.parent];
  const uintptr_t host = item.where.start, value = device_value (item);
  mapping &holder = *state.held;
  m_addresses[index] = holder.to_device (host);

  if (state.creator)
    set_pointer (holder, host, value);
  /* Device code may have changed a "declare target" descriptor.  */
  else if (item.has (map_always)
           || (value
               && (holder.kind != lifetime::counted
                   || !m_table.pointer_is_current (host, value))))
    set_descriptor (holder, descriptor, host, value);
  if (state.creator && m_purpose != purpose::region)
    m_table.note_pointer ({ host, descriptor.end }, value);
}

/* The array descriptor that starts with POINTER, or else POINTER alone.  */
range
entering::descriptor_around (const map_item &pointer, const mapping &holder)
{
  for (const map_item &item : m_items)
    if (item.what == role::descriptor
        && item.where.start == pointer.where.start)
      return item.where;
  return array_descriptor::starting ({ pointer.where.start, holder.host.end });
}

/* Nothing is attached if the pointer itself is not mapped.  In OpenACC the same
   holds if the pointer is not yet attached and its target is not mapped.  */
void
entering::attach (size_t index)
{
  const map_item &item = m_items[index];
  const uintptr_t host = item.where.start;
  mapping *holder = m_table.find (item.where);
  if (!holder || !holder->host.contains (item.where))
    return;

  m_addresses[index] = holder->to_device (host);
  const bool stray
      = load_pointer (host) && !target_of (item)
        && !m_table.empty_data.contains (load_pointer (host) + item.bias);
  if (stray && item.from_openacc () && !m_table.is_attached (host))
    return;
  m_states[index].attached = true;
  m_work.read (*holder);
  m_work.read_pointers (*holder);
  holder->had_attachment = true;
  const bool again = m_table.attach (host) > 1;
  const uintptr_t value = device_value (item);
  if ((again && stray) || m_table.pointer_is_current (host, value))
    return;

  /* Of one construct's sections of an array, the first decides.  */
  for (size_t i = 0; again && i < index; i++)
    if (m_states[i].attached && m_items[i].where == item.where)
      return;
  set_descriptor (*holder, descriptor_around (item, *holder), host, value);
}

/* A region has an empty section for each pointer that it uses, so those do not
   show that the program means an empty array.  */
void
entering::note_empty (size_t index)
{
  const map_item &item = m_items[index];
  if (item.from_openacc ()
      && (item.what == role::position || m_purpose != purpose::region)
      && !m_table.holding (item.where.start))
    {
      m_table.add_empty_data (item);
      m_states[index].noted_empty = true;
    }
}

/* Within an OpenACC data construct, GCC gives a region an empty section of
   bytes for each pointer that is the base of a section there.  */
void
entering::translate_position (size_t index)
{
  const map_item &item = m_items[index];
  const uintptr_t address = item.where.start;
  const bool is_pointer = item.what == role::empty_section;
  note_empty (index);
  const mapping *found = m_table.pointed_to (address);
  if (!found && is_pointer && item.from_openacc ()
      && m_purpose == purpose::region && item.alignment () == 1)
    found = section_beyond (address);
  if (found)
    {
      m_work.read (*found);
      m_addresses[index] = found->to_device (address);
    }
  else if (is_pointer)
    m_strays.push_back (address);
}

/* With "if_present", an address that only ends a mapping is other data's.  */
status
entering::look_up (size_t index)
{
  const map_item &item = m_items[index];
  const uintptr_t address = item.where.start;
  const bool if_present = item.has (map_lenient);
  m_env.has_revealed_addresses = true;
  if (mapping *found = m_table.pointed_to (address);
      found && !(if_present && address == found->host.end))
    m_addresses[index] = m_work.reveal (*found, address);
  else if (item.from_openacc () && !if_present
           && !m_table.empty_data.contains (address))
    return failure ("use_device_ptr pointer wasn't mapped")
        .adding (asked_for (range::of (address, 0)));
  return {};
}

status
entering::translate (size_t index)
{
  const map_item &item = m_items[index];
  const uintptr_t address = item.where.start;
  if (m_states[index].must_point)
    return accept_present_pointer (index);
  if (holds_bias (item.what) && m_purpose == purpose::region)
    m_work.follow_writer (address);
  switch (item.what)
    {
    case role::empty_section:
      if (mapping *found = item.where.empty () ? m_table.holding (address)
                                               : m_table.find (item.where))
        {
          refer (index, *found);
          return {};
        }
      [[fallthrough]];
    case role::position:
      translate_position (index);
      return {};

    case role::pointer:
      translate_pointer (index);
      return {};

    case role::pointer_value:
      m_addresses[index] = device_value (item);
      return {};

    case role::descriptor_pointer:
      translate_descriptor_pointer (index);
      return {};

    case role::attach:
      attach (index);
      return {};

    case role::redirect:
      {
        mapping *holder = m_table.find (item.where);
        if (!holder || !holder->host.contains (item.where) || index == 0)
          return failure ("always pointer not mapped");
        const uintptr_t target = m_addresses[index - 1];
        m_table.forget_pointers (item.where);
        set_pointer (*holder, address, target ? target - item.bias : 0);
        m_addresses[index] = holder->to_device (address);
        return {};
      }

    case role::private_pointer:
      m_work.uploads.add_word (m_addresses[item.parent] + item.bias,
                               m_addresses[index - 1]);
      return {};

    case role::lookup:
      return look_up (index);

    default:
      return {};
    }
}

/* Other compilers take OpenACC's "present (p)" to be about what the pointer
   points to, and GCC about the pointer itself.  So if item INDEX is absent but
   points to present data, a region gets a private copy that points there.  */
status
entering::accept_present_pointer (size_t index)
{
  const map_item &item = m_items[index];
  const uintptr_t value = load_pointer (item.where.start);
  const mapping *target = m_table.holding (value);
  if (!target)
    return not_present (m_env, item.where);
  if (m_purpose == purpose::region)
    {
      m_work.read (*target);
      m_addresses[index] = m_plan.address (index);
      m_work.uploads.add_word (m_addresses[index], target->to_device (value));
    }
  return {};
}

/* GCC passes a firstprivate or is_device_ptr pointer as it does a number, and
   likewise any pointer that no OpenACC clause names.  The latter is translated
   if it points to present data and the kernel uses it as an address.  The
   others are noted, for the report of a fault.  */
void
entering::translate_if_pointer (size_t index)
{
  map_item &item = m_items[index];
  const item_state &state = m_states[index];
  const bool copied_in = item.what == role::data && item.from_openacc ()
                         && state.creator && item.has (map_to);
  const bool copied = item.where.size () == pointer_size
                      && (copied_in || item.what == role::private_copy);
  if (item.what != role::value && !copied)
    return;
  const uintptr_t word
      = copied ? load_pointer (item.where.start) : item.where.start;
  if (!stray_pointers::may_be_pointer (word)
      || (copied && m_table.is_attached (item.where.start)))
    return;

  /* An index can be as large as an address below 4 GiB.  */
  if (const mapping *target
      = copied && item.from_openacc () ? m_table.pointed_to (word) : nullptr;
      target && m_env.calls.follows_argument (m_kernel, index, word >> 32 == 0))
    {
      m_work.read (*target);
      m_work.uploads.add_word (m_addresses[index], target->to_device (word));
      item.flags &= ~map_from;
      return;
    }

  m_strays.push_back (word | stray_pointers::unsure
                      | (m_table.holding (word) ? stray_pointers::present : 0));
}

} // namespace gomp::target
