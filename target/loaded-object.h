/* The dynamic section of a program or library that is loaded.  Unlike dlsym and
   dladdr, nothing here takes the loader's lock.  Another thread may hold that
   while a library's constructor waits for the caller.  */

#ifndef GOMP_TARGET_LOADED_OBJECT_H
#define GOMP_TARGET_LOADED_OBJECT_H

#include "target/range.h"

#include <link.h>
#include <optional>
#include <string_view>

namespace gomp::target
{

class loaded_object
{
public:
  static std::optional<loaded_object> holding (const void *address);

  /* Whether it is linked with a library whose name starts with PREFIX.  */
  bool needs (std::string_view prefix) const;

private:
  explicit loaded_object (const link_map &map) : m_map (&map) {}

  uintptr_t value_of (int64_t tag) const;
  template <typename Entry> const Entry *table (int64_t tag) const;

  const link_map *m_map;
};

} // namespace gomp::target

#endif
