/* Random graphs of deferred constructs and host tasks, against the same steps
   in order.  Each construct is in a function that returns at once.  ROUNDS in
   the environment sets the number of graphs.  random-tasks.F90 is its twin.  */
/* { dg-set-target-env-var GOMP_EMULATOR_DELAY_US "300" } */
/* GCC does not count a depend clause as a use.  */
/* { dg-additional-options -Wno-unused-parameter } */

#include "../support/cases.h"
#include "../support/openmp.h"

enum
{
  N = 8,
  ARRAYS = 4,
  THREADS = 2,
  STEPS = 12,
  BURST = 70
};

/* Where the data is between constructs.  */
enum home
{
  ON_HOST,
  ENTERED,
  DECLARED,
  HOMES
};

static int plain[THREADS][ARRAYS][N], declared[THREADS][ARRAYS][N];
#pragma omp declare target enter(declared)

static int burst[THREADS][BURST];

/* Each region maps one of these, to use up the device's memory.  */
static char ballast[8][32 << 20];
static size_t weight;

#define MIX(dst, src, k) ((dst) = (3 * (dst) + (src) + (k)) % 1009)
#define PRAGMA(...) _Pragma (#__VA_ARGS__)

/* Mixes SRC and K into DST, after the tasks that READ and WRITE name.  */
#define STEP(name, ...)                                                        \
  static __attribute__ ((noipa)) void name (int *dst, int *src, int k,         \
                                            int *read, int *write, int device) \
  {                                                                            \
    int i;                                                                     \
    char *load = ballast[k % 8];                                               \
    PRAGMA (omp target __VA_ARGS__ map (dst[:N]) map (to : src[:N])            \
                map (alloc : load[:weight]) device (device)                    \
                    depend (in : read[0]) depend (inout : write[0]))           \
    for (i = 0; i < N; i++)                                                    \
      MIX (dst[i], src[i], k *on_device ());                                   \
  }
STEP (one_thread, nowait)
STEP (undeferred, parallel for num_threads (2))
STEP (two_teams, teams distribute num_teams (2) thread_limit (1) nowait)
STEP (with_simd, parallel for simd num_threads (2) nowait)

static void
mix_declared (int t, int dst, int src, int k, int *read, int *write, int device)
{
#pragma omp target teams distribute num_teams(2) thread_limit(1) nowait        \
device(device) depend(in : read[0]) depend(inout : write[0])
  for (int i = 0; i < N; i++)
    MIX (declared[t][dst][i], declared[t][src][i], k * on_device ());
}

/* The updates do nothing if the data is on the host.  */
static void
mix_on_host (int *dst, int *src, int k, int *read, int *write, int device)
{
#pragma omp target update from(dst[ : N], src[ : N]) device(device)            \
    nowait depend(inout : read[0], write[0])
#ifdef WITH_EVENTS
  omp_event_handle_t event;
#pragma omp task depend(in : read[0]) depend(inout : write[0])                 \
    detach(event) if (omp_get_level() > 0)
  {
    for (int i = 0; i < N; i++)
      MIX (dst[i], src[i], k);
    if (omp_get_level () == 0)
      omp_fulfill_event (event);
  }
  if (omp_get_level () > 0)
    omp_fulfill_event (event);
#else
#pragma omp task depend(in : read[0]) depend(inout : write[0]) priority(k % 3)
  for (int i = 0; i < N; i++)
    MIX (dst[i], src[i], k);
#endif
#pragma omp target update to(dst[ : N]) device(device)                         \
    nowait depend(inout : write[0])
}

/* Enough independent regions to fill a team, if each had a task.  */
static void
run_burst (int *zeros, int device)
{
  for (int i = 0; i < BURST; i++)
#pragma omp target nowait map(to : zeros[i : 1]) device(device)
    if (zeros[i] || !on_device ())
      abort ();
}

