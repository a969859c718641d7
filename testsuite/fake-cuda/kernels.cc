/* Runs host functions as kernels, and offers them what a GPU's code has.  */

#include "emulator/nvptx/driver/module.h"
#include "testsuite/fake-cuda/fake-cuda.h"

#include <cstdio>
#include <cstring>
#include <ffi.h>
#include <unistd.h>

namespace emulator::nvptx
{

namespace
{

/* The record through which a kernel calls the host.  */
struct mailbox
{
  uint64_t fn, count;
  const void *addrs, *sizes, *kinds;
  int32_t device_num;
};

thread_local const launch *running;

/* Held by the kernel that is calling the host.  */
std::mutex &
mailbox_lock ()
{
  static auto *locks = new std::map<const program *, std::mutex>;
  std::lock_guard guard (state ().lock);
  return (*locks)[running->entry->home];
}

std::map<std::string, void (*) ()> &
kernel_bodies ()
{
  /* The plugin adds this one to every image.  */
  constexpr auto download = +[] (void *dst, const void *src, unsigned size) {
    memcpy (dst, src, size);
  };
  static auto *bodies = new std::map<std::string, void (*) ()>{
    { "__gomp_download", reinterpret_cast<void (*) ()> (download) }
  };
  return *bodies;
}

} // namespace

static ffi_type *
parameter_type (type t)
{
  static constexpr std::pair<type, ffi_type *> types[] = {
    { { 'u', 1 }, &ffi_type_uint8 },  { { 's', 1 }, &ffi_type_sint8 },
    { { 'u', 2 }, &ffi_type_uint16 }, { { 's', 2 }, &ffi_type_sint16 },
    { { 'u', 4 }, &ffi_type_uint32 }, { { 's', 4 }, &ffi_type_sint32 },
    { { 'b', 4 }, &ffi_type_uint32 }, { { 'f', 4 }, &ffi_type_float },
    { { 'f', 8 }, &ffi_type_double },
  };
  for (auto [known, found] : types)
    if (known == t)
      return found;
  return &ffi_type_uint64;
}

void
configure (driver_state &)
{
}

void
check_functions (program &)
{
}

void
run_kernel (const launch &l)
{
  const std::string name (l.entry->source->name);
  std::unique_lock lock (state ().lock);
  void (*body) () = kernel_bodies ()[name];
  lock.unlock ();
  if (!body)
    {
      report ("no host function is defined for " + name);
      return lose_context (*l.owner, invalid_image);
    }

  std::vector<ffi_type *> types;
  std::vector<void *> addresses;
  size_t offset = 0;
  for (const variable &v : l.entry->source->parameters)
    {
      offset = align_up (offset, v.alignment);
      types.push_back (parameter_type (v.element));
      addresses.push_back (const_cast<char *> (&l.arguments[offset]));
      offset += v.size ();
    }

  ffi_cif interface;
  if (ffi_prep_cif (&interface, FFI_DEFAULT_ABI, types.size (), &ffi_type_void,
                    types.data ())
      != FFI_OK)
    abort ();
  running = &l;
  ffi_call (&interface, body, nullptr, addresses.data ());
  running = nullptr;
}

void
define_kernel (const char *name, void (*body) ())
{
  std::lock_guard guard (state ().lock);
  kernel_bodies ()[name] = body;
}

const launch_shape &
this_launch ()
{
  return running->shape;
}

void *
symbol (const char *name)
{
  const linked_symbol *found = running->entry->home->find (name);
  return found ? pointer (found->address) : nullptr;
}

void
fault (CUresult result)
{
  lose_context (*running->owner, result);
}

bool
keep_waiting ()
{
  usleep (50);
  std::lock_guard guard (state ().lock);
  return !running->owner->error;
}

bool
call_host (uint64_t fn, uint64_t count, const void *addrs, const void *sizes,
           const void *kinds)
{
  auto *box = *static_cast<mailbox **> (symbol ("__gomp_rev_offload_var"));
  if (!box)
    return false;
  if (std::unique_lock lock (state ().lock);
      !find_allocation (box, sizeof *box))
    {
      lock.unlock ();
      fault (CUDA_ERROR_ILLEGAL_ADDRESS);
      return false;
    }

  std::lock_guard guard (mailbox_lock ());
  box->count = count;
  box->addrs = addrs;
  box->sizes = sizes;
  box->kinds = kinds;
  box->device_num = *static_cast<int *> (symbol ("__gomp_additional_icvs"));
  __atomic_store_n (&box->fn, fn, __ATOMIC_RELEASE);
  while (__atomic_load_n (&box->fn, __ATOMIC_ACQUIRE))
    if (!keep_waiting ())
      return false;
  return true;
}

} // namespace emulator::nvptx
