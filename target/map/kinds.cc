#include "target/map/kinds.h"

#include <array>
#include <optional>

namespace gomp::target
{
namespace
{

struct meaning
{
  role what;
  uint16_t flags;
};

constexpr size_t release_kind = 0x17;

/* The kinds that GCC emits, with their GOMP_MAP_ names.  */
constexpr auto meanings = [] {
  std::array<std::optional<meaning>, 256> table;
  for (uint16_t ways = 0; ways <= (map_to | map_from); ways++)
    {
      auto data = [&] (unsigned base, unsigned flags) {
        table[base + ways] = { role::data, uint16_t (ways | flags) };
      };
      /* ALLOC, TO, FROM and TOFROM, and the same with IMPLICIT.  */
      data (0x00, 0);
      data (0x60, map_implicit);
      /* The same with FORCE_.  */
      data (0x80, map_forced);
      /* ALWAYS_ and ALWAYS_PRESENT_ before the last three.  */
      if (ways)
        {
          data (0x10, map_always);
          data (0x94, map_always | map_present);
        }
    }
  table[0x04] = { role::pointer, 0 };                   /* POINTER */
  table[0x05] = { role::descriptor, map_to };           /* TO_PSET */
  table[0x06] = { role::data, map_present | map_from }; /* FORCE_PRESENT */
  table[0x07] = { role::data, map_delete };             /* DELETE */
  table[0x0c] = { role::private_copy, map_to };         /* FIRSTPRIVATE */
  table[0x0d] = { role::value, 0 };                     /* ..._INT */
  table[0x0e] = { role::lookup, 0 };                    /* USE_DEVICE_PTR */
  table[0x10] = { role::lookup, map_lenient };          /* ..._IF_PRESENT */
  table[release_kind] = { role::data, 0 };              /* RELEASE */
  table[0x1c] = { role::structure, 0 };                 /* STRUCT */
  table[0x5c] = { role::structure, map_unordered };     /* ..._UNORD */
  table[0x1d] = { role::redirect, map_always };         /* ALWAYS_POINTER */
  table[0x50] = { role::attach, 0 };                    /* ATTACH */
  table[0x51] = { role::detach, 0 };                    /* DETACH */

  /* ZERO_LEN_ARRAY_SECTION, and its DELETE_, POINTER_TO_ and ATTACH_ forms.  */
  table[0x0f] = { role::empty_section, 0 };
  table[0x1f] = { role::empty_section, map_delete };
  table[0x1e] = { role::pointer, 0 };
  table[0x52] = { role::attach, 0 };

  /* OpenACC's FORCE_DEVICEPTR, DEVICE_RESIDENT, LINK, IF_PRESENT and
     FORCE_DETACH.  */
  table[0x08] = { role::private_copy, map_to | map_device_pointer };
  table[0x09] = { role::data, 0 };
  table[0x0a] = { role::value, 0 };
  table[0x0b] = { role::data, map_optional };
  table[0xd1] = { role::detach, map_delete };
  return table;
}();

/* Reads one entry by itself.  */
map_item
decode (meaning kind, uintptr_t address, size_t size)
{
  map_item item{ .where = range::of (address, 0),
                 .flags = kind.flags,
                 .what = address ? kind.what : role::value };
  if (item.what == role::structure)
    item.members = size;
  else if (holds_bias (item.what))
    {
      item.bias = size;
      item.where.end += pointer_size;
    }
  /* gfortran gives a section such as a(5:2) a negative size.  */
  else if (item.what == role::data && static_cast<ptrdiff_t> (size) <= 0)
    item.what = role::position;
  else if (item.what != role::value && item.what != role::lookup)
    item.where.end += size;
  return item;
}

/* Lets ITEM, which is to follow ITEMS, take its meaning from them.  */
void
relate (map_item &item, const item_list &items, uintptr_t origin)
{
  if (items.empty ())
    return;
  const map_item &previous = items.back ();

  if (item.what == role::attach && previous.what == role::private_copy)
    {
      size_t slot = (item.where.start - origin) / pointer_size;
      if (slot < items.size () && items[slot].what == role::private_copy)
        {
          item.what = role::private_pointer;
          item.parent = slot;
        }
    }
  else if (item.what == role::pointer || item.what == role::redirect)
    {
      size_t owner = previous.what == role::descriptor_pointer
                         ? previous.parent
                         : items.size () - 1;
      if (items[owner].what == role::descriptor
          && items[owner].where.contains (item.where))
        {
          item.what = role::descriptor_pointer;
          item.parent = owner;
        }
    }
}

} // namespace

status
classify (const map_list &list, uintptr_t origin, item_list &items)
{
  items.reserve (list.count);
  map_item *open_structure = nullptr;
  size_t members_left = 0;
  for (size_t i = 0; i < list.count; i++)
    {
      const std::optional<meaning> &kind = meanings[list.kinds[i] & 0xff];
      if (!kind)
        return failure ("unhandled map kind 0x%.2x", list.kinds[i] & 0xff);

      map_item item
          = decode (*kind, as_address (list.addresses[i]), list.sizes[i]);
      item.log_alignment = list.kinds[i] >> 8;
      relate (item, items, origin);
      items.push_back (item);

      if (members_left)
        {
          members_left--;
          range &whole = open_structure->where;
          whole.end = std::max (whole.end, item.where.end);
        }
      else if (item.what == role::structure)
        {
          if (item.members == 0 || item.members >= list.count - i)
            return failure ("malformed map of a structure");
          open_structure = &items.back ();
          members_left = item.members;
        }
    }
  return {};
}

uintptr_t
first_member (std::span<const map_item> items, size_t index)
{
  uintptr_t first = items[index].where.end;
  for (const map_item &member : items.subspan (index + 1, items[index].members))
    if (member.what != role::value)
      first = std::min (first, member.where.start);
  return first;
}

unsigned
plain_direction (unsigned short kind)
{
  const std::optional<meaning> &known = meanings[kind & 0xff];
  return known && known->what == role::data
                 && (known->flags == map_to || known->flags == map_from)
             ? known->flags
             : 0;
}

bool
only_leaves (unsigned short kind)
{
  const std::optional<meaning> &known = meanings[kind & 0xff];
  return known
         && ((kind & 0xff) == release_kind || known->what == role::detach
             || (known->flags & map_delete)
             || (known->flags & ~map_forced) == map_from);
}

} // namespace gomp::target
