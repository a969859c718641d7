/* What waiting costs.  These cases bound the number of polls from above, which
   a slow machine cannot upset.  */

#include "testsuite/nvptx/program.h"

#include <chrono>
#include <cstdlib>
#include <sys/resource.h>
#include <unistd.h>

using namespace test;
using namespace fake_cuda;

TEST_CASE ("nothing is polled while no kernel runs")
{
  session gpu;
  char *counter = gpu.filled (sizeof (long), 0);
  work caller;
  task token;
  launch_arguments size;
  start_nowait (gpu.openmp.kernel, caller.calls_host (1, counter).record,
                size.words, &token);
  queue q = gpu.make_queue ();
  gpu.enqueue (q, work ());
  gpu.then (q, [] {});
  gpu.synchronize (q);
  CHECK (eventually ([&] { return token.completions == 1; }));

  /* A thread that polls either runs or keeps falling asleep.  */
  CHECK (eventually ([] {
    std::string before = plugin_threads ().activity;
    return stays_false ([&] { return plugin_threads ().activity != before; })
           && plugin_threads ().running == 0;
  }));
}

TEST_CASE ("polling backs off during a long quiet kernel")
{
  using clock = std::chrono::steady_clock;
  session gpu;
  work kernel;
  kernel.held ();
  background region ([&] { gpu.run (kernel); });
  CHECK (eventually ([] { return calls ("cuStreamQuery") > 10; }));
  usleep (100000);

  clock::time_point start = clock::now ();
  size_t before = calls ("cuStreamQuery");
  usleep (20000);
  long polls = calls ("cuStreamQuery") - before;
  CHECK (polls <= 2 + (clock::now () - start) / std::chrono::milliseconds (1));
  kernel.release ();
}

TEST_CASE ("with spinning off, the waiting thread sleeps between all polls")
{
  setenv ("GOMP_OFFLOAD_SPIN", "off", 1);
  session gpu;
  work kernel;
  kernel.held ();
  background region ([&] {
    gpu.run (kernel);
    rusage usage;
    getrusage (RUSAGE_THREAD, &usage);
    CHECK (calls ("cuStreamQuery")
           <= 10 + 2 * size_t (usage.ru_nvcsw + usage.ru_nivcsw));
  });
  CHECK (eventually ([] { return calls ("cuStreamQuery") > 100; }));
  kernel.release ();
}
