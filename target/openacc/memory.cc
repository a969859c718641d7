#include "target/openacc/memory.h"
#include "target/diagnosis.h"
#include "target/errors.h"
#include "target/openacc/devices.h"
#include "target/openmp/memory-routines.h"
#include "target/program-call.h"
#include "target/transfer/transfer.h"

#include <cstdlib>
#include <cstring>

namespace gomp::target::openacc
{
namespace
{

/* Calls BODY, which gives a status, with the table of GPU.  */
template <typename Body>
void
with_table (device &gpu, Body body)
{
  std::unique_lock guard (gpu.env.lock);
  const status outcome = body (gpu.env.table);
  guard.unlock ();
  gpu.require (outcome);
}

/* A step without copies follows what every step must; see transfer::lend.  */
status
follow_loans (data_environment &env, async_queue *on)
{
  transfer step (env, on, std::pmr::new_delete_resource ());
  std::unique_lock guard (env.lock);
  step.open ();
  guard.unlock ();
  return step.idle () ? status () : step.send ();
}

status
copy_on_gpu (data_environment &env, async_queue *on, copy_way way,
             const gomp_offload_copy &copy)
{
  if (on)
    GOMP_CHECK (follow_loans (env, on));
  const bool to_host = way == copy_way::from_device
                       || env.is_host_memory (as_address (copy.dst));
  const bool from_host = way == copy_way::to_device
                         || env.is_host_memory (as_address (copy.src));
  if (to_host && from_host)
    {
      if (on && !on->wait ())
        return reported_failure ();
      std::memmove (copy.dst, copy.src, copy.size);
      return {};
    }
  if (from_host)
    return on ? on->upload (copy) : upload_directly (env, copy);
  if (to_host)
    return on ? on->download (copy) : download_directly (env, copy);
  return copy.dst == copy.src
                 || env.calls.copy_across (env.ord, env.ord, copy,
                                           on ? on->handle : nullptr)
             ? status ()
             : copy_failure (copy, "dev", "dev");
}

} // namespace

void *
allocate (size_t size)
{
  if (size == 0)
    return nullptr;
  accelerator &where = current ();
  const profile watch = where.start_profile ();
  device *gpu = where.gpu ();
  return gpu ? allocate_for_program (gpu->env, size) : std::malloc (size);
}

void
deallocate (void *block)
{
  if (!block)
    return;
  accelerator &where = current ();
  if (where.is_host ())
    return std::free (block);
  device *gpu = where.gpu_if_alive ();
  if (!gpu)
    return;

  with_table (*gpu, [&] (map_table &table) {
    const uintptr_t address = as_address (block);
    const mapping *found = table.find_on_device (range::of (address, 1));
    return found ? failure ("refusing to free device memory space at %p that "
                            "is still mapped at [%p,+%zu]",
                            block, as_pointer (found->host.start),
                            found->host.size ())
                 : status ();
  });
  const profile watch = where.start_profile ();
  if (!free_for_program (gpu->env, block))
    gpu->fail (failure ("error in freeing device memory in acc_free"));
}

void
copy_memory (copy_way way, const gomp_offload_copy &copy, int async)
{
  accelerator &where = current ();
  if (copy.size == 0)
    return;
  if (device *gpu = where.gpu ())
    {
      async_queue *const on = where.queues ().obtain (async);
      gpu->require (copy_on_gpu (gpu->env, on, way, copy));
      if (on)
        gpu->require (on->settle ());
    }
  else
    std::memmove (copy.dst, copy.src, copy.size);
}

void *
device_pointer (void *host)
{
  accelerator &where = current ();
  if (where.is_host ())
    return host;
  device *gpu = where.gpu_if_alive ();
  void *mapped = gpu ? look_up (*gpu, host, true) : nullptr;
  return !mapped && gpu && gpu->env.shares_memory ? host : mapped;
}

void *
host_pointer (void *on_device)
{
  accelerator &where = current ();
  if (where.is_host ())
    return on_device;
  device *gpu = where.gpu_if_alive ();
  if (!gpu)
    return nullptr;

  const uintptr_t address = as_address (on_device);
  std::lock_guard guard (gpu->env.lock);
  const mapping *found = gpu->env.table.find_on_device (range::of (address, 1));
  return found ? as_pointer (found->to_host (address)) : nullptr;
}

bool
is_present (void *host, size_t size)
{
  if (!host)
    return false;
  accelerator &where = current ();
  device *gpu = where.gpu_if_alive ();
  return where.is_host ()
         || (gpu
             && (look_up (*gpu, host, false, size) || gpu->env.shares_memory));
}

void
map_data (void *host, void *on_device, size_t size)
{
  device *gpu = current ().gpu ();
  if (!gpu && size && host != on_device)
    fatal (failure ("cannot map data on shared-memory system"));
  if (!gpu)
    return;
  if (size == 0)
    return with_table (*gpu, [&] (map_table &table) {
      table.empty_associations.insert (as_address (host));
      return status ();
    });
  if (!host || !on_device)
    gpu->fail (failure ("[%p,+%zu]->[%p,+%zu] is a bad map", host, size,
                        on_device, size));

  const mapping wanted = { .host = range::of (as_address (host), size),
                           .device = as_address (on_device),
                           .caller = program_call::caller (),
                           .references = 1,
                           .dynamic = 1,
                           .kind = lifetime::associated };
  with_table (*gpu, [&] (map_table &table) {
    if (const mapping *found = table.find (wanted.host))
      return conflict (
          failure ("host address [%p, +%zu] is already mapped", host, size),
          wanted.host, *found);

    /* GCC's tests give a "declare" variable's memory a second name.  */
    if (const mapping *other = table.find_on_device (wanted.device_range ());
        other && other->kind != lifetime::declared)
      return failure ("device address [%p, +%zu] is already mapped", on_device,
                      size);
    table.insert (wanted);
    trace_association (gpu->env, wanted, true);
    return status ();
  });
}

void
unmap_data (void *host)
{
  device *gpu = current ().gpu_if_alive ();
  if (!gpu)
    return;
  with_table (*gpu, [&] (map_table &table) {
    if (table.empty_associations.extract (as_address (host)))
      return status ();
    mapping *found = table.holding (as_address (host));
    if (!found)
      return failure ("%p is not a mapped block", host);
    if (found->host.start != as_address (host))
      return failure ("[%p,%zu] surrounds %p", as_pointer (found->host.start),
                      found->host.size (), host);
    if (found->kind != lifetime::associated)
      return failure ("refusing to unmap block [%p,+%zu] that has not been "
                      "mapped by 'acc_map_data'",
                      host, found->host.size ());
    trace_association (gpu->env, *found, false);
    table.erase (*found);
    return status ();
  });
}

} // namespace gomp::target::openacc
