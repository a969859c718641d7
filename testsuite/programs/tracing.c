/* The trace and the profile.  */
/* { dg-additional-options -g } */

#pragma omp requires reverse_offload

#include "support/capture.h"
#include "support/cases.h"
#include "support/openmp.h"
#include "support/sources.h"
#include <signal.h>

#define N 32768
static float samples[N];

enum
{
  scalar_line = __LINE__ + 5
};
static __attribute__ ((noipa)) void
scalar_loop (void)
{
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(3)
  for (int i = 0; i < 64; i++)
    samples[i] += on_device ();
}

static __attribute__ ((noipa)) void
simd_loop (float *data)
{
#pragma omp target teams distribute parallel for simd num_teams(2)             \
    map(data[ : 64])
  for (int i = 0; i < 64; i++)
    data[i] += 1;
}

static __attribute__ ((noipa)) void
call_host (void)
{
  int x = 0;
#pragma omp target map(x)
  {
#pragma omp target device(ancestor : 1) map(always, tofrom : x)
    x += 2;
    x += on_device ();
  }
  CHECK (x == 3);
}

static __attribute__ ((noipa)) void
take_a_while (void)
{
#pragma omp target nowait
  linger (0.1);
}

static void
one_of_each (void)
{
  scalar_loop ();
  call_host ();
}

CASE (silent_unless_asked)
{
  setenv ("GOMP_OFFLOAD_TRACE", " Off", 1);
  one_of_each ();
  CHECK (!dlopen ("libgomp-trace.so.1", RTLD_LAZY | RTLD_NOLOAD));
}

CASE (trace)
{
  setenv ("GOMP_OFFLOAD_TRACE", "ON ", 1);
  struct outcome run = capture (one_of_each);
  CHECK (run.status == 0);
  const char *lines[] = {
    " launch scalar_loop._omp_fn.0 teams=2->2 threads=3->[0-9]+ "
    "lanes=auto->[0-9]+ queue=[0-9]+",
    " upload bytes=131072 host=0x[0-9a-f]+ device=0x[0-9a-f]+ queue=[0-9]+",
    " download bytes=131072 host=0x[0-9a-f]+ device=0x[0-9a-f]+ queue=[0-9]+",
    " map tofrom,new bytes=131072 host=0x[0-9a-f]+ device=0x[0-9a-f]+",
    " unmap last bytes=131072 host=0x[0-9a-f]+ device=0x[0-9a-f]+"
  };
  for (int i = 0; i < (full_runtime () ? 5 : 3); i++)
    CHECK (matches (run.output, at_line (lines[i], scalar_line)) == 1);
  CHECK (matches (run.output, "^gomp: [0-9.]+ (nvptx|gcn):0 reverse-call "
                              "call_host._omp_fn")
         == 1);
}

static void
wasteful (void)
{
  float data[64] = { 0 };
  for (int k = 0; k < 12; k++)
    scalar_loop ();
  simd_loop (data);
  call_host ();
  take_a_while ();
#pragma omp taskwait
}

CASE (summary)
{
  setenv ("GOMP_OFFLOAD_PROFILE", "on", 1);
  struct outcome run = capture (wasteful);
  const char *text = run.output;
  CHECK (run.status == 0 && matches (text, "^Offload profile of") == 1);
  CHECK (
      matches (text, at_line (":0 +12 .* scalar_loop._omp_fn.0", scalar_line))
      == 1);
  CHECK (matches (text, ":0 +1 .* call_host._omp_fn.*nohost") == 1);
  CHECK (matches (text, " 1.5 MiB .*B/s  (up|down)load at ") == 2);
  CHECK (matches (text, "scalar_loop.* teams=2->2 threads=3->") == 1);
  CHECK (matches (text, "[0-9] [mu]?s  overhead") == 1);
  CHECK (matches (text, "The array .*128.0 KiB.* 12 times and back 12 times")
         == 1);

  /* The device's clock may differ a little from what its driver says.  */
  CHECK (matches (text, ":0 +1 +(([89]|[1-9][0-9])[0-9][.].. ms|[0-9.]+ s) .* "
                        "take_a_while._omp_fn")
         == 1);
  if (matches (text, "nvptx:0"))
    {
      CHECK (matches (text, " scalar_loop._omp_fn.0 .* [[]block[]]$") == 1);
      CHECK (matches (text, " call_host._omp_fn.* [[]general[]]$") == 1);
      CHECK (matches (text, "The kernel call_host.* has a slow mapping") == 1);
      CHECK (matches (text, "The kernel take_a_while.* runs serially") == 1);
    }
  else
    CHECK (matches (text, "The kernel scalar_loop.* uses one lane") == 1);
  CHECK (matches (text, "The kernel scalar_loop.* runs serially") == 0);
}

