/* The OpenMP device entry points, which stand in front of libgomp's.
   docs/internals/architecture.md follows a region from here to the device.  */

#include "target/compat/host-runtime.h"
#include "target/device/environment.h"
#include "target/device/runtime.h"
#include "target/dispatch.h"
#include "target/errors.h"
#include "target/openmp/constructs.h"
#include "target/openmp/memcpy.h"
#include "target/openmp/memory-routines.h"
#include "target/openmp/reverse.h"
#include "target/program-call.h"

#include <climits>

using namespace gomp;
using namespace gomp::target;

/* libgomp reads the environment when it is loaded, and so must we.  */
[[gnu::constructor]] static void
on_load ()
{
  check_interposition ();
  without_exceptions ([] {
    environment::initial ();
    find_linked_runtime ();
  });
}

/* Images.  A device loads one when it is next used.  */

void
GOMP_offload_register_ver (unsigned version, const void *host_table, int type,
                           const void *data)
{
  without_exceptions (
      [&] { registry::add ({ version, host_table, type, data }); });
}

void
GOMP_offload_unregister_ver (unsigned version, const void *host_table, int type,
                             const void *data)
{
  const image_record image = { version, host_table, type, data };
  if (dying ())
    return;
  without_exceptions ([&] {
    registry::remove (image);
    /* At exit its code stays, for other threads and for later destructors.  */
    if (!in_forked_child () && !exiting ())
      for (device *each : devices ())
        each->unload (image);
  });
}

/* Constructs.  */

void
GOMP_target_ext (int device, void (*fn) (void *), size_t count,
                 void **addresses, const size_t *sizes,
                 const unsigned short *kinds, unsigned flags, void **depend,
                 void **args)
{
  const program_call call ("target");
  without_exceptions ([&] {
    perform (device,
             { construct_kind::region, { count, addresses, sizes, kinds }, fn },
             flags, depend, args);
  });
}

void
GOMP_target_update_ext (int device, size_t count, void **addresses,
                        const size_t *sizes, const unsigned short *kinds,
                        unsigned flags, void **depend)
{
  const program_call call ("target update");
  without_exceptions ([&] {
    perform_update (device, { count, addresses, sizes, kinds }, flags, depend);
  });
}

void
GOMP_target_enter_exit_data (int device, size_t count, void **addresses,
                             const size_t *sizes, const unsigned short *kinds,
                             unsigned flags, void **depend)
{
  const program_call call (flags & flag_exit_data ? "target exit data"
                                                  : "target enter data");
  const construct_kind kind = flags & flag_exit_data
                                  ? construct_kind::exit_data
                                  : construct_kind::enter_data;
  without_exceptions ([&] {
    perform (device, { kind, { count, addresses, sizes, kinds } }, flags,
             depend);
  });
}

void
GOMP_target_data_ext (int device, size_t count, void **addresses,
                      const size_t *sizes, const unsigned short *kinds)
{
  const program_call call ("target data");
  without_exceptions (
      [&] { open_data_region (device, { count, addresses, sizes, kinds }); });
}

void
GOMP_target_end_data ()
{
  const program_call call ("end target data");
  without_exceptions (close_data_region);
}

/* Reverse offload.  */

/* Runs the host function that a kernel on DEV knows as FN.  ADDRESSES, SIZES
   and KINDS are its maps, COUNT of them, in the device's memory.  All copies go
   on QUEUE, which does not wait for the kernel.  */
static void
gomp_target_rev (device &dev, uint64_t fn, uint64_t count, uint64_t addresses,
                 uint64_t sizes, uint64_t kinds, goacc_asyncqueue *queue)
{
  const host_function function = dev.called_as (fn);
  if (!function)
    dev.fail (failure ("Cannot find reverse-offload function"));

  reverse_call call (dev.env, queue);
  dev.require (call.fetch (count, addresses, sizes, kinds));
  dev.require (call.enter ());
  {
    const gomp::trace::call_scope programs_own;
    reverse_calls_in_progress++;
    running_ancestor_regions++;
    function (call.arguments ());
    running_ancestor_regions--;
    reverse_calls_in_progress--;
  }
  dev.require (call.leave ());
}

/* Under GCC 13, our plugins give their queue as the TOKEN.  */
void
GOMP_PLUGIN_target_rev (uint64_t fn, uint64_t count, uint64_t addresses,
                        uint64_t sizes, uint64_t kinds, int number,
                        void *carrier, gomp_reverse_copy *to_device,
                        void *token)
{
  without_exceptions ([&] {
    if (stock_in_charge ())
      stock ().GOMP_PLUGIN_target_rev (fn, count, addresses, sizes, kinds,
                                       number, carrier, to_device, token);
    else if (size_t (number) < devices ().size ())
      gomp_target_rev (*devices ()[number], fn, count, addresses, sizes, kinds,
                       static_cast<goacc_asyncqueue *> (
                           stock ().gcc < 14 ? token : carrier));
    else
      fatal (failure ("reverse offload from unknown device %d", number));
  });
}

/* Devices.  */

int
omp_get_num_devices ()
{
  return GOMP_DISPATCH (omp_get_num_devices, (), int (devices ().size ()));
}

/* Only under "mandatory" does the answer depend on the devices.  */
int
omp_get_default_device ()
{
  if (environment::initial ().policy () != offload_policy::mandatory)
    return runtime_of (__builtin_return_address (0)).omp_get_default_device ();
  return GOMP_DISPATCH (omp_get_default_device, (), default_device ());
}

void
omp_set_default_device (int number)
{
  note_default_device (number);
  runtime_of (__builtin_return_address (0)).omp_set_default_device (number);
}

