/* Which context the plugin works in, and several GPUs.  */

#include "testsuite/nvptx/program.h"

using namespace test;
using namespace fake_cuda;

static CUcontext
current_context ()
{
  CUcontext context = nullptr;
  CHECK_CUDA (cuCtxGetCurrent (&context));
  return context;
}

static bool
primary_is_active (CUdevice device)
{
  unsigned flags = 0;
  int active = 0;
  CHECK_CUDA (cuDevicePrimaryCtxGetState (device, &flags, &active));
  return active;
}

/* Makes the primary context current, as the CUDA runtime does.  */
static CUcontext
use_primary_context ()
{
  CUcontext primary = nullptr;
  CHECK_CUDA (cuInit (0));
  CHECK_CUDA (cuDevicePrimaryCtxRetain (&primary, 0));
  CHECK_CUDA (cuCtxSetCurrent (primary));
  return primary;
}

static CUcontext
use_own_context (CUdevice device)
{
  CUcontext own = nullptr;
  CHECK_CUDA (cuInit (0));
  CHECK_CUDA (cuCtxCreate_v2 (&own, 0, device));
  return own;
}

TEST_CASE ("with no context of the program's, the primary one is used")
{
  probing gpu;
  CUcontext left_current = current_context ();
  CHECK (gpu.openmp_shape ().context == left_current);
  CHECK (use_primary_context () == left_current);
  CHECK (PLUGIN (openacc_cuda_get_current_context) () == left_current);
}

TEST_CASE ("the program's own context is adopted, and outlives shutdown")
{
  CUcontext own = use_own_context (0);
  probing gpu;
  CHECK (gpu.openmp_shape ().context == own);
  CHECK (!primary_is_active (0));
  CHECK (gpu.shut_down ());
  CHECK (current_context () == own);
  CHECK_CUDA (cuCtxDestroy_v2 (own));
  CHECK (leaks () == "");
}

TEST_CASE ("a context for another GPU is not adopted")
{
  machine ().devices = 2;
  CUcontext own = use_own_context (1);
  probing gpu (0);
  CHECK (gpu.openmp_shape ().context != own);
  CHECK (gpu.openmp_shape ().device == 0);
}

TEST_CASE ("the program's buffer in the primary context outlives shutdown")
{
  use_primary_context ();
  CUdeviceptr buffer = 0;
  CHECK_CUDA (cuMemAlloc_v2 (&buffer, 1));
  {
    probing gpu;
    gpu.filled (kib, 1);
    gpu.upload (reinterpret_cast<void *> (buffer), "x", 1);
    gpu.openmp_shape ();
  }
  char value = 0;
  CHECK_CUDA (cuMemcpyDtoH_v2 (&value, buffer, 1));
  CHECK (value == 'x');
  CHECK (leaks () == "1 contexts; 1 allocations; ");
}

TEST_CASE ("the device survives the program's release of the primary context")
{
  use_primary_context ();
  probing gpu;
  char *block = gpu.filled (kib, 1);
  CHECK_CUDA (cuDevicePrimaryCtxRelease_v2 (0));
  CHECK (gpu.holds (block, kib, 1));
}

TEST_CASE ("shutdown tolerates a context that the program has destroyed")
{
  CUcontext own = use_own_context (0);
  probing gpu;
  gpu.openacc_shape ({ 1, 1, 32 }, gpu.make_queue ());
  CHECK_CUDA (cuCtxDestroy_v2 (own));
  CHECK (gpu.shut_down ());
}