static __attribute__ ((noipa)) void
wait_in_another_frame (void)
{
  volatile int words[512];
  for (int i = 0; i < 512; i++)
    words[i] = -7;
#pragma omp taskwait
  for (int i = 0; i < 512; i++)
    CHECK (words[i] == -7);
}

static void
run_graph (unsigned seed, int t)
{
  unsigned dice = seed;
  const enum home home = rand_r (&dice) % HOMES;
  const int tokens = rand_r (&dice) % 3 ? ARRAYS : 1;
  int device = rand_r (&dice) % omp_get_num_devices ();
  int (*data)[N] = home == DECLARED ? declared[t] : plain[t];
  int expected[ARRAYS][N], token[ARRAYS];
  for (int j = 0; j < ARRAYS; j++)
    for (int i = 0; i < N; i++)
      data[j][i] = expected[j][i] = rand_r (&dice) % 1009;
  if (home != ON_HOST)
    {
#pragma omp target enter data map(always, to : data[ : ARRAYS]) device(device)
    }

  for (int k = 1; k <= STEPS; k++)
    {
      const int dst = rand_r (&dice) % ARRAYS, form = rand_r (&dice) % 5;
      const int src = (dst + 1 + rand_r (&dice) % (ARRAYS - 1)) % ARRAYS;
      int *read = &token[src % tokens], *write = &token[dst % tokens];
      if (home == ON_HOST)
        device = rand_r (&dice) % omp_get_num_devices ();
      void (*forms[]) (int *, int *, int, int *, int *, int)
          = { mix_on_host, one_thread, undeferred, two_teams, with_simd };
      const int setting = rand_r (&dice) % 10;
      if (home == DECLARED && form > 2)
        mix_declared (t, dst, src, k, read, write, device);
      else if (setting == 0)
#pragma omp taskgroup
        forms[form](data[dst], data[src], k, read, write, device);
      else if (setting == 1)
#pragma omp target data map(to : expected) device(device)
        forms[form](data[dst], data[src], k, read, write, device);
      else
        forms[form](data[dst], data[src], k, read, write, device);
      if (setting == 2)
        {
#pragma omp taskwait depend(inout : read[0])
        }
      else if (setting == 3 && k % 2)
        {
#pragma omp taskwait depend(inout : omp_all_memory)
        }
      else if (setting == 4 && k % 4 == 0)
        run_burst (burst[t], device);
      for (int i = 0; i < N; i++)
        MIX (expected[dst][i], expected[src][i], k);
    }
  wait_in_another_frame ();

#pragma omp target exit data map(always, from : data[ : ARRAYS]) device(device)
  if (memcmp (data, expected, sizeof expected) != 0)
    printf ("graph %u is wrong\n", seed);
  CHECK (memcmp (data, expected, sizeof expected) == 0);
}

/* A third each outside parallel, from one thread, and from all.  A team with an
   idle thread, and one without, find different faults.  */
static void
run_graphs (int rounds)
{
  rounds = getenv ("ROUNDS") ? atoi (getenv ("ROUNDS")) : rounds;
  for (int round = 0; round < rounds; round++)
    if (round % 3 == 0)
      run_graph (THREADS * round, 0);
    else
#pragma omp parallel num_threads(round % 6 == 1 ? 1 : THREADS)
        if (round % 3 == 2 || omp_get_thread_num () == 0)
      run_graph (THREADS * round + omp_get_thread_num (),
                 omp_get_thread_num ());
}

CASE (one_device) { run_graphs (15); }

CASE (priorities)
{
  /* { dg-set-target-env-var OMP_MAX_TASK_PRIORITY "2" } */
  run_graphs (30);
}

CASE (cancellation)
{
  /* { dg-set-target-env-var OMP_CANCELLATION "true" } */
  run_graphs (15);
}

CASE (two_devices)
{
  /* { dg-gpus 2 } */
  run_graphs (9);
}

CASE (tight_memory)
{
  /* { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "128" } */
  /* { dg-set-target-env-var GOMP_OFFLOAD_HEAP_SIZE "8M" } */
  weight = sizeof *ballast;
  run_graphs (6);
}
