/* Starting without a usable GPU, bad settings, and a driver that fails.  */

#include "testsuite/nvptx/program.h"

#include <cstdlib>
#include <set>
#include <unistd.h>

using namespace test;
using namespace fake_cuda;

TEST_CASE ("the plugin says what it is, and which requirements it meets")
{
  CHECK (open_plugin ("nvptx") == 1);
  CHECK (PLUGIN (get_name) () == "nvptx"s);
  CHECK (PLUGIN (get_type) () == OFFLOAD_TARGET_TYPE_NVIDIA_PTX);
  CHECK (PLUGIN (get_caps) () == 12);
  CHECK (open_plugin ("nvptx", GOMP_REQUIRES_UNIFIED_ADDRESS
                                   | GOMP_REQUIRES_REVERSE_OFFLOAD)
         == 1);
  CHECK (open_plugin ("nvptx", GOMP_REQUIRES_UNIFIED_SHARED_MEMORY) == -1);

  /* Counting makes no context.  */
  CHECK (calls ("cuInit") == 1);
  CHECK (leaks () == "");
  CHECK (!PLUGIN (init_device) (1));
  CHECK (take_errors () == containing{ "no nvptx device 1" });
}

TEST_CASE ("no GPU means no devices, in silence")
{
  machine ().devices = 0;
  CHECK (open_plugin ("nvptx") == 0);
  CHECK (open_plugin ("nvptx", GOMP_REQUIRES_UNIFIED_SHARED_MEMORY) == 0);
  CHECK (take_errors () == "");
}

TEST_CASE ("the toolkit's stub library means no devices, in silence")
{
  fail_call ("cuInit", 1, CUDA_ERROR_STUB_LIBRARY);
  CHECK (open_plugin ("nvptx") == 0);
  CHECK (take_errors () == "");
}

TEST_CASE ("a driver that cannot start means no devices, and says so once")
{
  fail_call ("cuInit", 1, CUresult{ 803 });
  CHECK (open_plugin ("nvptx") == 0);
  CHECK (take_errors () == containing{ "cuInit error: code 803" });
  CHECK (open_plugin ("nvptx") == 0);
  CHECK (take_errors () == "");
}

TEST_CASE ("a busy MPS server is named, with the rank and the host")
{
  setenv ("PALS_RANKID", "5", 1);
  char host[256] = "";
  gethostname (host, sizeof host - 1);
  fail_call ("cuInit", 1, CUresult{ 808 });
  CHECK (open_plugin ("nvptx") == 0);
  CHECK (take_errors ()
         == containing{ "rank 5 on " + std::string (host)
                        + ": cuInit error: code 808; the MPS server is full" });
}

TEST_CASE ("a bad value of any setting is refused by name")
{
  CHECK (open_plugin ("nvptx") == 1);
  constexpr std::pair<std::string_view, const char *> all[] = {
#define SETTING(OWNER, NAME, FORM, FIELD, DEFAULT) { OWNER, NAME },
#include "base/settings.def"
#undef SETTING
  };
  for (auto [owner, name] : all)
    {
      setenv (name, "12 monkeys", 1);
      bool ours = owner.empty () || owner == "nvptx";
      CHECK (PLUGIN (init_device) (0) == !ours);
      if (ours)
        {
          const std::string error = take_errors ();
          CHECK (error == containing{ name + std::string (" ") });
          CHECK (error == containing{ "'12" });
        }
      else
        CHECK (PLUGIN (fini_device) (0));
      CHECK (leaks () == "");
      unsetenv (name);
    }
}

TEST_CASE ("exit tolerates a driver whose own exit handler has run")
{
  outcome child = in_child ([] {
    session gpu;
    queue q = gpu.make_queue ();
    gpu.enqueue (q, work ());
    gpu.then (q, [] {});
    fake_cuda::shut_down ();
    exit (0);
  });
  CHECK (child.output == "");
  CHECK (child.status == 0);
}

TEST_CASE ("a thread that outlives the driver at exit keeps quiet")
{
  outcome child = in_child ([] {
    /* This runs last, as the driver's own handler does.  */
    atexit ([] {
      fake_cuda::shut_down ();
      auto *late = new background ([] { PLUGIN (alloc) (0, 1); });
      _exit (late->is_blocked () ? 0 : 2);
    });
    session gpu;
    exit (0);
  });
  CHECK (child.output == "");
  CHECK (child.status == 0);
}

TEST_CASE ("a fault wakes every thread that waits for a queue")
{
  session gpu;
  queue q = gpu.make_queue ();
  work kernel;
  kernel.record->aborts = 1;
  gpu.enqueue (q, kernel.held ());
  gpu.then (q, [] {});
  in_threads (3, [&] (int thread) {
    if (thread == 0)
      kernel.release ();
    CHECK (!PLUGIN (openacc_async_synchronize) (q));
  });
  CHECK (PLUGIN (openacc_async_test) (q) == -1);
  CHECK (take_errors () == containing{ "perhaps abort or exit was called" });
}

/* Fails as libgomp would unless SUCCEEDED.  */
static void
carry_on_if (bool succeeded)
{
  if (!succeeded)
    exit (EXIT_FAILURE);
}

/* Makes the plugin call every function of the driver, and checks all results.
 */
