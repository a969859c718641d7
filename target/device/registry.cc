#include "target/device/registry.h"
#include "base/libgomp-version.h"
#include "libgomp-plugin-extension.h"
#include "target/compat/later-libgomp.h"
#include "target/device/runtime.h"
#include "target/errors.h"
#include "target/stock.h"

#include <atomic>
#include <mutex>
#include <pthread.h>

namespace gomp::target
{

/* The first formats had no word of requirements, and no indirect functions.  */

unsigned
image_record::requirements () const
{
  return gomp_version_lib (version) < 2
             ? 0
             : *static_cast<const uintptr_t *> (data);
}

const void *
image_record::device_code () const
{
  return static_cast<const uintptr_t *> (data)
         + (gomp_version_lib (version) >= 2);
}

template <typename Entry>
static std::span<Entry>
table_at (const void *host_table, size_t index)
{
  Entry *const *bounds = static_cast<Entry *const *> (host_table) + 2 * index;
  return { bounds[0], bounds[1] };
}

std::span<const uintptr_t>
image_record::functions () const
{
  return table_at<const uintptr_t> (host_table, 0);
}

std::span<const image_record::variable>
image_record::variables () const
{
  return table_at<const variable> (host_table, 1);
}

std::span<uint64_t>
image_record::indirect_functions () const
{
  return gomp_version_lib (version) < 3 ? std::span<uint64_t> ()
                                        : table_at<uint64_t> (host_table, 2);
}

namespace
{

/* Recursive, because an error in libgomp exits, and that unregisters.  */
constinit std::recursive_mutex lock;
constinit std::vector<image_record> *images;
constinit std::atomic<unsigned> required;
constinit std::atomic<uint64_t> additions;
constinit bool shown;

std::vector<image_record> &
all_images ()
{
  if (!images)
    {
      images = new std::vector<image_record>;
      pthread_atfork ([] { lock.lock (); }, [] { lock.unlock (); },
                      [] { new (&lock) std::recursive_mutex; });
    }
  return *images;
}

status
check (const image_record &image)
{
  if (stock ().gcc < oldest_gcc)
    return check_libgomp (stock ().gcc);

  /* A later libgomp may get the devices, and can then judge for itself.  */
  const bool is_later = stock ().gcc > newest_gcc;
  if (!is_later || !stock_in_charge ())
    GOMP_CHECK (check_table_version (image.version));
  if (is_later && !stock_in_charge ())
    GOMP_CHECK (check_needed_versions ().adding (
        ", which " PACKAGE_STRING " does not know; update that, or use "
        "gomp-run --runtime=stock"));

  const unsigned mask = image.requirements ();
  if (!mask || !required || mask == required)
    return {};
  const std::string before = requirement_names (required),
                    now = requirement_names (mask);
  if (before.empty () || now.empty ())
    return failure ("OpenMP 'requires' directive with '%s' specified "
                    "only in some compilation units",
                    (before + now).c_str ());
  return failure ("OpenMP 'requires' directive with non-identical "
                  "clauses in multiple compilation units: '%s' vs. '%s'",
                  before.c_str (), now.c_str ());
}

void
tell_stock (const stock_calls &calls, const image_record &image, bool present)
{
  (present ? calls.GOMP_offload_register_ver
           : calls.GOMP_offload_unregister_ver) (
      image.version, image.host_table, image.type, image.data);
}

/* libgomp must count the devices for the same requirements as we do.  It
   remembers the requirements of any image that was ever registered, so an empty
   image will do.  */
void
require_of_stock (const stock_calls &calls, uintptr_t mask)
{
  const image_record bare = { GOMP_OFFLOAD_TASK_IMAGE, &mask, 0, &mask };
  tell_stock (calls, bare, true);
  tell_stock (calls, bare, false);
}

} // namespace

void
registry::add (const image_record &image)
{
  const stock_calls &calls = stock ();
  std::unique_lock guard (lock);
  if (status checked = check (image); !checked.ok ())
    {
      guard.unlock ();
      fatal (checked);
    }
  if (image.requirements () && !required.exchange (image.requirements ()))
    require_of_stock (calls, required);
  all_images ().push_back (image);
  all_images ().back ().generation = ++additions;
  if (shown)
    tell_stock (calls, image, true);
}

void
registry::remove (const image_record &image)
{
  const stock_calls &calls = stock ();
  std::lock_guard guard (lock);
  if (std::erase_if (
          all_images (),
          [&] (const image_record &each) { return each.data == image.data; })
      && shown)
    tell_stock (calls, image, false);
}

uint64_t
registry::generation ()
{
  return additions.load (std::memory_order_acquire);
}

std::vector<image_record>
registry::images_for (int type)
{
  std::lock_guard guard (lock);
  std::vector<image_record> chosen = all_images ();
  std::erase_if (chosen,
                 [&] (const image_record &each) { return each.type != type; });
  return chosen;
}

unsigned
registry::requirements ()
{
  return required;
}

void
registry::show_to_stock ()
{
  const stock_calls &calls = stock ();
  std::lock_guard guard (lock);
  if (!std::exchange (shown, true))
    for (const image_record &image : all_images ())
      tell_stock (calls, image, true);
}

} // namespace gomp::target
