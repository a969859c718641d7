/* Cached blocks and the heap go back while another library's kernel waits.  */
/* { dg-require-effective-target offload_target_nvptx } */
/* { dg-exclusive "it watches the device's free memory" } */
/* { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "32768" } */
/* { dg-runtimes full } */

#include "support/cases.h"
#include "support/library-kernels.h"
#include <openacc.h>

/* The cache keeps a block of the first size, and none of the second.  */
static const size_t large = 200 * MIB, huge = (size_t)3 << 30;

static int
is_held_since (size_t before)
{
  return free_memory () + large / 2 < before;
}

static void
await_release (size_t before)
{
  for (int round = 0; is_held_since (before); round++)
    {
      CHECK (round < 200);
      usleep (100000);
    }
}

static void
await_release_while_receiving (size_t before)
{
  start_receiving ();
  await_release (before);
  finish_receiving ();
}

static void
check_held_until_received (size_t before)
{
  sleep (2);
  CHECK (is_held_since (before));
  finish_receiving ();
  await_release (before);
}

static char *
enter (size_t size)
{
  char *data = malloc (size);
  CHECK (data);
#pragma omp target enter data map(alloc : data[ : size])
  return data;
}

CASE (cached_block)
{
  const size_t before = start_library ();
  omp_target_free (omp_target_alloc (large, 0), 0);
  CHECK (is_held_since (before));
  await_release_while_receiving (before);
}

CASE (block_that_is_still_in_use_stays)
{
  const size_t before = start_library ();
  void *block = omp_target_alloc (large, 0);
  start_receiving ();
  omp_target_free (block, 0);
  check_held_until_received (before);
}

/* The free comes after the library's launch.  */
CASE (deferred_free)
{
  const size_t before = start_library ();
  for (int round = 0; round < 3; round++)
    {
      const size_t size = round == 2 ? huge : large;
      char *data = enter (size);
#pragma omp target nowait depend(out : data[0])
      linger (0.2);
#pragma omp target exit data nowait depend(in : data[0])                       \
    map(delete : data[ : size])
      /* The first round loads the code.  */
      if (round > 0)
        await_release_while_receiving (before);
#pragma omp taskwait
    }
}

/* The library's kernel comes before the program gives the data up.  */
CASE (block_that_a_region_frees_last_stays)
{
  static char data[64 * MIB], more[64 * MIB];
  const size_t before = start_library ();
  for (int round = 0; round < 2; round++)
    {
#pragma omp target enter data map(alloc : data, more)
#pragma omp target nowait map(alloc : data, more)
      linger (0.2), data[0] = more[0] = 1;
      if (round > 0)
        start_receiving ();
#pragma omp target exit data map(release : data, more)
#pragma omp taskwait
    }
  check_held_until_received (before);
}

/* The library waits for a region behind the free.  */
CASE (deferred_free_waits_for_no_later_work)
{
  const size_t before = start_library ();
  int *word = NULL;
  for (int round = 0; round < 2; round++, word = flag)
    {
      char *data = enter (huge), *more = enter (large);
#pragma omp target nowait depend(out : data[0])
      linger (0.2);
#pragma omp target exit data nowait depend(inout : data[0])                    \
    map(delete : data[ : huge])
      if (word)
        start_receiving ();
#pragma omp target exit data nowait depend(inout : data[0])                    \
    map(delete : more[ : large])
#pragma omp target nowait depend(in : data[0]) is_device_ptr(word)
      if (word)
        __atomic_store_n (word, on_device (), __ATOMIC_RELAXED);
#pragma omp taskwait
    }
  CUDA (cuStreamSynchronize, receiver.stream);
  await_release (before);
}

CASE (async_free)
{
  const size_t before = start_library ();
  char *data = malloc (large);
  CHECK (data && acc_create (data, large));
  acc_delete_async (data, large, 1);
  acc_wait (1);
  await_release_while_receiving (before);
}

CASE (async_free_that_is_polled)
{
  const size_t before = start_library ();
  char *data = malloc (huge);
  CHECK (data && acc_create (data, huge));
  acc_delete_async (data, huge, 1);
  while (!acc_async_test (1))
    usleep (1000);
  await_release_while_receiving (before);
}

CASE (report_of_free_memory)
{
  const size_t before = start_library ();
  omp_target_free (omp_target_alloc (large, 0), 0);
  start_receiving ();
  omp_target_free (omp_target_alloc (100, 0), 0);
  acc_get_property (0, acc_device_nvidia, acc_property_free_memory);
  CHECK (!is_held_since (before));
  finish_receiving ();
}

CASE (heap)
{
  const size_t before = start_library ();
  int has_block = 0;
#pragma omp target map(has_block)
  {
    void *volatile block = malloc (large);
    has_block = block && on_device ();
    free (block);
  }
  CHECK (has_block && is_held_since (before));
  await_release_while_receiving (before);
}