static void
call_host_both_ways (void)
{
  call_host ();
  int x = 1;
#pragma omp target map(x) nowait
  {
#pragma omp target device(ancestor : 1) map(always, tofrom : x)
    x += 2;
    x += on_device ();
  }
#pragma omp taskwait
  CHECK (x == 4);
}

/* The copies for the calls share a hardware queue with the kernel.  */
CASE (calls_with_one_connection)
{
  setenv ("CUDA_DEVICE_MAX_CONNECTIONS", "1", 1);
  setenv ("GOMP_OFFLOAD_PROFILE", "on", 1);
  struct outcome run = capture (call_host_both_ways);
  CHECK (run.status == 0);
  CHECK (matches (run.output, ":0 +1 .* call_host.*_omp_fn.* teams=") == 2);
}

static void
be_terminated (void)
{
  scalar_loop ();
  /* The process ends after its summary, and not when the handler gives up
     waiting for that, which it does after 5 s.  */
  alarm (4);
  kill (getpid (), SIGTERM);
  pause ();
}

CASE (summary_of_a_terminated_process)
{
  setenv ("GOMP_OFFLOAD_PROFILE", "on", 1);
  struct outcome run = capture (be_terminated);
  CHECK (run.status == 128 + SIGTERM);
  CHECK (matches (run.output, ":0 +1 .* scalar_loop") == 1);
}

static void
thrifty (void)
{
#pragma omp target data map(samples)
  for (int k = 0; k < 12; k++)
    scalar_loop ();
}

CASE (no_loss_within_a_data_region)
{
  setenv ("GOMP_OFFLOAD_PROFILE", "on", 1);
  struct outcome run = capture (thrifty);
  CHECK (matches (run.output, ":0 +12 .* scalar_loop") == 1);
  CHECK (matches (run.output, "The array") == 0);
}

/* Runs WORK with a profile in a file, which must be whole, and gives its text.
   Of an MPI job, it is rank 3.  */
static char *
timeline_of (void (*work) (void), int status)
{
  char folder[] = "/tmp/gomp-profile-XXXXXX", path[64];
  CHECK (mkdtemp (folder));
  sprintf (path, "%s/run.json", folder);
  setenv ("GOMP_OFFLOAD_PROFILE_FILE", path, 1);
  setenv ("OMPI_COMM_WORLD_RANK", "3", 1);
  CHECK (capture (work).status == status);

  sprintf (path, "%s/run.3.json", folder);
  char *text = contents_of (fopen (path, "r"));
  CHECK (unlink (path) == 0 && rmdir (folder) == 0);
  printf ("%.4000s", text);
  CHECK (matches (text, "^[{]\"traceEvents\":[[]$") == 1);
  CHECK (matches (text, "^[{]\"ph\":.*[}]$") == 1);
  CHECK (matches (text, "^[{]\"ph\":.*[}],$") == matches (text, "\n") - 3);
  CHECK (strcmp (text + strlen (text) - 5, "}\n]}\n") == 0);
  return text;
}

static void
overlap_and_fork (void)
{
  scalar_loop ();
  pid_t child = fork ();
  if (child == 0)
    exit (0);
  CHECK (waitpid (child, NULL, 0) == child);

  /* Nobody waits for these.  */
  take_a_while ();
  take_a_while ();
}

CASE (timeline)
{
  char *text = timeline_of (overlap_and_fork, 0);
  CHECK (matches (text, "\"scalar_loop._omp_fn.0\",\"cat\":\"launch\"") == 1);
  CHECK (matches (text, "\"take_a_while._omp_fn.0\".*\"dur\":([89]|[1-9][0-9]+)"
                        "[0-9]{4}[.]")
         == 2);
  CHECK (matches (text, "thread_name.*:0 queue [0-9]+") >= 2);
}

static void
fault_on_device (void)
{
  scalar_loop ();
#pragma omp target
  if (on_device ())
    __builtin_trap ();
}

CASE (timeline_of_a_fault)
{
  char *text = timeline_of (fault_on_device, 1);
  CHECK (matches (text, "\"scalar_loop._omp_fn.0\",\"cat\":\"launch\"") == 1);
  CHECK (matches (text, "in kernel fault_on_device.*\"cat\":\"error\"") == 1);
}

static void
be_killed (void)
{
  scalar_loop ();
  raise (SIGKILL);
}

CASE (timeline_of_a_killed_process)
{
  char *text = timeline_of (be_killed, 128 + SIGKILL);
  CHECK (matches (text, "\"bytes\":131072") == 2);
}
