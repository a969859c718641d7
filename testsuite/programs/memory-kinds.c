/* What GCC 16 added for memory: memset, managed and pinned allocators, the
   question whether a device can reach an address, and iterators in maps.  */
/* { dg-require-effective-target gcc_16 } */

#include "support/cases.h"
#include "support/cuda-driver.h"
#include "support/openmp.h"

/* Counts, on the device, the bytes at BLOCK that are VALUE.  */
static size_t
count (unsigned char *block, size_t size, int value)
{
  size_t found = 0;
#pragma omp target teams distribute parallel for is_device_ptr(block)          \
    reduction(+ : found)
  for (size_t i = 0; i < size; i++)
    found += on_device () && block[i] == value;
  return found;
}

CASE (fill)
{
  enum
  {
    SIZE = 300000
  };
  unsigned char *block = omp_target_alloc (SIZE, omp_default_device);
  CHECK (omp_target_memset (block, 1, SIZE, 0) == block);
  CHECK (omp_target_memset (block + 1, 0x102, SIZE - 6, omp_default_device)
         == block + 1);
  omp_target_memset (block, 3, 0, 0);
  CHECK (count (block + 1, SIZE - 6, 2) == SIZE - 6
         && count (block, SIZE, 1) == 6);
  omp_target_free (block, omp_default_device);

  char host[2] = "a";
  omp_target_memset (host, 'b', 1, omp_initial_device);
  CHECK (strcmp (host, "b") == 0);
  omp_target_memset (host, 'c', 1, omp_get_num_devices () + 1);
  CHECK (strcmp (host, "c") == 0);
}

CASE (fill_too_much)
{
  /* { dg-shouldfail "" } */
  /* { dg-output "invalid size.*omp_target_memset failed" } */
  CHECK (increment (0) == 1);
  omp_target_memset (omp_target_alloc (100, 0), 0, 101, 0);
}

static void
fill_between_regions (void)
{
  unsigned char *block = omp_target_alloc (64, 0);
  int sum = 0;
  omp_depend_t order;
#pragma omp depobj(order) depend(inout : sum)
#pragma omp target is_device_ptr(block) depend(depobj : order) nowait
  {
    linger (0.02);
    block[0] = block[1] = on_device ();
  }
  omp_target_memset_async (block + 1, 5, 63, 0, 1, &order);
#pragma omp target is_device_ptr(block) map(from : sum) depend(depobj : order) \
    nowait
  sum = block[0] + block[1] + block[63];
#pragma omp taskwait
  CHECK (sum == 11);
  omp_target_free (block, 0);
}

CASE (fill_as_a_task)
{
#pragma omp parallel num_threads(2)
#pragma omp single
  fill_between_regions ();
  fill_between_regions ();
}

/* The allocators start the device themselves, here before any construct.  */

#pragma omp declare target
static int declared = 7;
#pragma omp end declare target

static void
use_on_both_sides (omp_allocator_handle_t allocator)
{
  int *shared = omp_alloc (4096 * sizeof *shared, allocator);
  CHECK (shared);
  shared[4095] = 5;
  CHECK (omp_target_is_accessible (shared, 4096 * sizeof *shared, 0));
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp target teams num_teams(1) is_device_ptr(shared) nowait
  shared[0] = shared[4095] + declared + omp_get_num_teams ();
  CHECK (shared[0] == 13 && increment (0) == 1);
  omp_free (shared, allocator);
}

CASE (managed) { use_on_both_sides (ompx_gnu_managed_mem_alloc); }

CASE (managed_with_xnack)
{
  /* { dg-require-effective-target offload_target_amdgcn } */
  /* { dg-set-target-env-var HSA_XNACK "1" } */
  use_on_both_sides (ompx_gnu_managed_mem_alloc);
}

/* Managed memory serves wherever a device's does, and as its own counterpart.
 */
