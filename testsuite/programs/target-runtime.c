/* What libgomp-target does that libgomp's own device layer does not.  */
/* { dg-runtimes full } */

#define _GNU_SOURCE
#include "support/cases.h"
#include "support/openmp.h"
#include "support/spy.h"
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

/* ICVs.  */

CASE (teams_icvs_of_the_default_device)
{
  /* { dg-set-target-env-var OMP_TEAMS_THREAD_LIMIT_DEV_0 "3" } */
  /* { dg-set-target-env-var OMP_NUM_TEAMS_DEV "2" } */
  for (int limit = 3; limit > 1; limit--)
    {
      int threads = 0, teams = 0;
#pragma omp target teams map(from : threads, teams)
#pragma omp parallel
      threads = omp_get_num_threads (), teams = omp_get_num_teams ();
      CHECK (threads == limit && teams == 2);
#pragma omp target
      omp_set_teams_thread_limit (limit - 1);
    }
}

CASE (default_device_when_mandatory)
{
  /* { dg-set-target-env-var OMP_TARGET_OFFLOAD "mandatory" } */
  omp_set_num_threads (3);
  CHECK (omp_get_default_device () == 0);
  int there = -1;
#pragma omp target map(from : there)
  there = omp_get_default_device () + on_device ();
  CHECK (there == 1);
}

CASE (one_team_after_several)
{
  int teams = 0;
#pragma omp target teams num_teams(2) map(from : teams)
  teams = omp_get_num_teams ();
  CHECK (teams == 2);
#pragma omp target map(from : teams)
  teams = omp_get_num_teams ();
  CHECK (teams == 1);
}

/* Tasks.  */

/* For depend clauses to name.  */
int order;

CASE (deferred_enter_data_attaches)
{
  int array[4] = { 0 }, seen = 0;
  struct
  {
    int *data;
  } s = { array };
#pragma omp parallel num_threads(1)
  {
#pragma omp task depend(out : order)
    array[2] = 42;
#pragma omp target enter data map(to : s, s.data[ : 4])                        \
    nowait depend(inout : order)
#pragma omp target map(from : seen) nowait depend(inout : order)
    seen = s.data[2]++ * on_device ();
#pragma omp target exit data map(from : s, s.data[ : 4])                       \
    nowait depend(inout : order)
  }
  CHECK (seen == 42 && array[2] == 43 && s.data == array);
  CHECK (!omp_target_is_present (array, omp_get_default_device ()));
}

/* The results arrive although this thread never reaches a scheduling point.  */
CASE (nowait_copies_back_by_itself)
{
  static int result, updated;
#pragma omp target enter data map(alloc : updated)
#pragma omp target map(from : result) map(alloc : updated) nowait
  result = updated = 7 * on_device ();
  while (__atomic_load_n (&result, __ATOMIC_ACQUIRE) != 7)
    usleep (1000);
#pragma omp target update from(updated) nowait
  while (__atomic_load_n (&updated, __ATOMIC_ACQUIRE) != 7)
    usleep (1000);
#pragma omp taskwait
}

CASE (firstprivate_is_captured_at_once)
{
  static int sum;
  int values[2] = { 1, 2 };
#pragma omp parallel num_threads(1)
  {
#pragma omp task depend(out : order) shared(values)
    values[0] = 100;
#pragma omp target firstprivate(values) map(tofrom : sum)                      \
    nowait depend(inout : order)
    sum += values[0] * on_device ();
    values[1] = 20;
#pragma omp target firstprivate(values) map(tofrom : sum) depend(inout : order)
    sum += values[0] + values[1];
  }
  CHECK (sum == 22);
}

