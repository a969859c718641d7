#include "target/stock.h"
#include "base/libgomp-version.h"
#include "base/loaded-object.h"
#include "target/errors.h"

#include <atomic>
#include <dlfcn.h>

namespace gomp::target
{

/* We do not link with libgomp; host-runtime.h says why.  */
static void *
find_next (const char *name, const char *node)
{
  if (dlvsym (RTLD_NEXT, "GOMP_PLUGIN_target_rev", "GOMP_PLUGIN_1.4"))
    return dlvsym (RTLD_NEXT, name, node);
  void *libgomp = dlopen ("libgomp.so.1", RTLD_LAZY);
  return libgomp ? dlvsym (libgomp, name, node) : nullptr;
}

/* Threads may race here.  One that waited for another could hold the loader's
   lock, which the other needs.  */
const stock_calls &
stock ()
{
  static constinit std::atomic<const stock_calls *> known;
  const stock_calls *calls = known.load (std::memory_order_acquire);
  if (calls)
    return *calls;

  auto fresh = std::make_unique<stock_calls> ();
  bool is_whole = true;
#define ENTRY(NODE, NAME)                                                      \
  fresh->NAME                                                                  \
      = reinterpret_cast<decltype (fresh->NAME)> (find_next (#NAME, NODE));    \
  is_whole &= fresh->NAME || std::string_view (NODE) == "GOMP_6.0.2";
#include "target/stock.def"
#undef ENTRY
  /* The program may look for errors of its own.  */
  dlerror ();
  if (!fresh->GOMP_task)
    fatal (failure ("libgomp-target cannot load libgomp.so.1"));
  fresh->gcc
      = is_whole
            ? identify_libgomp (reinterpret_cast<void *> (fresh->GOMP_task))
            : oldest_gcc - 1;
  return known.compare_exchange_strong (calls, fresh.get ()) ? *fresh.release ()
                                                             : *calls;
}

void *
find_in_stock (const char *name)
{
  const auto libgomp = loaded_object::holding (
      reinterpret_cast<void *> (stock ().GOMP_barrier));
  void *handle
      = libgomp ? dlopen (libgomp->path (), RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void *found = handle ? dlsym (handle, name) : nullptr;
  if (!found)
    fatal (failure ("the program calls %s, which this libgomp lacks", name));
  return found;
}

static bool
in_same_object (const void *one, const void *other)
{
  return loaded_object::holding (one) == loaded_object::holding (other);
}

/* An address in this library.  */
static constinit char here;

bool
in_global_scope ()
{
  void *program = dlopen (nullptr, RTLD_LAZY);
  return in_same_object (dlsym (program, "GOMP_PLUGIN_target_rev"), &here);
}

void
check_interposition ()
{
  void *chosen = dlsym (RTLD_DEFAULT, "GOMP_target_ext");
  if (chosen && !in_same_object (chosen, &here)
      && in_same_object (chosen, dlsym (RTLD_DEFAULT, "GOMP_parallel")))
    warn ("libgomp-target has no effect, because libgomp was loaded before it; "
          "link with -lgomp-target before -lgomp, or use gomp-run");
}

} // namespace gomp::target