int
omp_pause_resource (int kind, int device)
{
  const void *caller = __builtin_return_address (0);
  if (device == any_default_device && stock ().gcc >= 16)
    device = omp_get_default_device ();
  if (device == initial_device || device == omp_get_num_devices ())
    return runtime_of (caller).omp_pause_resource (kind, initial_device);
  return GOMP_DISPATCH (omp_pause_resource, (kind, device),
                        pause_device (device));
}

/* Memory.  */

void *
omp_target_alloc (size_t size, int device)
{
  const program_call call (__func__);
  return GOMP_DISPATCH (omp_target_alloc, (size, device),
                        target_alloc (size, device));
}

void
omp_target_free (void *block, int device)
{
  const program_call call (__func__);
  GOMP_DISPATCH (omp_target_free, (block, device), target_free (block, device));
}

int
omp_target_is_present (const void *host, int device)
{
  return GOMP_DISPATCH (omp_target_is_present, (host, device),
                        target_is_present (host, device));
}

int
omp_target_is_accessible (const void *host, size_t size, int device)
{
  return GOMP_DISPATCH (omp_target_is_accessible, (host, size, device),
                        target_is_accessible (host, size, device));
}

void *
omp_get_mapped_ptr (const void *host, int device)
{
  return GOMP_DISPATCH (omp_get_mapped_ptr, (host, device),
                        get_mapped_ptr (host, device));
}

int
omp_target_associate_ptr (const void *host, const void *on_device, size_t size,
                          size_t offset, int device)
{
  const program_call call (__func__);
  return GOMP_DISPATCH (
      omp_target_associate_ptr, (host, on_device, size, offset, device),
      target_associate_ptr (host, on_device, size, offset, device));
}

int
omp_target_disassociate_ptr (const void *host, int device)
{
  const program_call call (__func__);
  return GOMP_DISPATCH (omp_target_disassociate_ptr, (host, device),
                        target_disassociate_ptr (host, device));
}

/* Copies.  */

int
omp_target_memcpy (void *dst, const void *src, size_t size, size_t dst_offset,
                   size_t src_offset, int dst_device, int src_device)
{
  const program_call call (__func__);
  return GOMP_DISPATCH (
      omp_target_memcpy,
      (dst, src, size, dst_offset, src_offset, dst_device, src_device),
      memory_copy (dst, src, size, dst_offset, src_offset)
          .run (dst_device, src_device));
}

int
omp_target_memcpy_async (void *dst, const void *src, size_t size,
                         size_t dst_offset, size_t src_offset, int dst_device,
                         int src_device, int depend_count,
                         gomp_depend_object *depend_list)
{
  const program_call call (__func__);
  return GOMP_DISPATCH (
      omp_target_memcpy_async,
      (dst, src, size, dst_offset, src_offset, dst_device, src_device,
       depend_count, depend_list),
      memory_copy (dst, src, size, dst_offset, src_offset)
          .run_as_task (dst_device, src_device, depend_count, depend_list));
}

/* With two null pointers, these ask how many dimensions there may be.  */

int
omp_target_memcpy_rect (void *dst, const void *src, size_t element_size,
                        int rank, const size_t *volume,
                        const size_t *dst_offsets, const size_t *src_offsets,
                        const size_t *dst_dims, const size_t *src_dims,
                        int dst_device, int src_device)
{
  const program_call call (__func__);
  if (!dst && !src)
    return INT_MAX;
  return GOMP_DISPATCH (
      omp_target_memcpy_rect,
      (dst, src, element_size, rank, volume, dst_offsets, src_offsets, dst_dims,
       src_dims, dst_device, src_device),
      memory_copy (dst, src, element_size, rank, volume, dst_offsets,
                   src_offsets, dst_dims, src_dims)
          .run (dst_device, src_device));
}

int
omp_target_memcpy_rect_async (void *dst, const void *src, size_t element_size,
                              int rank, const size_t *volume,
                              const size_t *dst_offsets,
                              const size_t *src_offsets, const size_t *dst_dims,
                              const size_t *src_dims, int dst_device,
                              int src_device, int depend_count,
                              gomp_depend_object *depend_list)
{
  const program_call call (__func__);
  if (!dst && !src)
    return INT_MAX;
  return GOMP_DISPATCH (
      omp_target_memcpy_rect_async,
      (dst, src, element_size, rank, volume, dst_offsets, src_offsets, dst_dims,
       src_dims, dst_device, src_device, depend_count, depend_list),
      memory_copy (dst, src, element_size, rank, volume, dst_offsets,
                   src_offsets, dst_dims, src_dims)
          .run_as_task (dst_device, src_device, depend_count, depend_list));
}

/* From GCC 16.  These give BLOCK back, and so cannot report a failure.  */

static void *
filled (void *block, int error)
{
  if (error)
    fatal (failure ("omp_target_memset failed"));
  return block;
}

extern "C" void *
omp_target_memset (void *block, int value, size_t size, int device)
{
  return GOMP_DISPATCH (omp_target_memset, (block, value, size, device),
                        filled (block, memory_copy::filling (block, value, size)
                                           .run (device, initial_device)));
}

extern "C" void *
omp_target_memset_async (void *block, int value, size_t size, int device,
                         int depend_count, gomp_depend_object *depend_list)
{
  return GOMP_DISPATCH (
      omp_target_memset_async,
      (block, value, size, device, depend_count, depend_list),
      filled (block, memory_copy::filling (block, value, size)
                         .run_as_task (device, initial_device, depend_count,
                                       depend_list)));
}
