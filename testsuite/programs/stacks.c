/* Frames whose size or number is not known, on an NVIDIA GPU.  */
/* { dg-require-effective-target offload_target_nvptx } */
/* { dg-runtimes full } */

#include "support/capture.h"
#include "support/cases.h"
#include "support/cuda-driver.h"
#include "support/openmp.h"

enum
{
  N = 70,
  LARGE = 40000
};

#pragma omp declare target
static __attribute__ ((noipa)) void
fill (int *words, int count, int mark)
{
  for (int i = 0; i < count; i += 1 + count / 16)
    words[i] = mark;
}

static __attribute__ ((noipa)) int
holds (const int *words, int count, int mark)
{
  int all = on_device ();
  for (int i = 0; i < count; i += 1 + count / 16)
    all &= words[i] == mark;
  return all;
}

static __attribute__ ((noipa)) int
keeps_array (int count, int mark)
{
  int words[count];
  fill (words, count, mark);
  return holds (words, count, mark);
}

static __attribute__ ((noipa)) int
keeps_large_frame (int mark)
{
  int words[LARGE];
  fill (words, LARGE, mark);
#pragma omp barrier
  return holds (words, LARGE, mark);
}

static __attribute__ ((noipa)) int
keeps_small_frame (int mark)
{
  int words[100];
  fill (words, 100, mark);
  return holds (words, 100, mark);
}

static __attribute__ ((noipa)) int
keeps_lane_frame (int mark)
{
  int words[1000];
  fill (words, 1000, mark);
  return holds (words, 1000, mark);
}

static __attribute__ ((noipa)) int
keeps_frames_in_lanes (int count)
{
  int kept = 0;
#pragma omp simd reduction(+ : kept)
  for (int i = 0; i < count; i++)
    kept += keeps_lane_frame (i);
  return kept;
}

static __attribute__ ((noipa, optimize ("O1"))) int
sum_to (int n)
{
  return n ? n + sum_to (n - 1) : 0;
}

/* These call each other, and each level has a frame and an array.  */
static int descend (int depth, int mark);

static __attribute__ ((noipa)) int
descend_with_array (int depth, int mark)
{
  int words[depth + 1];
  fill (words, depth + 1, -mark);
  return descend (depth, mark) & holds (words, depth + 1, -mark);
}

static __attribute__ ((noipa)) int
descend (int depth, int mark)
{
  int words[200];
  fill (words, 200, mark + depth);
  return (!depth || descend_with_array (depth - 1, mark))
         & holds (words, 200, mark + depth);
}
#pragma omp end declare target

static int amount;

static void
arrays (void)
{
  int kept = 0, count = amount;
#pragma omp target teams distribute parallel for reduction(+ : kept)
  for (int i = 0; i < N; i++)
    {
      int own[i + 1];
      fill (own, i + 1, -i);
      kept += keeps_array (count + i, i) & holds (own, i + 1, -i);
    }
  CHECK (kept == N);
}

static void
arrays_of_teams (void)
{
  int kept = 0, count = amount;
#pragma omp target teams num_teams(2) thread_limit(4) reduction(+ : kept)
  {
    int shared[count];
    fill (shared, count, -1);
#pragma omp parallel reduction(+ : kept)
    kept += keeps_array (count, 1) & holds (shared, count, -1);
    kept += keeps_array (count / 2, 2) & holds (shared, count, -1);
  }
  CHECK (kept == 2 * 5);
}

static void
frames (void)
{
  int kept = 0, depth = amount;
#pragma omp target teams distribute parallel for reduction(+ : kept)
  for (int i = 0; i < N; i++)
    kept += descend (i % 2 ? depth : 1, 1000 * i);
  CHECK (kept == N);
}

static void
recursion (void)
{
  int sum = amount;
#pragma omp target map(sum)
  sum = sum_to (sum) * on_device ();
  CHECK (sum == amount * (amount + 1) / 2);
}

static void
fixed_frames (void)
{
  int kept = 0;
#pragma omp target parallel num_threads(4) reduction(+ : kept)
  kept += keeps_large_frame (omp_get_thread_num ());
#pragma omp target simd reduction(+ : kept) map(kept)
  for (int i = 0; i < N; i++)
    kept += keeps_small_frame (i);
  CHECK (kept == 4 + N);

  /* The native stack must hold the SIMT stacks of both functions at once.  */
#pragma omp target parallel num_threads(2) reduction(+ : kept)
  {
#pragma omp simd reduction(+ : kept)
    for (int i = 0; i < N; i++)
      kept += keeps_lane_frame (i);
    kept += keeps_frames_in_lanes (N);
  }
  CHECK (kept == 4 + 5 * N);
}

