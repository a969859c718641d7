/* Shutdown, exit, fork, and kernels that abort.  */

#include "testsuite/conformance/session.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>

using namespace test;

/* Uses each part of the plugin once, and leaves a block and a queue behind.  */
static void
use_everything (session &gpu)
{
  char *counter = gpu.filled (sizeof (long), 0), *block = gpu.alloc (kib);
  queue first = gpu.make_queue (), second = gpu.make_queue ();
  work filler, caller;
  gpu.enqueue (first, filler.fills (block, kib, 1));
  CHECK (PLUGIN (openacc_async_serialize) (first, second));
  gpu.then (second, [block] { CHECK (PLUGIN (free) (0, block)); });

  task token;
  launch_arguments size;
  start_nowait (gpu.openmp.kernel, caller.calls_host (1, counter).record,
                size.words, &token);
  CHECK (eventually ([&] { return token.completions == 1; }));
  CHECK (gpu.read_counter (counter) == 1);
}

CONFORMANCE_CASE ("a hundred shutdowns leave no handle and no thread behind")
{
  session gpu;
  for (int cycle = 0; cycle < 100; cycle++)
    {
      use_everything (gpu);
      REQUIRE (gpu.shut_down ());
      REQUIRE (fixture::leaks () == "");
      gpu.restart ();
    }
  CHECK (eventually ([] { return plugin_threads ().count == 0; }));
}

CONFORMANCE_CASE ("synchronous work starts no thread")
{
  session gpu;
  char *counter = gpu.filled (sizeof (long), 0);
  gpu.run (work ().calls_host (1, counter));
  gpu.enqueue (nullptr, work ());
  gpu.free (counter);
  CHECK (plugin_threads ().count == 0);

  use_everything (gpu);
  CHECK (plugin_threads ().count > 0);
}

CONFORMANCE_CASE ("shutdown finishes the work that is queued")
{
  session gpu;
  queue q = gpu.make_queue ();
  work kernel;
  int calls = 0;
  gpu.enqueue (q, kernel.held ());
  gpu.then (q, [&] { calls += kernel.finished (); });
  {
    background closer ([&] { CHECK (gpu.shut_down ()); });
    CHECK (closer.is_blocked ());
    kernel.release ();
  }
  CHECK (calls == 1);
  CHECK (fixture::leaks () == "");
}

CONFORMANCE_CASE ("unloading an image waits for its kernels")
{
  session gpu;
  queue q = gpu.make_queue ();
  work kernel;
  gpu.enqueue (q, kernel.held ());
  background unloader ([&] {
    gpu.unload (gpu.openacc_code ());
    CHECK (kernel.finished ());
  });
  CHECK (unloader.is_blocked ());
  kernel.release ();
}

CONFORMANCE_CASE ("a device that is shut down refuses work by name")
{
  session gpu;
  CHECK (gpu.shut_down ());
  CHECK (PLUGIN (alloc) (0, 8) == nullptr);
  CHECK (take_errors () == containing{ "device 0 is not initialized" });
}

CONFORMANCE_CASE ("exit finishes the work that is queued")
{
  outcome child = in_child ([] {
    session gpu;
    static work queued, nowait;
    static task token;
    static launch_arguments size;
    queue q = gpu.make_queue ();
    char *counter = gpu.filled (sizeof (long), 0);
    gpu.on_host_call = [] { puts ("region"); };
    gpu.enqueue (q, queued.held ());
    gpu.then (q, [] { puts ("queue"); });
    start_nowait (gpu.openmp.kernel,
                  nowait.calls_host (1, counter).held ().record, size.words,
                  &token);

    /* The destructors of the two release them once exit is under way.  */
    exit (0);
  });
  CHECK (child.status == 0);
  CHECK (child.output == containing{ "queue\n" });
  CHECK (child.output == containing{ "region\n" });
}

CONFORMANCE_CASE ("an exit handler can offload")
{
  outcome child = in_child ([] {
    session gpu;
    static session *open = &gpu;
    atexit ([] {
      use_everything (*open);
      puts ("offloaded");
    });
    use_everything (gpu);
    exit (0);
  });
  CHECK (child.status == 0);
  CHECK (child.output == "offloaded\n");
}

CONFORMANCE_CASE ("a forked child exits promptly and leaves a busy queue alone")
{
  session gpu;
  queue q = gpu.make_queue ();
  char *block = gpu.alloc (kib);
  work kernel;
  gpu.enqueue (q, kernel.fills (block, kib, 6).held ());
  CHECK (kernel.starts ());

  outcome quiet = in_child ([] {});
  CHECK (quiet.status == 0);
  CHECK (quiet.output == "");

  for (const auto &use : std::initializer_list<std::function<void ()>>{
           [&] { gpu.alloc (8); }, [&] { gpu.synchronize (q); },
           [&] { gpu.run (kernel); } })
    {
      outcome user = in_child (use);
      CHECK (user.status == EXIT_FAILURE);
      CHECK (user.output.starts_with ("libgomp: a forked child cannot use"));
    }

  kernel.release ();
  gpu.synchronize (q);
  CHECK (gpu.holds (block, kib, 6));
}

CONFORMANCE_CASE (
    "a kernel that aborts ends the process, however it is awaited")
{
  using way = void (*) (session &, work &);
  way ways[] = {
    [] (session &gpu, work &kernel) { gpu.run (kernel); },
    [] (session &gpu, work &kernel) { gpu.enqueue (nullptr, kernel); },
    [] (session &gpu, work &kernel) {
      static task token;
      static launch_arguments size;
      start_nowait (gpu.openmp.kernel, kernel.record, size.words, &token);
      eventually ([] { return token.completions > 0; });
    },
    [] (session &gpu, work &kernel) {
      queue q = gpu.make_queue ();
      gpu.enqueue (q, kernel);
      gpu.then (q, [] {});
      gpu.synchronize (q);
    },
    [] (session &gpu, work &kernel) {
      in_threads (4, [&] (int) { gpu.run (kernel); });
    },
  };
  for (way &run : ways)
    {
      outcome child = in_child ([run] {
        session gpu;
        work kernel;
        kernel.record->aborts = 1;
        run (gpu, kernel);
        _Exit (0);
      });
      INFO ("way ", &run - ways, ": ", child.output);
      CHECK ((child.status == EXIT_FAILURE || child.status == -SIGABRT));
      CHECK (!child.output.empty ());
    }
}
