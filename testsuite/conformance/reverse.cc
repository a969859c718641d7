/* Kernels that call the host.  */

#include "testsuite/conformance/session.h"

#include <cstdlib>

using namespace test;

CONFORMANCE_CASE ("each call to the host is served once, and its data returns")
{
  session gpu;
  char *counter = gpu.filled (sizeof (long), 0);
  gpu.run (work ().calls_host (50, counter));
  CHECK (gpu.host_calls == 50);
  CHECK (gpu.read_counter (counter) == 50);
}

CONFORMANCE_CASE ("kernels of one image and of two count their calls exactly")
{
  session gpu;
  void *kernels[]
      = { gpu.openmp.kernel, gpu.openmp.kernel, gpu.load_openmp ().kernel };
  work jobs[3];
  for (int i = 0; i < 3; i++)
    jobs[i].calls_host (20 + i, gpu.filled (sizeof (long), 0)).held ();

  in_threads (3, [&] (int i) {
    background region ([&] { gpu.run (kernels[i], jobs[i].record); });
    for (const work &each : jobs)
      CHECK (each.starts ());
    jobs[i].release ();
  });
  CHECK (gpu.host_calls == 20 + 21 + 22);
  for (int i = 0; i < 3; i++)
    CHECK (gpu.read_counter (jobs[i].record->counter) == 20 + i);
}

CONFORMANCE_CASE ("the calls of a region that nobody awaits are served")
{
  session gpu;
  char *counter = gpu.filled (sizeof (long), 0);
  work kernel;
  task token;
  launch_arguments size;
  start_nowait (gpu.openmp.kernel, kernel.calls_host (10, counter).record,
                size.words, &token);
  CHECK (eventually ([&] { return token.completions == 1; }));
  CHECK (gpu.read_counter (counter) == 10);
}

CONFORMANCE_CASE ("calls to the host get a queue that is kept between launches")
{
  session gpu;
  char *counter = gpu.filled (sizeof (long), 0);
  std::map<queue, int> uses;
  gpu.on_host_call = [&] { uses[gpu.reverse_queue]++; };
  for (int i = 0; i < 10; i++)
    gpu.run (work ().calls_host (1, counter));
  CHECK (!uses.contains (nullptr));
  CHECK (uses.size () <= 2);
}

CONFORMANCE_CASE ("the copies of a call to the host go through pinned memory")
{
  session gpu;
  char *counter = gpu.filled (sizeof (long), 0);
  size_t before = fixture::pageable_copies ();
  gpu.run (work ().calls_host (5, counter));
  CHECK (fixture::pageable_copies () == before);
  CHECK (gpu.read_counter (counter) == 5);
}

/* One thread's kernel calls the host, which takes the device's lock, while
   another maps, frees and trims under that lock.  */
static void
check_calls_while_mapping ()
{
  session gpu;
  char *counter = gpu.filled (sizeof (long), 0);
  std::atomic<bool> ended = false;
  background caller ([&] {
    for (int i = 0; i < 10; i++)
      gpu.run (work ().calls_host (5, counter));
    ended = true;
  });

  int round = 0;
  CHECK (eventually ([&] {
    size_t size = 4 * kib << round++ % 6;
    char *block = gpu.filled (size, round);
    CHECK (gpu.holds (block, size, round));
    gpu.free (block);
    std::lock_guard guard (gpu.lock);
    CHECK (extension ().trim (0));
    return ended.load ();
  }));
  CHECK (gpu.read_counter (counter) == 50);
}

CONFORMANCE_CASE ("calls to the host go on while another thread maps and frees")
{
  check_calls_while_mapping ();
}

CONFORMANCE_CASE ("calls to the host go on with every optimisation off")
{
  for (const char *name :
       { "GOMP_OFFLOAD_CACHE", "GOMP_OFFLOAD_STAGING", "GOMP_OFFLOAD_OVERLAP",
         "GOMP_OFFLOAD_SOLITARY", "GOMP_OFFLOAD_SPIN" })
    setenv (name, "off", 1);
  check_calls_while_mapping ();
}

CONFORMANCE_CASE ("a function that the device calls can use the device")
{
  setenv ("GOMP_OFFLOAD_CACHE", "off", 1);
  session gpu;
  size_t free_before = gpu.trimmed_free_memory ();
  char *counter = gpu.filled (sizeof (long), 0);
  gpu.on_host_call = [&] {
    char *block = gpu.filled (mib, 3);
    CHECK (gpu.holds (block, mib, 3));
    gpu.free (block);
  };
  gpu.run (work ().calls_host (3, counter));
  CHECK (gpu.read_counter (counter) == 3);

  /* The frees that had to be put off have been made.  */
  gpu.free (counter);
  CHECK (fixture::driver_free_memory () == free_before);
}

CONFORMANCE_CASE ("images can come and go while another calls the host")
{
  session gpu;
  char *counter = gpu.filled (sizeof (long), 0);
  work kernel;
  kernel.calls_host (3, counter).held ();
  {
    background region ([&] { gpu.run (kernel); });
    CHECK (kernel.starts ());
    gpu.unload (gpu.load_openmp ().code);
    kernel.release ();
  }
  gpu.run (work ().calls_host (3, counter));
  CHECK (gpu.read_counter (counter) == 6);
}

CONFORMANCE_CASE ("a function that the device calls can end the process")
{
  for (bool nowait : { false, true })
    {
      outcome child = in_child ([nowait] {
        session gpu;
        gpu.on_host_call = [] { exit (42); };
        work kernel;
        task token;
        launch_arguments size;
        kernel.calls_host (1, gpu.filled (sizeof (long), 0));
        if (nowait)
          start_nowait (gpu.openmp.kernel, kernel.record, size.words, &token);
        else
          gpu.run (kernel);
        eventually ([] { return false; });
      });
      CAPTURE (nowait);
      CHECK (child.output == "");
      CHECK (child.status == 42);
    }
}

CONFORMANCE_CASE (
    "shutdown and unload refuse to wait for a kernel that needs their lock")
{
  for (bool whole_device : { false, true })
    {
      outcome child = in_child ([whole_device] {
        session gpu;
        work kernel;
        kernel.calls_host (1, gpu.filled (sizeof (long), 0)).held ();
        background region ([&] { gpu.run (kernel); });
        CHECK (kernel.starts ());

        const image &code = gpu.openmp.code;
        std::lock_guard guard (gpu.lock);
        kernel.release ();
        _Exit (whole_device
                   ? PLUGIN (fini_device) (0)
                   : PLUGIN (unload_image) (0, code.version, code.data));
      });
      CHECK (child.status == 0);
      CHECK (child.output == containing{ "a region that calls the host" });
    }
}