static struct outcome
run_with (void (*kernel) (void), int given)
{
  amount = given;
  return capture (kernel);
}

static void
check_overflow (void (*kernel) (void), int given, const char *name,
                const char *setting)
{
  const struct outcome run = run_with (kernel, given);
  CHECK (run.status == 1);
  CHECK (matches (run.output, name) > 0);
  CHECK (matches (run.output, setting) == 1);
}

static void
check_all (void)
{
  CHECK (run_with (arrays, 30000).status == 0);
  CHECK (run_with (arrays_of_teams, 15000).status == 0);
  CHECK (run_with (frames, 20).status == 0);
  CHECK (run_with (recursion, 200).status == 0);
  CHECK (run_with (fixed_frames, 0).status == 0);

  check_overflow (arrays, LARGE, "kernel arrays", "GOMP_OFFLOAD_STACK_SIZE");
  check_overflow (recursion, 40000, "kernel recursion",
                  "GOMP_NVPTX_NATIVE_GPU_THREAD_STACK_SIZE");
  setenv ("GOMP_OFFLOAD_STACK_SIZE", "4K", 1);
  check_overflow (frames, 20, "kernel frames", "GOMP_OFFLOAD_STACK_SIZE");
  setenv ("GOMP_OFFLOAD_STACK_SIZE", "200K", 1);
  CHECK (run_with (arrays, LARGE).status == 0);
}

CASE (rebuilt)
{
  /* { dg-set-target-env-var GOMP_NVPTX_REWRITE strict } */
  check_all ();
  setenv ("GOMP_OFFLOAD_PROFILE", "on", 1);
  CHECK (matches (run_with (arrays, 9).output, " arrays._omp_fn.*[[]flat[]]$")
         == 1);
  CHECK (matches (run_with (frames, 2).output, " frames._omp_fn.*[[]flat[]]$")
         == 1);
}

/* The emulator charges nothing for native stacks, so the data may not fit.  */
CASE (recursion_gives_way_to_data)
{
  /* { dg-exclusive "it takes all of the device's memory" } */
  amount = 3;
  /* They go back with the first kernel, but not with each.  */
  for (int round = 0; recursion (), native_stack () <= 2048; round++)
    CHECK (round < 100);
  const size_t before = native_stack ();
  size_t available, total;
  CUDA (cuMemGetInfo_v2, &available, &total);
  const size_t more = available + available / 64;
  omp_target_free (omp_target_alloc (more < total ? more : total, 0), 0);
  const size_t after = native_stack ();
  CHECK (after >= 1024 && after < before);
  recursion ();
}

CASE (programs_own_limit_stands)
{
  amount = 200;
  recursion ();
  const size_t chosen = (native_stack () + 1023) & -1024;
  CUDA (cuCtxSetLimit, CU_LIMIT_STACK_SIZE, chosen);
  usleep (1200000);
  CHECK (native_stack () == chosen);
}

/* More stack would have to wait for the first kernel.  */
CASE (recursion_beside_a_waiting_kernel)
{
  /* { dg-set-target-env-var CUDA_DEVICE_MAX_CONNECTIONS 8 } */
  static int sum;
  amount = 200;
  recursion ();
#pragma omp target data map(sum)
  {
    int *place = omp_get_mapped_ptr (&sum, 0);
    while (native_stack () > 2048)
      usleep (100000);
#pragma omp target nowait is_device_ptr(place)
    while (!__atomic_load_n (place, __ATOMIC_ACQUIRE))
      ;
    usleep (100000);
#pragma omp target is_device_ptr(place)
    __atomic_store_n (place, sum_to (200), __ATOMIC_RELEASE);
#pragma omp taskwait
  }
  CHECK (sum == 20100);
}

CASE (as_compiled)
{
  /* { dg-set-target-env-var GOMP_NVPTX_REWRITE strict } */
  /* { dg-set-target-env-var GOMP_NVPTX_MAPPING general } */
  check_all ();
}

/* These stacks together are more than the device has.  */
CASE (short_of_memory)
{
  /* { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB 64 } */
  amount = 100;
  arrays ();
}
