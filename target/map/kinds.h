/* Classification: from the three arrays in which GCC describes a construct's
   clauses to items that say what is wanted.  Only kinds.cc knows GCC's
   numbers, and which entries belong together.  */

#ifndef GOMP_TARGET_MAP_KINDS_H
#define GOMP_TARGET_MAP_KINDS_H

#include "base/range.h"
#include "base/status.h"

#include <memory_resource>
#include <span>
#include <vector>

namespace gomp::target
{

enum class construct_kind
{
  region,
  enter_data,
  exit_data,
  update
};

struct map_list
{
  size_t count = 0;
  void **addresses = nullptr;
  const size_t *sizes = nullptr;
  /* The kind in the low byte, and the logarithm of the alignment above.  */
  const unsigned short *kinds = nullptr;
};

/* An entry can name another by its place in the address array.  This gives what
   the entry ADDRESS becomes when the array of OLD is copied to NEW_ARRAY.  */
inline void *
relocated (void *address, const map_list &old, void **new_array)
{
  const size_t offset = as_address (address) - as_address (old.addresses);
  return offset < old.count * pointer_size
             ? as_pointer (as_address (new_array) + offset)
             : address;
}

enum class role : uint8_t
{
  /* A word that reaches the region as it is: a scalar, or a null address.  */
  value,
  /* Firstprivate data.  */
  private_copy,
  /* The field at BIAS of the private copy PARENT, which is to point to the
     item before this one.  */
  private_pointer,
  /* Data with a reference count.  */
  data,
  /* Likewise, a Fortran array descriptor.  Its pointers follow.  */
  descriptor,
  /* Likewise, a pointer, which is translated when it is first mapped.  */
  pointer,
  /* One that reaches the region translated, but by value; see by-value.h.  */
  pointer_value,
  /* The base of a structure, of which only the MEMBERS that follow are mapped.
     They keep their distances; those of a data directive share their count.  */
  structure,
  /* A section of no length.  It refers to whatever is mapped there.  */
  empty_section,
  /* Any other data of no length.  Its address is translated if it can be, and
     nothing is mapped, counted or copied.  */
  position,
  /* A pointer in the descriptor PARENT.  */
  descriptor_pointer,
  /* A pointer in mapped data that is to point to the item before this one.  */
  redirect,
  /* A pointer in mapped data that is translated while it is attached.  */
  attach,
  detach,
  /* An address that the program wants translated: use_device_ptr.  */
  lookup
};

/* Whether such an item is a pointer, with a bias in place of its size.  */
constexpr bool
holds_bias (role what)
{
  return what == role::pointer || what == role::descriptor_pointer
         || what == role::redirect || what == role::attach
         || what == role::detach;
}

enum map_flag : uint16_t
{
  map_to = 1,
  map_from = 2,
  /* Copy whatever the reference count.  */
  map_always = 4,
  /* It is an error if the item is not mapped already.  */
  map_present = 8,
  /* No clause names it, so it is enough that a part is mapped.  */
  map_implicit = 16,
  /* Drop all references, or all attachments, not one.  */
  map_delete = 32,
  /* A lookup that OpenACC allows to fail.  */
  map_lenient = 64,
  /* The compiler could not order the members.  */
  map_unordered = 128,
  /* The rest are for OpenACC.  Each of its items has one of the next two flags,
     which says which reference counter it changes.  */
  map_structured = 256,
  map_dynamic = 512,
  /* If it is not mapped already, it stays so.  */
  map_optional = 1024,
  /* Likewise, provided that the item PARENT is mapped already.  */
  map_dependent = 2048,
  /* A FORCE_ kind.  In "exit data" it means "finalize", and in "update" that
     there is no "if_present".  */
  map_forced = 4096,
  /* It comes from a "deviceptr" clause.  */
  map_device_pointer = 8192
};

struct map_item
{
  /* The item itself.  That of a structure runs to the end of its members.  */
  range where;
  /* From where a pointer points to the start of the mapped section.  */
  size_t bias = 0;
  uint32_t parent = 0, members = 0;
  uint16_t flags = 0;
  role what = role::value;
  uint8_t log_alignment = 0;

  bool
  has (unsigned wanted) const
  {
    return (flags & wanted) == wanted;
  }
  bool
  from_openacc () const
  {
    return flags & (map_structured | map_dynamic);
  }
  size_t
  alignment () const
  {
    return size_t{ 1 } << log_alignment;
  }

  /* Whether mapping it allocates device memory, if it is not yet present.  */
  bool
  needs_storage () const
  {
    return what == role::data || what == role::descriptor
           || what == role::pointer;
  }
};

using item_list = std::pmr::vector<map_item>;

/* Appends an item to ITEMS for each entry of LIST.  Entries can refer to one
   another by their place in the address array, which was made at ORIGIN.  */
status classify (const map_list &list, uintptr_t origin, item_list &items);

/* The lowest address among the members of the structure ITEMS[INDEX].  */
uintptr_t first_member (std::span<const map_item> items, size_t index);

/* Gives map_to or map_from if KIND means no more than that, and otherwise zero.
 */
unsigned plain_direction (unsigned short kind);

/* Whether OpenACC has KIND only where data leaves the device.  */
bool only_leaves (unsigned short kind);

} // namespace gomp::target

#endif
