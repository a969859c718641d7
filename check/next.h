/* Standing in front of the C library.  */

#ifndef GOMP_CHECK_NEXT_H
#define GOMP_CHECK_NEXT_H

#include "base/loaded-object.h"

#include <atomic>

/* Thread-local data that malloc and signal handlers can use.  */
#define GOMP_EARLY_TLS                                                         \
  [[gnu::tls_model ("initial-exec")]] constinit thread_local

namespace gomp::check
{

/* The first NAME in the objects that were loaded after ours.  dlsym cannot be
   asked, since it calls malloc and free.  */
inline void *
find_next (const char *name)
{
  struct
  {
    const char *name;
    bool is_past_us = false;
    void *found = nullptr;
  } search = { name };
  loaded_object::first ([&search] (const loaded_object &each) {
    if (search.is_past_us)
      search.found = each.find (search.name);
    search.is_past_us |= each.holds (reinterpret_cast<void *> (find_next));
    return search.found != nullptr;
  });
  return search.found;
}

} // namespace gomp::check

/* The function NAME that the program would have called without us.  */
#define GOMP_NEXT(NAME)                                                        \
  [] {                                                                         \
    static constinit std::atomic<void *> found;                                \
    if (!found)                                                                \
      found = ::gomp::check::find_next (#NAME);                                \
    return reinterpret_cast<decltype (&::NAME)> (found.load ());               \
  }()

#endif
