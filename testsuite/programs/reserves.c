/* The heap is larger than stock's only while kernels need it, so that the
   program's data and other libraries have the room that they had.  */
/* { dg-exclusive "it watches the device's free memory" } */
/* { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "16384" } */
/* { dg-runtimes full } */

#include "support/cases.h"
#include "support/cuda-driver.h"
#include "support/openmp.h"
#include <openacc.h>
#include <stdint.h>

/* Stock's heap cannot hold this, and the reserve is larger.  */
static const size_t large = 200 * MIB;

static int
is_nvidia (void)
{
  return acc_get_num_devices (acc_device_nvidia) > 0;
}

static int (*get_agent_info) (uint64_t, int, void *);

static int
ask_if_gpu (uint64_t agent, void *available)
{
  enum
  {
    AGENT_INFO_DEVICE = 17,
    AGENT_INFO_MEMORY_AVAIL = 0xa015,
    GPU = 1
  };
  int type = 0;
  CHECK (get_agent_info (agent, AGENT_INFO_DEVICE, &type) == 0);
  CHECK (type != GPU
         || get_agent_info (agent, AGENT_INFO_MEMORY_AVAIL, available) == 0);
  return type == GPU;
}

/* What another library could allocate.  */
static size_t
room (void)
{
  if (is_nvidia ())
    return free_memory ();
  void *rocr = dlopen ("libhsa-runtime64.so.1", RTLD_NOW);
  int (*iterate) (typeof (ask_if_gpu) *, void *)
      = dlsym (rocr, "hsa_iterate_agents");
  get_agent_info = dlsym (rocr, "hsa_agent_get_info");
  size_t available = 0;
  iterate (ask_if_gpu, &available);
  CHECK (available > 0);
  return available;
}

static size_t
room_at_start (void)
{
  CHECK (increment (0) == 1);
  return room ();
}

static int
is_reserved_since (size_t before)
{
  return room () + large < before;
}

static int *
keep_block (size_t size)
{
  int *kept;
#pragma omp target map(from : kept)
  if ((kept = malloc (size)))
    kept[0] = kept[size / sizeof *kept - 1] = on_device ();
  return kept;
}

static void
check_and_free (int *kept)
{
  int value = 0;
  CHECK (kept);
#pragma omp target map(from : value) is_device_ptr(kept)
  value = *kept, free (kept);
  CHECK (value == 1);
}

static void
use_large_block (void)
{
  check_and_free (keep_block (large));
}

/* Calls MEANWHILE until the room is as it was BEFORE.  */
static void
await_release (size_t before, void (*meanwhile) (void))
{
  for (int round = 0; is_reserved_since (before); round++)
    {
      CHECK (round < 200);
      meanwhile ();
    }
}

static void
doze (void)
{
  usleep (100000);
}

static void
run_other_region (void)
{
#pragma omp target
  linger (0.1);
}

CASE (taken_only_for_kernels_that_allocate)
{
  const size_t before = room_at_start ();
  int *kept = keep_block (large);
  CHECK (is_reserved_since (before));
  check_and_free (kept);
}

CASE (goes_when_idle_and_comes_back)
{
  const size_t before = room_at_start ();
  for (int round = 0; round < 2; round++)
    {
      use_large_block ();
      await_release (before, round ? run_other_region : doze);
    }
  use_large_block ();
}

CASE (goes_before_free_memory_is_reported)
{
  const size_t before = room_at_start ();
  use_large_block ();
  acc_get_property (0, is_nvidia () ? acc_device_nvidia : acc_device_radeon,
                    acc_property_free_memory);
  CHECK (!is_reserved_since (before));
}

/* The heap gives way to the program's data, but not while it holds more than
   stock's could.  */
CASE (gives_way_to_data)
{
  const size_t nearly_all = room_at_start () - 64 * MIB;
  int *kept = keep_block (large);
  CHECK (!omp_target_alloc (nearly_all, 0));
  check_and_free (kept);
  void *data = omp_target_alloc (nearly_all, 0);
  CHECK (data);
  check_and_free (keep_block (7 * MIB));
  CHECK (!keep_block (large));

  omp_target_free (data, 0);
  use_large_block ();
}