static void
copy_managed (void)
{
  unsigned char *block = omp_alloc (4096, ompx_gnu_managed_mem_alloc);
  unsigned char host[4096] = { 2, 2 };
  omp_target_memset (block, 1, 4096, 0);
  CHECK (omp_target_memcpy (block, host, 2, 8, 0, 0, omp_initial_device) == 0);
  CHECK (count (block, 4096, 1) == 4094 && count (block + 8, 2, 2) == 2);
  CHECK (omp_target_memcpy (host, block, 4096, 0, 0, omp_initial_device, 0)
         == 0);
  CHECK (host[0] == 1 && host[9] == 2);

  CHECK (omp_target_associate_ptr (block, block, 4096, 0, 0) == 0);
#pragma omp target map(always, tofrom : block[ : 4096])
  block[9] += on_device ();
  CHECK (block[9] == 3);
  CHECK (omp_target_disassociate_ptr (block, 0) == 0);
  omp_free (block, ompx_gnu_managed_mem_alloc);
}

CASE (managed_copies) { copy_managed (); }

CASE (managed_copies_with_xnack)
{
  /* { dg-require-effective-target offload_target_amdgcn } */
  /* { dg-set-target-env-var HSA_XNACK "1" } */
  copy_managed ();
}

static int *kept;

static void
free_kept (void)
{
  omp_free (kept, ompx_gnu_managed_mem_alloc);
  puts ("freed");
}

/* The handler is older than the first allocation.  */
CASE (managed_until_exit)
{
  /* { dg-set-target-env-var OMP_TARGET_OFFLOAD "mandatory" } */
  /* { dg-output "freed" } */
  CHECK (increment (0) == 1 && atexit (free_kept) == 0);
  int *block = kept = omp_alloc (sizeof *kept, ompx_gnu_managed_mem_alloc);
#pragma omp target is_device_ptr(block)
  *block = on_device ();
  CHECK (*kept == 1);
}

CASE (managed_runs_out)
{
  CHECK (increment (0) == 1);
  const omp_alloctrait_t no_fallback = { omp_atk_fallback, omp_atv_null_fb };
  CHECK (!omp_alloc (
      (size_t)1 << 60,
      omp_init_allocator (ompx_gnu_managed_mem_space, 1, &no_fallback)));
  CHECK (increment (0) == 1);
}

CASE (pinned)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  use_on_both_sides (ompx_gnu_pinned_mem_alloc);
}

CASE (accessible)
{
  CHECK (increment (0) == 1);
  char *block = omp_target_alloc (1000, 0), host[8];
  CHECK (omp_target_is_accessible (block + 1, 999, 0));
  CHECK (!omp_target_is_accessible (block + 1, 1000, 0));
  CHECK (!omp_target_is_accessible (host, sizeof host, 0));
  CHECK (omp_target_is_accessible (host, sizeof host, omp_initial_device));
  CHECK (!omp_target_is_accessible (NULL, 1, 0));
  omp_target_free (block, 0);
  CHECK (!omp_target_is_accessible (block, 1, 0));
}

enum
{
  ROWS = 5
};

static int *rows[ROWS];

static int
sum_rows (void)
{
  int sum = 0, before = 100;
#pragma omp target map(iterator(i = 0 : ROWS), tofrom : rows[i][ : 2])         \
    map(tofrom : sum) map(to : before)
  {
    sum = before * on_device ();
    for (int i = 0; i < ROWS; i++)
      sum += rows[i][1]++;
  }
  return sum;
}

CASE (iterators)
{
  int cells[ROWS][4] = { 0 };
  for (int i = 0; i < ROWS; i++)
    rows[i] = cells[i], cells[i][1] = i;
#pragma omp target enter data map(to : rows)
  CHECK (sum_rows () == 110 && cells[4][1] == 5);

#pragma omp target enter data map(iterator(i = 0 : ROWS), to : rows[i][ : 2])  \
    nowait
#pragma omp taskwait
  CHECK (sum_rows () == 115 && cells[4][1] == 5);
#pragma omp target update from(iterator(i = 3 : ROWS) : rows[i][ : 2])
  CHECK (cells[2][1] == 3 && cells[4][1] == 6);
#pragma omp target exit data map(iterator(i = 0 : ROWS), from : rows[i][ : 2])
  CHECK (cells[2][1] == 4 && !omp_target_is_present (cells[2], 0));
}
