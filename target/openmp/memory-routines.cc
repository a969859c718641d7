#include "target/openmp/memory-routines.h"
#include "target/device/runtime.h"
#include "target/diagnosis.h"
#include "target/map/allocatables.h"
#include "target/map/collisions.h"
#include "target/map/forecast.h"
#include "target/openmp/execution.h"
#include "target/program-call.h"
#include "target/stock.h"
#include "target/tasks/scheduling.h"
#include "target/tasks/team.h"

#include <cerrno>
#include <cstdlib>

namespace gomp::target
{

/* Records BLOCK, unless it is null, and gives it back.  */
static void *
note_programs_block (data_environment &env, void *block, size_t size,
                     bool managed)
{
  if (!block)
    return nullptr;
  const range bytes = range::of (as_address (block), size);
  if (observed ())
    notify<&observer::allocate> (device_of (env), bytes, false);
  env.programs_blocks++;
  env.has_had_blocks.store (true, std::memory_order_relaxed);
  if (managed)
    {
      std::lock_guard guard (env.lock);
      env.has_had_managed_blocks = true;
      env.managed_blocks.insert (bytes);
    }
  return block;
}

void *
allocate_for_program (data_environment &env, size_t size, bool managed)
{
  const auto allocate = managed ? env.calls.managed_alloc : env.calls.alloc;
  return note_programs_block (env, allocate (env.ord, size), size, managed);
}

/* The program may also free what it got from the driver.  */
bool
free_for_program (data_environment &env, void *block)
{
  range managed;
  if (env.has_had_managed_blocks)
    {
      std::lock_guard guard (env.lock);
      if (const auto known
          = env.managed_blocks.extract (range::of (as_address (block), 1)))
        managed = known.value ();
    }
  if (observed ())
    if (const range bytes
        = managed.empty () ? env.block_holding (as_address (block)) : managed;
        !bytes.empty ())
      notify<&observer::allocate> (device_of (env), bytes, true);
  env.programs_blocks--;
  return (managed.empty () ? env.calls.free : env.calls.managed_free) (env.ord,
                                                                       block);
}

/* Managed memory serves the regions that fall back to the host, and also those
   of a library that is loaded later.  */
void *
target_alloc (size_t size, int number)
{
  /* The plugin finds out about a reset anyway, so this saves asking twice.  */
  if (device *dev = running_device (number);
      dev && !dev->env.shares_memory && dev->has_had_code ())
    {
      data_environment &env = dev->env;
      auto is_hindered = [&] {
        return may_lack_room (env, size, team::has_tasks_behind_jobs ());
      };
      if (is_hindered ())
        await_earlier_jobs (true, is_hindered);
      if (void *block = env.calls.alloc_unless_reset (env.ord, size);
          block || !env.calls.was_reset (env.ord))
        return note_programs_block (env, block, size, false);
    }
  if (is_host (number))
    return std::malloc (size);
  device *dev = device_for_routine (number, host_uses{});
  if (dev && dev->env.shares_memory)
    return std::malloc (size);
  return dev ? allocate_for_program (dev->env, size, dev->is_bypassed ())
             : nullptr;
}

void
target_free (void *block, int number)
{
  device *dev = running_device (number);
  if (!dev && is_host (number))
    return std::free (block);
  if (!dev)
    dev = device_for_routine (number, host_uses{});
  if (dev && dev->env.shares_memory)
    std::free (block);
  else if (dev && block && !free_for_program (dev->env, block))
    dev->fail (failure ("error in freeing device memory block at %p", block));
}

void *
look_up (device &dev, const void *host, bool reveal, size_t size)
{
  arena memory;
  transfer work (dev.env, route::direct, &memory);
  const uintptr_t address = as_address (host);
  uintptr_t result = 0;
  {
    std::lock_guard guard (dev.env.lock);
    drop_deallocated (dev.env, work);
    work.open ();
    dev.env.has_revealed_addresses |= reveal;
    work.await_copy_back (range::of (address, size));
    if (mapping *found = dev.env.table.holding (address);
        found && !found->is_stack_slot && !is_leftover (*found)
        && size <= found->host.end - address)
      result = reveal ? work.reveal (*found, address) : found->device;
  }
  dev.require (work.send ());
  return as_pointer (result);
}

static bool
is_link (device &dev, const void *host)
{
  /* The table has no links then, as they lead to the host's variables.  */
  if (dev.env.shares_memory)
    for (const image_record &image : registry::images_for (dev.type))
      for (const image_record::variable &each : image.variables ())
        if (each.is_link && as_address (host) - each.address < each.size)
          return true;
  std::lock_guard guard (dev.env.lock);
  return dev.env.table.links.contains (range::of (as_address (host), 1));
}

/* GCC 16 no longer takes a null pointer for present, nor what a device merely
   shares with the host.  Its tests do take a "link" variable for present before
   it is mapped.  */

int
target_is_present (const void *host, int number)
{
  const bool strict = stock ().gcc >= 16;
  if (!host && strict)
    return false;
  if (is_host (number))
    return true;
  device *dev = device_for_routine (number);
  return dev
         && (!host || (dev->env.shares_memory && !strict)
             || look_up (*dev, host, false) || dev->is_bypassed ()
             || (strict && is_link (*dev, host)));
}

void *
get_mapped_ptr (const void *host, int number)
{
  if (is_host (number))
    return const_cast<void *> (host);
  device *dev = device_for_routine (number);
  if (!dev)
    return nullptr;
  if (dev->env.shares_memory && (dev->env.gcc < 16 || is_link (*dev, host)))
    return const_cast<void *> (host);
  void *mapped = look_up (*dev, host, true);
  return !mapped && dev->is_bypassed () ? const_cast<void *> (host) : mapped;
}

/* Before GCC 16, the question is only whether the host's memory is shared.  */
int
target_is_accessible (const void *address, size_t size, int number)
{
  const bool exact = stock ().gcc >= 16;
  if (exact && (!address || size == 0))
    return false;
  device *dev = device_for_routine (number);
  if (!dev)
    return is_host (number);
  return exact ? dev->env.calls.is_accessible_ptr (dev->env.ord, address, size)
                     > 0
               : dev->env.shares_memory;
}

int
target_associate_ptr (const void *host, const void *on_device, size_t size,
                      size_t offset, int number)
{
  device *dev = device_for_routine (number);
  if (!dev || dev->env.shares_memory)
    return EINVAL;

  const range where = range::of (as_address (host), size);
  const uintptr_t address = as_address (on_device) + offset;
  map_table &table = dev->env.table;
  const map_item item = { .where = where, .what = role::data };
  std::unique_lock guard (dev->env.lock);
  await_colliding_regions (dev->env, { { &item, 1 } }, guard);
  if (const mapping *found
      = size ? table.find (where) : table.pointed_to (where.start))
    return found->host.contains (where)
                   && found->to_device (where.start) == address
               ? 0
               : EINVAL;
  const mapping made = { .host = where,
                         .device = address,
                         .caller = program_call::caller (),
                         .kind = lifetime::associated };
  table.insert (made);
  trace_association (dev->env, made, true);
  return 0;
}

int
target_disassociate_ptr (const void *host, int number)
{
  device *dev = device_for_routine (number);
  if (!dev)
    return EINVAL;

  std::lock_guard guard (dev->env.lock);
  mapping *found = dev->env.table.pointed_to (as_address (host));
  if (!found || found->kind != lifetime::associated
      || found->host.start != as_address (host))
    return EINVAL;
  trace_association (dev->env, *found, false);
  dev->env.table.erase (*found);
  return 0;
}

/* A device keeps its data, and gives back what is cached.  */
int
pause_device (int number)
{
  device *dev = device_for_routine (number);
  if (!dev)
    return -1;
  dev->env.arguments.clear ();
  return dev->env.calls.trim (dev->env.ord) ? 0 : -1;
}

} // namespace gomp::target