/* Many more than can be in flight, sharing one mapping.  */
CASE (many_regions_share_a_table)
{
  enum
  {
    count = 60
  };
  static int table[1 << 14] = { [9999] = 5 }, results[count];
  for (int k = 0; k < count; k++)
    {
#pragma omp target map(to : table) map(from : results[k : 1]) nowait
      results[k] = table[9999] * on_device () + k;
    }
#pragma omp taskwait
  for (int k = 0; k < count; k++)
    CHECK (results[k] == 5 + k);
  CHECK (!omp_target_is_present (table, omp_get_default_device ()));
}

static int slow;

static void *
increment_slowly (void *unused)
{
#pragma omp target map(tofrom : slow) nowait depend(inout : slow)
  linger (0.02), slow += on_device ();
  return unused;
}

CASE (each_wait_outside_parallel)
{
  int seen = 0;
  increment_slowly (NULL);
#pragma omp task depend(in : slow) shared(seen)
  seen = slow;
#pragma omp taskwait
  CHECK (seen == 1);
  increment_slowly (NULL);
#pragma omp taskwait depend(inout : omp_all_memory)
  CHECK (slow == 2);
#pragma omp taskgroup
  increment_slowly (NULL);
  CHECK (slow == 3);
#pragma omp for schedule(dynamic)
  for (int k = 0; k < 2; k++)
    increment_slowly (NULL);
  CHECK (slow == 5);
  increment_slowly (NULL);
#pragma omp barrier
  CHECK (slow == 6);
  increment_slowly (NULL);
#pragma omp target if (0) map(tofrom : slow) depend(inout : slow)
  slow *= 10;
  CHECK (slow == 70);

  pthread_t thread;
  CHECK (!pthread_create (&thread, NULL, increment_slowly, NULL));
  CHECK (!pthread_join (thread, NULL) && slow == 71);
}

/* Copies between GPUs.  */

CASE (copies_between_gpus)
{
  /* { dg-gpus 2 } */
  enum
  {
    rows = 4,
    columns = 64
  };
  const int host = omp_get_initial_device ();
  const size_t dims[] = { rows, columns }, row[] = { 1, columns };
  const size_t second[] = { 2, 0 }, third[] = { 3, 0 };
  const size_t size = sizeof (int[rows][columns]), row_size = size / rows;
  int *from = omp_target_alloc (size, 0), *to = omp_target_alloc (size, 1);
  spy_peers.from = (uintptr_t)from, spy_peers.to = (uintptr_t)to;
  spy_peers.size = size;

  omp_depend_t filled;
#pragma omp depobj(filled) depend(inout : from)
#pragma omp target is_device_ptr(from) device(0) nowait depend(out : from)
  for (int i = 0; i < rows * columns; i++)
    from[i] = i * on_device ();
  CHECK (!omp_target_memcpy_async (to, from, row_size, 0, 0, 1, 0, 1, &filled));
  CHECK (!omp_target_memcpy_rect_async (to, from, sizeof (int), 2, row, second,
                                        second, dims, dims, 1, 0, 1, &filled));
#pragma omp taskwait
  CHECK (!omp_target_memcpy (to, from, row_size, row_size, row_size, 1, 0));
  CHECK (!omp_target_memcpy_rect (to, from, sizeof (int), 2, row, third, third,
                                  dims, dims, 1, 0));

  int back[rows * columns];
  CHECK (!omp_target_memcpy (back, to, size, 0, 0, host, 1));
  for (int i = 0; i < rows * columns; i++)
    CHECK (back[i] == i);
  CHECK (!spied_hsa_amd_memory_async_copy || spy_peers.copied == size);
}

/* The process.  */

static int
status_of_child (void (*work) (void))
{
  int status;
  pid_t child = fork ();
  if (child == 0)
    work (), exit (0);
  CHECK (waitpid (child, &status, 0) == child && WIFEXITED (status));
  return WEXITSTATUS (status);
}

static void
nothing (void)
{
}

static void
offload (void)
{
  increment (0);
}

