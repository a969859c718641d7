/* Launches kernels, and offers them what a GPU's code has.  */

#include "emulator/nvptx/driver/module.h"

#include <cstdio>
#include <cstring>
#include <ffi.h>
#include <unistd.h>

namespace emulator::nvptx
{

namespace
{

struct launch
{
  launch_shape shape;
  loaded_module *home;
  context *owner;
  void (*body) ();
  std::vector<ffi_type *> types;
  std::vector<uint64_t> arguments;
};

/* The record through which a kernel calls the host.  */
struct mailbox
{
  uint64_t fn, count;
  const void *addrs, *sizes, *kinds;
  int32_t device_num;
};

thread_local const launch *running;

std::map<std::string, void (*) ()> &
kernel_bodies ()
{
  static auto *bodies = new std::map<std::string, void (*) ()>;
  return *bodies;
}

} // namespace

/* The C type of a parameter whose PTX type is NAME, or null.  */
static ffi_type *
parameter_type (std::string_view name)
{
  static constexpr std::pair<std::string_view, ffi_type *> types[] = {
    { ".u8", &ffi_type_uint8 },   { ".s8", &ffi_type_sint8 },
    { ".u16", &ffi_type_uint16 }, { ".s16", &ffi_type_sint16 },
    { ".u32", &ffi_type_uint32 }, { ".s32", &ffi_type_sint32 },
    { ".u64", &ffi_type_uint64 }, { ".s64", &ffi_type_sint64 },
    { ".b32", &ffi_type_uint32 }, { ".b64", &ffi_type_uint64 },
    { ".f32", &ffi_type_float },  { ".f64", &ffi_type_double },
  };
  for (auto [known, type] : types)
    if (known == name)
      return type;
  return nullptr;
}

static void
run_kernel (launch &l)
{
  std::vector<void *> addresses;
  addresses.reserve (l.arguments.size ());
  for (uint64_t &argument : l.arguments)
    addresses.push_back (&argument);

  ffi_cif interface;
  if (ffi_prep_cif (&interface, FFI_DEFAULT_ABI, l.types.size (),
                    &ffi_type_void, l.types.data ())
      != FFI_OK)
    abort ();
  running = &l;
  ffi_call (&interface, l.body, nullptr, addresses.data ());
  running = nullptr;
}

CUresult
cuLaunchKernel (CUfunction function, unsigned grid_x, unsigned grid_y,
                unsigned grid_z, unsigned block_x, unsigned block_y,
                unsigned block_z, unsigned shared_bytes, CUstream on,
                void **arguments, void **extra)
{
  ENTER (context);
  context *current = this_call.current;
  stream *s = stream_for_work (this_call, on);
  definition *entry = find_function (function);
  REFUSE_IF (!s || !entry || entry->home->owner != current
                 || entry->source.kind != declaration::entry,
             invalid_handle);

  uint64_t threads = uint64_t{ block_x } * block_y * block_z;
  REFUSE_IF (!grid_x || !grid_y || !grid_z || grid_x > INT32_MAX
                 || grid_y > 65535 || grid_z > 65535 || !threads
                 || threads > 1024 || shared_bytes > 48 << 10 || extra,
             CUDA_ERROR_INVALID_VALUE);
  REFUSE_IF (int (threads) > machine ().kernel_max_threads,
             launch_out_of_resources);

  launch l{ { { grid_x, grid_y, grid_z },
              { block_x, block_y, block_z },
              shared_bytes,
              current->device,
              reinterpret_cast<CUcontext> (current),
              on,
              s->blocking },
            entry->home,
            current,
            kernel_bodies ()[entry->source.name],
            {},
            {} };
  if (!l.body)
    {
      fprintf (stderr, "stand-in driver: no host function is defined for %s\n",
               entry->source.name.c_str ());
      return invalid_image;
    }

  for (const std::string &name : entry->source.parameters)
    {
      ffi_type *type = parameter_type (name);
      REFUSE_IF (!type || !arguments, CUDA_ERROR_INVALID_VALUE);
      memcpy (&l.arguments.emplace_back (), arguments[l.types.size ()],
              type->size);
      l.types.push_back (type);
    }
  submit (*s, [l] () mutable { run_kernel (l); });
  return CUDA_SUCCESS;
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
  auto found = running->home->symbols.find (name);
  return found == running->home->symbols.end () ? nullptr
                                                : found->second.address;
}

void
fault (CUresult result)
{
  std::lock_guard guard (state ().lock);
  if (!running->owner->error)
    running->owner->error = result;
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

  std::lock_guard guard (running->home->mailbox_lock);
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
