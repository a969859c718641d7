#include "target/openacc/clauses.h"

namespace gomp::target::openacc
{
namespace
{

/* Whether ITEM only serves to reach the data of an item before it.  */
bool
leads_to_data (const map_item &item)
{
  return item.what == role::pointer || item.what == role::descriptor
         || item.what == role::descriptor_pointer;
}

/* One clause's DATA, and the POINTERS that follow it.  */
struct clause
{
  map_item &data;
  std::span<map_item> pointers;
};

/* In C the item is the pointer.  In Fortran it is the device's array, and the
   pointers to it follow unless the region does not use it.  */
void
read_deviceptr (const clause &c, directive where)
{
  if (where != directive::compute || !c.pointers.empty ()
      || c.data.where.size () != pointer_size)
    c.data.what = role::value;
}

/* A pointer on the stack, once mapped, would outlive its frame.  So none is
   mapped for data that is present already.  */
void
tie_pointers (std::span<map_item> items)
{
  size_t owner = 0;
  for (size_t i = 0; i < items.size (); i++)
    if (items[i].what != role::pointer)
      owner = items[i].what == role::descriptor_pointer ? owner : i;
    else if (owner < i)
      {
        items[i].flags |= map_dependent;
        items[i].parent = owner;
      }
}

/* GCC marks only the data for "finalize".  A descriptor that is followed by its
   pointers is mapped by itself, and came in as often as the data did.  */
void
read_finalize (const clause &c)
{
  if (c.data.has (map_forced))
    c.data.flags |= map_delete;
  if (!c.data.has (map_delete))
    return;
  for (size_t i = 0; i + 1 < c.pointers.size (); i++)
    if (c.pointers[i].what == role::descriptor
        && c.pointers[i + 1].what == role::descriptor_pointer)
      c.pointers[i].flags |= map_delete;
}

void
read_clause (const clause &c, directive where)
{
  if (c.data.has (map_device_pointer))
    read_deviceptr (c, where);

  /* "present" never copies.  */
  if (c.data.has (map_present))
    c.data.flags &= ~map_from;
  if (where == directive::exit_data)
    read_finalize (c);

  /* An empty section changes no count that outlasts its directive.  */
  if (c.data.what == role::empty_section && c.data.where.empty ()
      && (where == directive::enter_data || where == directive::exit_data))
    c.data.what = role::position;

  /* GCC maps all of a variable that no clause names, even if a data construct
     has mapped a section or a member, and gives no sign that it did so.  */
  if (where == directive::compute && c.data.what == role::data
      && (c.data.has (map_to | map_from) || c.data.has (map_present)))
    c.data.flags |= map_implicit;
}

/* Descriptors stay as they are, and a pointer is set only if its data goes to
   the device.  */
void
read_update (std::span<map_item> items)
{
  bool uploading = false;
  for (map_item &item : items)
    if (item.what == role::data || item.what == role::position)
      {
        uploading = item.has (map_to);
        if (!item.has (map_forced))
          item.flags |= map_optional;
      }
    else
      item.what
          = uploading && item.has (map_always) ? role::redirect : role::value;
}

} // namespace

status
read_clauses (const map_list &list, directive where, item_list &items)
{
  GOMP_CHECK (classify (list, as_address (list.addresses), items));
  for (auto first = items.begin (), last = first; first != items.end ();
       first = last)
    {
      last = std::find_if_not (first + 1, items.end (), leads_to_data);
      read_clause ({ *first, { first + 1, last } }, where);
    }
  if (where == directive::enter_data)
    tie_pointers (items);
  else if (where == directive::update)
    read_update (items);
  else if (where == directive::enter_scope || where == directive::exit_scope)
    std::erase_if (items, leads_to_data);

  const bool dynamic
      = where == directive::enter_data || where == directive::exit_data;
  for (map_item &item : items)
    item.flags |= dynamic ? map_dynamic : map_structured;
  return {};
}

void
allow_absence (std::span<map_item> items, directive where)
{
  const uint16_t required
      = where == directive::update ? map_forced : map_present;
  for (map_item &item : items)
    if (item.what != role::data)
      item.flags |= map_lenient;
    else if (item.has (required) && where != directive::enter_scope)
      item.flags = (item.flags & ~required) | map_optional;
}

bool
is_exit (const map_list &list)
{
  return std::ranges::any_of (std::span (list.kinds, list.count), only_leaves);
}

} // namespace gomp::target::openacc
