#include "target/loaded-object.h"

#include <dlfcn.h>

namespace gomp::target
{

std::optional<loaded_object>
loaded_object::holding (const void *address)
{
  dl_find_object found;
  if (_dl_find_object (const_cast<void *> (address), &found) != 0
      || !found.dlfo_link_map->l_ld)
    return std::nullopt;
  return loaded_object (*found.dlfo_link_map);
}

uintptr_t
loaded_object::value_of (int64_t tag) const
{
  for (const Elf64_Dyn *entry = m_map->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

/* The loader relocates these addresses unless the section is read-only.  */
template <typename Entry>
const Entry *
loaded_object::table (int64_t tag) const
{
  const uintptr_t value = value_of (tag);
  return static_cast<const Entry *> (as_pointer (
      value && value < m_map->l_addr ? value + m_map->l_addr : value));
}

bool
loaded_object::needs (std::string_view prefix) const
{
  const char *strings = table<char> (DT_STRTAB);
  for (const Elf64_Dyn *entry = m_map->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_NEEDED
        && std::string_view (strings + entry->d_un.d_val).starts_with (prefix))
      return true;
  return false;
}

} // namespace gomp::target
