/* The program's own malloc on the device.  */

#include "support/capture.h"
#include "support/cases.h"
#include "support/openmp.h"
#include <stdint.h>

enum
{
  BLOCKS = 48
};

/* From a word to a few KiB, so some are as large as a team's own records.  */
#define WORDS(block) (1 + (block) * (block) / 3)

CASE (blocks_outlive_kernels)
{
  uintptr_t blocks[BLOCKS];
  for (int round = 0; round < 3; round++)
    {
#pragma omp target teams distribute num_teams(8) map(from : blocks)
      for (int b = 0; b < BLOCKS; b++)
        {
          int *words = malloc (WORDS (b) * sizeof *words);
          for (int i = 0; words && i < WORDS (b); i++)
            words[i] = 1000 * b + i + round;
          blocks[b] = (uintptr_t)words;
        }
      for (int b = 0; b < BLOCKS; b++)
        CHECK (blocks[b]);

      /* A kernel in between reuses whatever the teams above gave back.  */
      int sum = 0;
#pragma omp target teams distribute parallel for num_teams(8) reduction(+ : sum)
      for (int i = 0; i < 64; i++)
        sum += on_device ();
      CHECK (sum == 64);

      /* The reverse order gives each block to another team.  */
      int intact[BLOCKS];
#pragma omp target teams distribute num_teams(8) map(to : blocks)              \
    map(from : intact)
      for (int k = 0; k < BLOCKS; k++)
        {
          int b = BLOCKS - 1 - k, *words = (int *)blocks[b];
          intact[b] = on_device ();
          for (int i = 0; i < WORDS (b); i++)
            intact[b] &= words[i] == 1000 * b + i + round;
          free (words);
        }
      for (int b = 0; b < BLOCKS; b++)
        CHECK (intact[b]);
    }
}

/* Each iteration holds two blocks, of sizes up to LARGEST.  */
static void
hold_blocks (int iterations, int largest)
{
  int intact = 0;
#pragma omp target teams distribute parallel for reduction(+ : intact)
  for (int i = 0; i < iterations; i++)
    {
      const int last = (largest - 1) / (1 + i % 7 * (i % 5)) / sizeof (int);
      volatile int *first = malloc ((last + 1) * sizeof (int));
      first[0] = first[last] = i;
      volatile int *second = malloc ((last + 1) * sizeof (int));
      second[0] = second[last] = -i;
      intact += first[0] == i && first[last] == i && second[0] == -i
                && second[last] == -i && on_device ();
      free ((void *)first);
      free ((void *)second);
    }
  CHECK (intact == iterations);
}

/* All the lanes of the GPU together would need more than there is.  */
CASE (from_every_lane)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  /* { dg-set-target-env-var GOMP_OFFLOAD_HEAP_SIZE 40M } */
  hold_blocks (3000, 100);
  hold_blocks (3000, 60000);

  /* All of it has come back.  */
  int got = 0;
#pragma omp target map(got)
  {
    char *volatile whole = malloc (40 << 20);
    got = whole && on_device ();
    free (whole);
  }
  CHECK (got);
}

/* A few blocks leave the rest of the heap in one piece.  */
CASE (large_after_small)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  /* { dg-set-target-env-var GOMP_OFFLOAD_HEAP_SIZE 8M } */
  int got = 0;
#pragma omp target map(got)
  for (int i = 0; i < 5; i++)
    {
      char *volatile block = malloc (i < 4 ? 40000 : 4 << 20);
      got += block && on_device ();
    }
  CHECK (got == 5);
}

static int *
keep_block (size_t size)
{
  int *kept;
#pragma omp target map(from : kept)
  *(kept = malloc (size)) = on_device ();
  return kept;
}

static void
check_and_free (int *kept)
{
  int value = 0;
#pragma omp target map(from : value) is_device_ptr(kept)
  value = *kept, free (kept);
  CHECK (value == 1);
}

/* The emulator's heap has 128 MiB.  */
CASE (large_blocks_fill_the_heap)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  int *first = keep_block (55 << 20), *second = keep_block (55 << 20);
  check_and_free (first);
  check_and_free (second);
}

static void
exhaust (void)
{
  hold_blocks (1, 5 << 20);
}

CASE (exhausted)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  /* { dg-set-target-env-var GOMP_OFFLOAD_HEAP_SIZE 8M } */
  const struct outcome run = capture (exhaust);
  CHECK (run.status == 1);
  CHECK (matches (run.output, "in kernel hold_blocks") > 0);
  CHECK (matches (run.output, "teams x 256 threads") == 1);
  CHECK (matches (run.output, "set GOMP_OFFLOAD_HEAP_SIZE") == 1);
}

static void
update_between_calls (void)
{
  int sums[BLOCKS] = { 0 };
#pragma omp target teams distribute parallel for map(sums)
  for (int i = 0; i < BLOCKS; i++)
    {
      int *volatile own = malloc (sizeof *own);
      sums[i] += on_device ();
      free (own);
      sums[i] += printf ("%s", "") >= 0;
    }
  for (int i = 0; i < BLOCKS; i++)
    CHECK (sums[i] == 2);
}

/* All lanes of a thread make each update, which is right only in step.  */
CASE (warps_stay_in_step)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  setenv ("GOMP_NVPTX_MAPPING", "warp", 1);
  CHECK (capture (update_between_calls).status == 0);
  setenv ("GOMP_NVPTX_MAPPING", "general", 1);
  CHECK (capture (update_between_calls).status == 0);
}
