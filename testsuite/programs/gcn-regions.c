/* What is particular to OpenMP regions on an AMD GPU.  */
/* { dg-require-effective-target offload_target_amdgcn } */

#include "support/cases.h"
#include "support/child.h"
#include "support/openmp.h"
#include <openacc.h>

static void
say_goodbye (void)
{
  printf (" handler");
}

static void
exit_from_region (void)
{
  atexit (say_goodbye);
  printf ("host");
#pragma omp target
  if (on_device ())
    {
      printf (" device\n");
      exit (7);
    }
}

/* The team's idle threads call abort soon after, which must not count.  */
CASE (exit_status)
{
  /* { dg-output "^host device\[\r\n\]+ handler$" } */
  CHECK (status_of (exit_from_region) == 7);
}

CASE (abort_while_others_spin)
{
  /* { dg-shouldfail "the kernel aborts" } */
  /* { dg-output "libgomp: a kernel called abort .in kernel abort_while" } */
  int never = 0;
#pragma omp target parallel num_threads(2) map(never)
  {
    if (omp_get_thread_num () == 1 && on_device ())
      abort ();
    while (on_device () && !__atomic_load_n (&never, __ATOMIC_ACQUIRE))
      ;
  }
}

#pragma omp declare target
static __attribute__ ((noipa)) void
fill (int *v, int n, int x)
{
  for (int i = 0; i < n; i++)
    v[i] = x;
}

/* Whether the N words of V keep their value while other threads run.  */
static __attribute__ ((noipa)) int
holds (int *v, int n, int x)
{
  fill (v, n, x);
  int differing = 0;
  for (int i = 0; i < n; i++)
    differing |= v[i] != x;
  return !differing;
}

static __attribute__ ((noipa)) int
with_big_frame (int x)
{
  int v[12000];
  return holds (v, 12000, x);
}

static __attribute__ ((noipa)) int
with_array (int n, int x)
{
  int v[n];
  return holds (v, n, x);
}

static __attribute__ ((noipa)) long
sum_down (int n)
{
  volatile int kept[100];
  kept[n % 100] = n;
  return n ? sum_down (n - 1) + kept[n % 100] : 0;
}
#pragma omp end declare target

/* Each of these needs more than the 32 KiB that GCC's plugin gives.  */
CASE (deep_stacks)
{
  int right = 0;
#pragma omp target parallel num_threads(3) reduction(+ : right)
  right += on_device () && with_big_frame (omp_get_thread_num ());
#pragma omp target parallel num_threads(3) reduction(+ : right)
  right += with_array (12000, omp_get_thread_num ());
#pragma omp target parallel num_threads(3) reduction(+ : right)
  right += sum_down (200) == 20100;
  CHECK (right == 9);
}

CASE (recursion_overflows)
{
  /* { dg-set-target-env-var GOMP_OFFLOAD_STACK_SIZE "64K" } */
  /* { dg-shouldfail "the stack overflows" } */
  /* { dg-output "overflowed its stack of 65536 bytes; raise GOMP_OFFLOAD_STACK_SIZE .in kernel recursion_overflows" } */
  long sum = 0;
#pragma omp target parallel num_threads(2) reduction(+ : sum)
  sum += sum_down (omp_get_thread_num () ? 1 : 400);
}

CASE (array_overflows)
{
  /* { dg-set-target-env-var GOMP_OFFLOAD_STACK_SIZE "16K" } */
  /* { dg-shouldfail "the stack overflows" } */
  /* { dg-output "overflowed its stack of 16384 bytes; raise GOMP_OFFLOAD_STACK_SIZE .in kernel array_overflows" } */
  int right = 0;
#pragma omp target map(right)
  right = with_array (20000, 1);
}

CASE (heap_runs_out)
{
  /* { dg-set-target-env-var GOMP_OFFLOAD_HEAP_SIZE "1M" } */
  /* { dg-shouldfail "the kernel uses a null pointer" } */
  /* { dg-output "exhausted its heap of 1048576 bytes; raise GOMP_OFFLOAD_HEAP_SIZE .in kernel heap_runs_out" } */
#pragma omp target
  fill (malloc (2 << 20), 1, 1);
}

CASE (stacks_give_way)
{
  /* { dg-runtimes full } */
  CHECK (increment (0) == 1);
  CHECK (omp_target_alloc (
      acc_get_property (0, acc_device_radeon, acc_property_free_memory)
          - (12 << 20),
      0));
  long sum = 0;
#pragma omp target teams num_teams(4) reduction(+ : sum)
  sum += sum_down (10) * on_device ();
  CHECK (sum == 4 * 55);
}

/* As under GCC's plugin, a running kernel and the host see each other's data.
 */
CASE (copies_beside_a_kernel)
{
  /* { dg-set-target-env-var GOMP_EMULATOR_CACHES "1" } */
  /* { dg-runtimes full } */
  static int data[64], stage[64], seen;
#pragma omp target data map(data, stage)
  {
#pragma omp target nowait map(from : seen)
    {
      ((volatile int *)data)[1] = data[0] + on_device ();
      __atomic_store_n (stage, 1, __ATOMIC_RELEASE);
      while (__atomic_load_n (stage, __ATOMIC_ACQUIRE) != 2)
        ;
      seen = ((volatile int *)data)[0];
    }
    while (stage[0] != 1)
      {
#pragma omp target update from(stage[0 : 1])
      }
#pragma omp target update from(data[1 : 1])
    data[0] = data[1] + 6;
#pragma omp target update to(data[0 : 1])
    stage[0] = 2;
#pragma omp target update to(stage[0 : 1])
#pragma omp taskwait
  }
  CHECK (seen == 7);
}

/* Only a kernel that uses an allocator gets a large share of the LDS.  */
CASE (low_latency_memory)
{
  int got = 0;
#pragma omp target map(got)
  {
    omp_alloctrait_t traits[] = { { omp_atk_fallback, omp_atv_null_fb },
                                  { omp_atk_access, omp_atv_cgroup } };
    omp_allocator_handle_t lds
        = omp_init_allocator (omp_low_lat_mem_space, 2, traits);
    got = on_device () && omp_alloc (40000, lds);
  }
  CHECK (got);
}

/* The setting stands for all that cuts a team down, such as its registers.  */
CASE (fewer_waves_than_the_limit)
{
  /* { dg-set-target-env-var GCN_NUM_THREADS "3" } */
  int by_default = 0, by_clause = 0;
#pragma omp target teams num_teams(1) thread_limit(8) map(by_default, by_clause)
  {
#pragma omp parallel reduction(+ : by_default)
    by_default += on_device ();
#pragma omp parallel num_threads(5) reduction(+ : by_clause)
    by_clause += on_device ();
  }
  CHECK (by_default == 3 && by_clause == 3);
}