TEST_CASE ("every entry binds the context, on a new thread and over another")
{
  probing gpu;
  CUcontext ours = current_context ();
  queue q = gpu.make_queue ();
  char *a = gpu.alloc (kib), *b = gpu.alloc (kib), byte = 0;
  gpu.free (gpu.alloc (kib));

  std::function<void ()> entries[] = {
    [&] { gpu.openmp_shape (); },
    [&] { gpu.openacc_shape (); },
    [&] { gpu.openacc_shape ({ 1, 1, 32 }, q); },
    [&] { gpu.free (gpu.alloc (kib)); },
    [&] { gpu.upload (a, &byte, 1); },
    [&] { gpu.download (q, &byte, a, 1); },
    [&] { CHECK (PLUGIN (dev2dev) (0, a, b, kib)); },
    [&] { gpu.make_queue (); },
  };
  for (auto &entry : entries)
    in_threads (1, [&] (int) {
      CAPTURE (&entry - entries);
      entry ();
      CHECK (current_context () == ours);

      /* This one is for the same GPU.  */
      CUcontext own = use_own_context (0);
      entry ();
      CHECK (current_context () == ours);
      CHECK_CUDA (cuCtxDestroy_v2 (own));
    });
}

TEST_CASE ("regions alternate between two GPUs")
{
  machine ().devices = 2;
  CHECK (open_plugin ("nvptx") == 2);
  probing first (0), second (1);
  for (int round = 0; round < 2; round++)
    {
      CHECK (first.openmp_shape ().device == 0);
      CHECK (second.openacc_shape ().device == 1);
      CHECK (
          *static_cast<CUdevice *> (PLUGIN (openacc_cuda_get_current_device) ())
          == 1);
      CHECK (first.holds (first.filled (kib, 1), kib, 1));
      CHECK (second.openmp_shape ().device == 1);
    }
  CHECK (first.shut_down ());
  CHECK (second.openmp_shape ().device == 1);
  CHECK (second.shut_down ());
  CHECK (leaks () == "");
}

TEST_CASE ("a copy between GPUs follows the earlier work of both")
{
  machine ().devices = 2;
  session first (0), second (1);
  queue carriers[] = { nullptr, first.make_queue (), second.make_queue () };
  for (queue carrier : carriers)
    {
      /* Neither of these uploads has landed yet.  */
      char *from = first.filled (kib, 5), *to = second.filled (kib, 0);
      size_t before = copies ().peer;
      CHECK (extension ().copy_across (1, 0, { to, from, kib }, carrier));
      if (carrier)
        first.synchronize (carrier);
      CHECK (second.holds (to, kib, 5));
      CHECK (copies ().peer == before + 1);
    }
}

TEST_CASE ("a function that one GPU calls can use another")
{
  machine ().devices = 2;
  session first (0), second (1);
  char *counter = second.filled (sizeof (long), 0);
  second.on_host_call
      = [&] { CHECK (first.holds (first.filled (8, 1), 8, 1)); };
  second.run (work ().calls_host (3, counter));
  CHECK (second.read_counter (counter) == 3);
  CHECK (first.host_calls == 0);
}

TEST_CASE ("a thread with no OpenACC device has no current device or context")
{
  probing gpu;
  in_threads (1, [] (int) {
    CHECK (PLUGIN (openacc_cuda_get_current_device) () == nullptr);
    CHECK (PLUGIN (openacc_cuda_get_current_context) () == nullptr);
  });
}

TEST_CASE ("properties describe each GPU")
{
  machine ().devices = 2;
  probing gpu (1);
  auto text = [] (goacc_property which) {
    return PLUGIN (openacc_get_property) (1, which).ptr;
  };
  const char *name = text (GOACC_PROPERTY_NAME);
  CHECK (text (GOACC_PROPERTY_VENDOR) == "Nvidia"s);
  CHECK (text (GOACC_PROPERTY_DRIVER) == "CUDA Driver 12.4"s);
  CHECK (gpu.property (GOACC_PROPERTY_MEMORY) == machine ().memory);
  CHECK (gpu.property (goacc_property{ 77 }) == 0);

  /* A failure leaves no lock held.  */
  fail_call ("cuMemGetInfo", 1, unknown_error);
  CHECK (gpu.property (GOACC_PROPERTY_FREE_MEMORY) == 0);
  CHECK (take_errors () == containing{ "cuMemGetInfo" });
  CHECK (gpu.property (GOACC_PROPERTY_FREE_MEMORY) > 0);

  CHECK (gpu.shut_down ());
  CHECK (name == "Stand-in GPU 1"s);
}
