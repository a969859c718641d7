/* The libraries whose frames, on a thread's stack, are not the program's.  Each
   function takes the name of a file without its folder.  */

#ifndef GOMP_BASE_SUPPORT_LIBRARIES_H
#define GOMP_BASE_SUPPORT_LIBRARIES_H

#include <string_view>

namespace gomp
{

/* libgomp, or one of ours.  */
inline bool
is_runtime_library (std::string_view name)
{
  return name.starts_with ("libgomp");
}

/* One of those, or the library of a language.  */
inline bool
is_support_library (std::string_view name)
{
  for (const char *start : { "libc.so", "libm.so", "libgfortran", "libstdc++" })
    if (name.starts_with (start))
      return true;
  return is_runtime_library (name);
}

} // namespace gomp

#endif
