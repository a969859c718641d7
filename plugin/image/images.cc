#include "plugin/image/images.h"

#include "base/backoff.h"
#include "plugin/abi/client.h"
#include "plugin/device/device.h"
#include "plugin/device/signal-mask.h"
#include "plugin/device/traced-work.h"
#include "plugin/image/indirect.h"
#include "plugin/launch/launch.h"

#include <algorithm>
#include <dlfcn.h>

namespace gomp::plugin
{

static void *
address_of (addr_pair range)
{
  return reinterpret_cast<void *> (range.start);
}

/* A copy of VALUES for libgomp to free.  */
template <typename T>
static T *
malloced (const std::vector<T> &values)
{
  auto *copy = static_cast<T *> (
      GOMP_PLUGIN_malloc (std::max<size_t> (values.size (), 1) * sizeof (T)));
  std::ranges::copy (values, copy);
  return copy;
}

/* Unloading the image that showed libgomp the ICV slot leaves a dangling node
   in libgomp's table.  So the library that holds DATA stays until exit.  */
static void
keep_loaded (const void *data)
{
  Dl_info holder;
  if (!dladdr (data, &holder))
    return;
  if (void *handle
      = dlopen (holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
    dlclose (handle);
}

/* The COUNT addresses in the device's table NAME.  */
result<std::vector<uint64_t>>
image_set::read_table (image &loaded, const char *name, size_t count)
{
  std::vector<uint64_t> entries (count);
  size_t size = count * sizeof (uint64_t);
  addr_pair range = GOMP_TRY (loaded.native->find (name));
  if (range.end - range.start < size)
    return failure ("the offload image is damaged: %s should have %zu entries",
                    name, count);
  if (count > 0)
    GOMP_CHECK (m_device.native->copy (copy_request{
        direction::to_host, entries.data (), address_of (range), size }));
  return entries;
}

/* Gives the device a list of (host, device) addresses, ended by zero, or from
   GCC 16 a finished table of them.  */
status
image_set::map_indirect_functions (image &loaded,
                                   const uint64_t *host_addresses)
{
  size_t count = loaded.native->indirect_count;
  if (count == 0 || !host_addresses)
    return {};

  /* An image that makes no call through the list does not have it.  */
  void *table_pointer = address_of (
      GOMP_TRY (loaded.native->find ("__gomp_indirect_addr_hmap")));
  void *list_pointer
      = table_pointer ? table_pointer
                      : address_of (GOMP_TRY (
                            loaded.native->find ("__gomp_indirect_addr_map")));
  if (!list_pointer)
    return {};

  std::vector<uint64_t> list;
  for (uint64_t target :
       GOMP_TRY (read_table (loaded, loaded.native->indirect_table, count)))
    list.insert (list.end (), { *host_addresses++, target });
  list.push_back (0);
  if (table_pointer)
    {
      list = make_table_of_pairs (list);
      GOMP_PLUGIN_debug (0, "  %s: built the table of %zu indirect functions\n",
                         this_backend.name, count);
    }

  size_t size = list.size () * sizeof (uint64_t);
  native_device &native = *m_device.native;
  loaded.indirect_map = GOMP_TRY (m_device.memory.allocate (size));
  GOMP_CHECK (native.copy (copy_request{
      direction::to_device, loaded.indirect_map, list.data (), size }));
  GOMP_CHECK (
      native.copy (copy_request{ direction::to_device, list_pointer,
                                 &loaded.indirect_map, sizeof (void *) }));
  return table_pointer ? status ()
                       : loaded.native->index_indirect_functions (
                             list, loaded.indirect_map);
}

status
image_set::start (image &loaded, const load_request &request)
{
  for (const auto &code : loaded.native->kernels)
    loaded.functions.push_back ({ loaded, *code });
  for (const function &each : loaded.functions)
    each.code.handle = &each;

  addr_pair block = GOMP_TRY (loaded.native->find ("__gomp_additional_icvs"));
  if (block.start)
    {
      if (block.end - block.start != sizeof (gomp_offload_icvs))
        return failure (
            "the offload image is damaged: its ICV block has %zu bytes",
            block.end - block.start);
      loaded.icvs = address_of (block);
      GOMP_CHECK (icvs.add (loaded.icvs));
    }

  loaded.last_team
      = address_of (GOMP_TRY (loaded.native->find ("gomp_num_teams_var")));

  GOMP_CHECK (map_indirect_functions (loaded, request.host_indirect));
  for (const auto &constructor : loaded.native->constructors)
    GOMP_CHECK (run_alone (m_device, *constructor));
  loaded.constructed = true;
  return loaded.native->after_constructors ();
}

/* A driver whose free waits for the whole device also waits when it loads code,
   and meanwhile blocks the copies of a kernel's calls to the host.  So we first
   wait for such kernels.  That is safe only under libgomp-target: libgomp loads
   images under the lock that those calls need.  */
static result<std::unique_ptr<native_image>>
load_native (device &dev, const load_request &request)
{
  std::unique_lock<std::mutex> no_callers;
  if (dev.native->release_waits () && dev.callers.possible)
    GOMP_CHECK (poll_until (false, [&] () -> result<bool> {
      no_callers = dev.callers.exclude ();
      if (!no_callers && in_host_call ())
        return failure ("cannot load device code from an ancestor region, as "
                        "the driver waits for its kernel; use the library on "
                        "the device once before that kernel starts");
      return no_callers || !client ();
    }));
  return dev.native->load (request.version, request.data);
}

result<std::shared_ptr<image>>
image_set::open (const load_request &request)
{
  if (auto known = m_images.find (request.data); known != m_images.end ())
    return known->second;

  auto loaded = std::make_shared<image> ();
  loaded->ord = m_device.queues.ord;
  const trace::timed_scope traced (
      [&] { return make_event (loaded->ord, trace::kind::start_up, "image"); });
  auto native = load_native (m_device, request);
  if (native.is (cause::out_of_memory))
    {
      GOMP_CHECK (m_device.memory.make_room ());
      native = load_native (m_device, request);
    }
  loaded->native = GOMP_TRY (std::move (native));
  if (status started = start (*loaded, request); !started.ok ())
    {
      discard (std::move (loaded));
      return started;
    }
  return m_images[request.data] = loaded;
}

/* The device addresses of the functions, or none if no kernel calls the host.
 */
result<std::vector<uint64_t>>
image_set::reverse_table (image &loaded)
{
  std::vector<uint64_t> none;
  if (loaded.functions.empty ())
    return none;

  std::vector<uint64_t> addresses = GOMP_TRY (read_table (
      loaded, loaded.native->function_table, loaded.functions.size ()));
  if (std::ranges::count (addresses, 0) == std::ssize (addresses))
    return none;
  if (trace::on ())
    name_host_functions (loaded.ord, addresses, *loaded.native);
  if (!loaded.calls_host)
    loaded.calls_host = GOMP_TRY (loaded.native->allow_host_calls ());
  if (loaded.calls_host)
    may_call_host = m_device.callers.possible = true;
  return loaded.calls_host ? addresses : none;
}

result<int>
image_set::load (const load_request &request)
{
  std::lock_guard guard (m_lock);
  image &loaded = *GOMP_TRY (open (request));

  if (request.rev_table)
    {
      std::vector<uint64_t> addresses = GOMP_TRY (reverse_table (loaded));
      *request.rev_table = addresses.empty () ? nullptr : malloced (addresses);
    }

  std::vector<addr_pair> table;
  for (const function &each : loaded.functions)
    {
      auto handle = reinterpret_cast<uintptr_t> (&each);
      table.push_back ({ handle, handle + 1 });
    }
  table.insert (table.end (), loaded.native->variables.begin (),
                loaded.native->variables.end ());

  if (request.with_icv_slot)
    {
      addr_pair slot = { 0, 0 };
      if (loaded.icvs && icvs.claim_slot (loaded.icvs))
        {
          keep_loaded (request.data);
          slot.start = reinterpret_cast<uintptr_t> (loaded.icvs);
          slot.end = slot.start + sizeof (gomp_offload_icvs);
        }
      table.push_back (slot);
    }

  *request.table = malloced (table);
  loaded.owners++;
  return static_cast<int> (table.size ());
}

status
image_set::await_launches (image &loaded)
{
  /* A launch may be queued behind a kernel whose call to the host needs the
     lock that our caller holds.  */
  return poll_until (false, [&] () -> result<bool> {
    if (loaded.launches == 0)
      return true;
    if (loaded.calls_host || m_device.callers.any ())
      return failure ("cannot unload device code while a region that calls the "
                      "host is running; wait for it first");
    return false;
  });
}

status
image_set::destruct (image &loaded)
{
  GOMP_CHECK (m_device.queues.synchronize ());
  if (std::exchange (loaded.constructed, false))
    for (const auto &destructor : loaded.native->destructors)
      GOMP_CHECK (run_alone (m_device, *destructor));
  return {};
}

void
image_set::discard (std::shared_ptr<image> loaded)
{
  icvs.remove (loaded->icvs);
  if (loaded->indirect_map)
    (void)m_device.memory.free (loaded->indirect_map);
  m_device.callers.when_none (
      [loaded = std::move (loaded)] { loaded->native.reset (); });
}

status
image_set::unload (const void *data, bool with_icv_slot)
{
  std::lock_guard guard (m_lock);
  auto place = m_images.find (data);
  if (place == m_images.end ())
    return {};

  image &loaded = *place->second;
  if (loaded.owners <= 1)
    {
      GOMP_CHECK (await_launches (loaded));
      GOMP_CHECK (destruct (loaded));
    }
  if (with_icv_slot)
    icvs.release_slot (loaded.icvs);
  if (loaded.owners > 1)
    loaded.owners--;
  else
    discard (std::move (m_images.extract (place).mapped ()));
  return {};
}

status
image_set::finish (bool patient)
{
  std::lock_guard guard (m_lock);
  for (const auto &[data, loaded] : m_images)
    {
      if (patient)
        GOMP_CHECK (await_launches (*loaded));
      if (loaded->launches == 0)
        GOMP_CHECK (destruct (*loaded));
    }
  return {};
}

bool
image_set::have_destructors ()
{
  std::lock_guard guard (m_lock);
  return std::ranges::any_of (m_images, [] (const auto &entry) {
    const native_image &native = *entry.second->native;
    return !native.destructors.empty () && !native.nothing_to_destroy;
  });
}

} // namespace gomp::plugin