static void
use_whole_driver ()
{
  setenv ("GOMP_NVPTX_NATIVE_GPU_THREAD_STACK_SIZE", "4K", 1);
  machine ().devices = 2;
  CUcontext own;
  carry_on_if (open_plugin ("nvptx") > 0);
  carry_on_if (cuCtxCreate_v2 (&own, 0, 1) == CUDA_SUCCESS);
  /* This code seems to allocate, so its launch takes the heap's reserve.  */
  program allocating = probe_program ();
  allocating.pieces.push_back (ptx_piece (".visible .entry calloc () {}"));
  probing other (1, allocating);
  other.run ([] (char *, size_t) {});
  session gpu (0);

  char *a = gpu.filled (kib, 1), *b = gpu.alloc (kib), *far = other.alloc (kib);
  char *counter = gpu.filled (sizeof (long), 0);
  gpu.run (work ().copies (b, a, kib).calls_host (1, counter));
  CHECK (gpu.read_counter (counter) == 1);

  queue first = gpu.make_queue (), second = gpu.make_queue ();
  bytes host (kib, 2);
  gpu.upload (first, a, host.data (), kib / 2);
  static work kernel;
  gpu.enqueue (first, kernel.copies (b, a, kib / 2).held ());
  carry_on_if (PLUGIN (openacc_async_serialize) (first, second));
  gpu.then (second, [] {});
  CHECK (!gpu.is_idle (second));
  kernel.release ();
  gpu.download (second, host.data (), b + kib / 2, kib / 2);
  gpu.synchronize (second);
  CHECK (host[0] == 1);

  carry_on_if (PLUGIN (dev2dev) (0, a + kib / 2, b, kib / 2));
  carry_on_if (extension ().copy_across (1, 0, { far, a, kib }, nullptr));
  carry_on_if (
      PLUGIN (memcpy2d) (-1, 1, 8, 2, host.data (), 0, 0, 8, far, 0, 0, 16));
  CHECK (host[0] == 2);
  CHECK (other.holds (far, kib, 2));
  other.download (
      host.data (),
      reinterpret_cast<void *> (other.loaded.table[probe_variable].start), 1);
  CHECK (host[0] == 7);

  void *managed = PLUGIN (managed_alloc) (0, kib);
  carry_on_if (managed && PLUGIN (is_accessible_ptr) (0, managed, kib)
               && PLUGIN (managed_free) (0, managed));

  static bytes large (4 * mib);
  gpu.upload (gpu.alloc (large.size ()), large.data (), large.size ());

  gpu.free (a);
  carry_on_if (gpu.property (GOACC_PROPERTY_FREE_MEMORY));
  gpu.unload (gpu.openmp.code);
  carry_on_if (gpu.shut_down () && other.shut_down ()
               && take_errors ().empty ());
}

/* Fails each call of FUNCTION in turn with RESULT, in a process of its own, and
   gives the number of calls.  */
static size_t
fail_each_call (const char *function, CUresult result)
{
  /* A process is slow to end under a sanitizer, and polling has no limit.  */
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
  size_t limit = 2;
#else
  size_t limit
      = std::string_view (function).ends_with ("Query") ? 20 : SIZE_MAX;
#endif
  constexpr int never_called = 3;

  for (size_t nth = 1; nth <= limit; nth++)
    {
      outcome child = in_child ([&] {
        fail_call (function, nth, result);
        use_whole_driver ();
        if (failure_pending () && !has_failed)
          exit (never_called);
      });
      if (child.status == never_called)
        return nth - 1;

      /* Either it coped and all results are right, or it named the call.  */
      INFO ("call ", nth, " of ", function, ": ", child.output);
      if (child.status != 0)
        {
          CHECK (child.status == EXIT_FAILURE);
          CHECK (child.output
                 == containing{ function + std::string (" error") });
        }
      CHECK (child.output.find ("Sanitizer") == std::string::npos);
    }
  return limit;
}

TEST_CASE (
    "whichever driver call fails, the result is right or the call is named")
{
  /* The others are called only for a profile, on an old driver, for code that
     prints or in a pipeline; see reports.cc, streams.cc, programs/output.c and
     copies.cc.  */
  const std::set<std::string_view> apart
      = { "cuGetErrorString",    "cuEventElapsedTime",
          "cuCtxSynchronize",    "cuMemHostRegister",
          "cuMemHostUnregister", "cuMemHostGetDevicePointer",
          "cuLaunchHostFunc" };
  for (const char *function : plugin_functions ())
    if (!apart.contains (function))
      {
        CAPTURE (std::string (function));
        CHECK (fail_each_call (function, unknown_error) > 0);
      }
}

TEST_CASE ("whichever allocation finds no memory, the same holds")
{
  CHECK (fail_each_call ("cuMemAlloc", CUDA_ERROR_OUT_OF_MEMORY) > 0);
  CHECK (fail_each_call ("cuMemHostAlloc", CUDA_ERROR_OUT_OF_MEMORY) > 0);
}

TEST_CASE ("a launch that finds no memory is tried again without the cache")
{
  probing gpu;
  gpu.free (gpu.alloc (mib));
  const size_t frees = calls ("cuMemFreeAsync");
  fail_call ("cuLaunchKernel", 1, CUDA_ERROR_OUT_OF_MEMORY);
  bool has_run = false;
  gpu.run ([&] (char *, size_t) { has_run = true; });
  CHECK (has_run);
  CHECK (calls ("cuMemFreeAsync") > frees);
}
