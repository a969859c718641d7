/* Mapping the members of a structure.  They may be named in any order, and by
   any number of directives.

   The members that one construct adds share a block, at their distances on the
   host.  Members that another construct adds lie in another block, which
   matters only to a kernel that uses both.  Such a kernel gets a temporary
   structure.  The members are copied there before it runs and back afterwards;
   that is a loan.  */

#include "base/host-pages.h"
#include "target/map/array-descriptor.h"
#include "target/map/enter.h"

namespace gomp::target
{

status
lone_member (range member)
{
  return failure ("Trying to map into device [%p..%p) structure element when "
                  "other mapped elements from the same structure weren't "
                  "mapped together with it",
                  as_pointer (member.start), as_pointer (member.end));
}

/* For "map (a%b(i)%c)" gfortran maps the first word of the descriptor of a%b,
   though the kernel needs its bounds too.  */
void
widen_to_descriptors (std::span<map_item> items)
{
  for (size_t i = 0; i < items.size (); i += 1 + items[i].members)
    for (map_item &member : items.subspan (i + 1, items[i].members))
      if (member.what == role::data && member.flags == 0
          && member.where.size () == pointer_size)
        {
          member.where = array_descriptor::starting (readable_part (
              range::of (member.where.start, sizeof (array_descriptor))));
          if (member.where.size () > pointer_size)
            member.flags = map_to;
          items[i].where = items[i].where.spanning (member.where);
        }
}

/* A later clause may map the whole of what item INDEX is a part of, as in
   "copyin (a(1)%u, a)".  That must come first.  */
status
entering::place_parent (size_t index)
{
  const range part = m_items[index].where;
  for (size_t i = 0; i < m_items.size (); i += 1 + m_items[i].members)
    if (const map_item &later = m_items[i];
        i > index && later.what == role::data && later.where != part
        && later.where.contains (part)
        && (later.from_openacc () || !later.has (map_implicit)))
      return give_storage (i);
  return {};
}

status
entering::place_members (size_t index)
{
  const map_item &structure = m_items[index];
  std::pmr::vector<size_t> missing (m_work.arena ());
  for (size_t i = index + 1; i <= index + structure.members; i++)
    if (m_items[i].needs_storage ())
      {
        m_work.await_copy_back (m_items[i].where);
        if (mapping *old = m_plan.found (i))
          GOMP_CHECK (join (i, *old, false));
        else
          missing.push_back (i);
      }

  /* By address, and the longest first.  */
  std::ranges::sort (missing, {}, [this] (size_t i) {
    return std::tuple (m_items[i].where.start, ~m_items[i].where.end, i);
  });
  mapping *leader = nullptr;
  for (size_t i : missing)
    {
      const range where = m_items[i].where;
      GOMP_CHECK (place_parent (i));
      if (mapping *twin = m_table.find (where))
        {
          GOMP_CHECK (join (i, *twin, true));
          continue;
        }
      /* In OpenACC each member has its own counts.  So has a region's, which
         must come back even if another region holds a sibling.  */
      const bool alone
          = structure.from_openacc () || m_purpose == purpose::region;
      mapping *made = GOMP_TRY (create (
          i, m_plan.storage (index),
          m_plan.address (index) + (where.start - m_plan.planned (index).start),
          alone ? nullptr : leader));
      made->may_be_lent = true;
      leader = leader ? leader : made;
    }
  return {};
}

/* Makes the kernel use the memory planned for item INDEX, and lends it the
   parts that are mapped elsewhere.  */
void
entering::gather (size_t index)
{
  const range bytes = m_plan.planned (index);
  const uintptr_t shift = m_plan.address (index) - bytes.start;
  m_addresses[index] = m_items[index].where.start + shift;
  m_table.for_each_in (bytes, [&] (mapping &part) {
    const range host = part.host.clipped_to (bytes);
    if (part.to_device (0) != shift && !host.empty ())
      m_work.lend (part, host, host.start + shift);
  });
}

/* Whether MEMBER lies between two members that share their reference count.
   OpenMP forbids mapping it later, and GCC's tests expect the error.  */
static bool
lies_in_gap (map_table &table, range structure, const map_item &member)
{
  mapping *above = table.find ({ member.where.end, structure.end });
  return member.what == role::data && !member.from_openacc () && above
         && above->head ().host.start < member.where.start
         && above->head ().host.start >= structure.start;
}

status
entering::place_structure (size_t index)
{
  const map_item &structure = m_items[index];
  const range room = m_plan.planned (index);
  if (const map_item &first = m_items[index + 1];
      m_purpose != purpose::region && !m_plan.found (index) && !room.empty ()
      && lies_in_gap (m_table, { structure.where.start, UINTPTR_MAX }, first))
    return lone_member (first.where);
  GOMP_CHECK (place_members (index));

  /* A parent that this construct has mapped holds all the members.  */
  const mapping *whole
      = room.empty () ? m_plan.found (index) : m_table.find (room);
  if (whole && (room.empty () || whole->host.contains (room)))
    m_addresses[index] = whole->to_device (structure.where.start);
  else if (!room.empty () && m_purpose == purpose::region)
    gather (index);
  return {};
}

} // namespace gomp::target