/* The data would fit beside the reserve, but leaves a library little.  */
CASE (shrinks_with_free_memory)
{
  room_at_start ();
  use_large_block ();
  CHECK (omp_target_alloc (room () - 64 * MIB, 0));
  check_and_free (keep_block (MIB));
  CHECK (room () > large);
}

/* Stock's heap on NVIDIA holds all these.  */
CASE (goes_around_lasting_blocks)
{
  enum
  {
    MANY = 3000,
    FEW = 5
  };
  static int *small[MANY], *big[FEW];
  const size_t before = room_at_start ();
#pragma omp target teams distribute parallel for map(from : small)
  for (int i = 0; i < MANY; i++)
    *(small[i] = malloc (1 + i % 1500 + sizeof (int))) = i * on_device ();
  for (int i = 0; i < FEW; i++)
    big[i] = keep_block (MIB);
  await_release (before, doze);

  use_large_block ();
  int intact = 0;
#pragma omp target teams distribute parallel for map(to : small)               \
    reduction(+ : intact)
  for (int i = 0; i < MANY; i++)
    intact += *small[i] == i, free (small[i]);
  CHECK (intact == MANY);
  for (int i = 0; i < FEW; i++)
    check_and_free (big[i]);
}

/* The second does not start at a multiple of its size.  */
CASE (goes_around_blocks_of_unequal_sizes)
{
  const size_t before = room_at_start ();
  for (int i = 0; i < 20; i++)
    CHECK (keep_block (64));
  int *first = keep_block (MIB), *second = keep_block (6000 << 10);
  await_release (before, doze);
  check_and_free (first);
  check_and_free (second);
}

/* The kernel waits for the thread whose request cannot be met.  */
CASE (hopeless_request_waits_for_no_kernel)
{
  const int host = omp_get_initial_device ();
  int *flag = omp_target_alloc (sizeof *flag, 0);
  omp_target_memcpy (flag, &(int){ 0 }, sizeof *flag, 0, 0, 0, host);
  const size_t before = room_at_start ();
#pragma omp target nowait is_device_ptr(flag)
  {
    void *volatile block = malloc (8);
    while (!__atomic_load_n (flag, __ATOMIC_ACQUIRE))
      continue;
    free (block);
  }
  while (!is_reserved_since (before))
    doze ();
  CHECK (!omp_target_alloc ((size_t)1 << 40, 0));
  omp_target_memcpy (flag, &(int){ 1 }, sizeof *flag, 0, 0, 0, host);
#pragma omp taskwait
}

/* The blocks fill the reserve, and are freed in no order.  */
CASE (goes_after_it_was_full)
{
  enum
  {
    MOST = 256
  };
  static int *blocks[MOST];
  const size_t before = room_at_start ();
  int count = 0;
  while ((blocks[count] = keep_block (before / 1024)))
    CHECK (++count < MOST);
  CHECK (count >= 30);
  for (int step = 0; step < 3; step++)
    for (int i = step; i < count; i += 3)
      check_and_free (blocks[i]);
  await_release (before, doze);
  use_large_block ();
}

/* A thread that launches meanwhile neither keeps the data out nor finds its
   blocks gone.  */
CASE (gives_way_beside_launches)
{
  const size_t nearly_all = room_at_start () - 192 * MIB;
  int is_done = 0;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num () == 0)
    {
      for (int round = 0; round < 10; round++)
        {
          void *data = omp_target_alloc (nearly_all, 0);
          CHECK (data);
          omp_target_free (data, 0);
          usleep (20000);
        }
      __atomic_store_n (&is_done, 1, __ATOMIC_RELAXED);
    }
  else
    while (!__atomic_load_n (&is_done, __ATOMIC_RELAXED))
      {
        int right = 0;
#pragma omp target map(right)
        {
          volatile int *block = malloc (large);
          if (!block)
            block = malloc (MIB);
          *block = on_device ();
          linger (0.005);
          right = *block;
          free ((void *)block);
        }
        CHECK (right);
      }
}