CASE (fork_while_busy)
{
  /* { dg-output "a forked child cannot use the devices of its parent" } */
  int result = 0;
#pragma omp target map(from : result) nowait
  linger (0.1), result = on_device ();
  CHECK (status_of_child (nothing) == 0);
  CHECK (status_of_child (offload) == 1);
#pragma omp taskwait
  CHECK (result == 1);
}

CASE (error_among_threads)
{
  /* { dg-shouldfail "a map that extends another" } */
  /* { dg-output "^\nlibgomp: Trying to map into device\[^\n\]*\n" } */
  /* { dg-output "  these \[^\n\]*\n  those \[^\n\]*\n$" } */
  static int shared[8];
#pragma omp target enter data map(to : shared[ : 4])
  CHECK (increment (0) == 1);
#pragma omp parallel num_threads(4)
  for (int k = 0; k < 50; k++)
    {
      int length = k < 10 ? 4 : 8;
#pragma omp target map(shared[ : length]) nowait
      shared[0] = 1;
      increment (k);
    }
}

#define ENTRY_POINTS(X)                                                        \
  X (GOMP_offload_register_ver);                                               \
  X (GOMP_offload_unregister_ver);                                             \
  X (GOMP_task);                                                               \
  X (GOMP_taskwait);                                                           \
  X (GOMP_taskwait_depend);                                                    \
  X (GOMP_taskwait_depend_nowait);                                             \
  X (GOMP_taskgroup_start);                                                    \
  X (GOMP_teams_reg);                                                          \
  X (GOMP_taskgroup_end);                                                      \
  X (GOMP_barrier);                                                            \
  X (GOMP_barrier_cancel);                                                     \
  X (GOMP_loop_end);                                                           \
  X (GOMP_loop_end_cancel);                                                    \
  X (GOMP_sections_end);                                                       \
  X (GOMP_sections_end_cancel);                                                \
  X (GOMP_target_ext);                                                         \
  X (GOMP_target_data_ext);                                                    \
  X (GOMP_target_end_data);                                                    \
  X (GOMP_target_update_ext);                                                  \
  X (GOMP_target_enter_exit_data);                                             \
  X (GOMP_PLUGIN_target_rev);                                                  \
  X (omp_get_num_devices);                                                     \
  X (omp_get_num_devices_);                                                    \
  X (omp_get_default_device);                                                  \
  X (omp_get_default_device_);                                                 \
  X (omp_get_initial_device);                                                  \
  X (omp_get_initial_device_);                                                 \
  X (omp_get_device_num);                                                      \
  X (omp_get_device_num_);                                                     \
  X (omp_pause_resource);                                                      \
  X (omp_pause_resource_);                                                     \
  X (omp_target_alloc);                                                        \
  X (omp_target_free);                                                         \
  X (omp_target_is_present);                                                   \
  X (omp_target_is_accessible);                                                \
  X (omp_get_mapped_ptr);                                                      \
  X (omp_target_associate_ptr);                                                \
  X (omp_target_disassociate_ptr);                                             \
  X (omp_target_memcpy);                                                       \
  X (omp_target_memcpy_async);                                                 \
  X (omp_target_memcpy_rect);                                                  \
  X (omp_target_memcpy_rect_async);

/* The linker has given each reference libgomp's version node.  */
CASE (every_entry_point_is_ours)
{
  Dl_info holder;
  void *address;
#define CHECK_OURS(NAME)                                                       \
  __asm__ ("movq " #NAME "@GOTPCREL(%%rip), %0" : "=r"(address));              \
  CHECK (dladdr (address, &holder)                                             \
         && strstr (holder.dli_fname, "libgomp-target"))
  ENTRY_POINTS (CHECK_OURS)
  CHECK (increment (0) == 1);
}

CASE (loaded_too_late)
{
  /* { dg-runtimes plugins } */
  /* { dg-output "libgomp-target has no effect" } */
  CHECK (dlopen ("libgomp-target.so.1", RTLD_NOW));
  CHECK (increment (0) == 1);
}
