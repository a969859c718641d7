/* Scalars on their way to an OpenACC kernel, and to the lanes of its gangs.  */

#define _GNU_SOURCE
#include "../support/cases.h"
#include "../support/openacc.h"

#define LOOP(...) PRAGMA (acc parallel loop __VA_ARGS__)
#define ENTER(what) PRAGMA (acc enter data copyin (what))
#define LEAVE(what) PRAGMA (acc exit data delete (what))
#define FETCH(what) PRAGMA (acc update self (what))
#define PRESENT(what) present (what)
#define COPY(...) copy (__VA_ARGS__)
#define ON_DEVICE acc_on_device (acc_device_not_host)
#include "../support/scalars.inc"

CASE (kinds)
{
  uploads_of_rounds ();
  pass_mapped_or_not ();
  pass_written_or_pointed_to ();
  pass_many ();
}

CASE (need_no_upload)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  /* { dg-runtimes full } */
  CHECK (uploads_of_rounds () == 0);
}

CASE (without_the_pass)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  /* { dg-runtimes full } */
  /* { dg-set-target-env-var GOMP_NVPTX_SKIP arguments } */
  CHECK (uploads_of_rounds () >= ROUNDS);
}

/* The second kernel must get the value that the queue has yet to download.  */
CASE (after_a_download)
{
  /* { dg-runtimes full } */
  int v[N] = { 0 }, *cells = v;
  double *out = (start (), results);
#pragma acc data copyin(v)
  {
    add_one_slowly (cells, 1);
#pragma acc update self(v[ : 1]) async(1)
  }
#pragma acc parallel loop present(out[ : COUNT]) copyin(v[ : 1]) async(1)
  for (int i = 0; i < COUNT; i++)
    out[i] = v[0] + i * ON_DEVICE;
#pragma acc wait
  expect (1);
}

/* Each pointer needs a copy of the small local to lead to.  */
CASE (reached_through_pointers)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  /* { dg-runtimes full } */
  double *out = (start (), results);
  int one = 7, *unnamed = &one, two[2] = { -3, -4 }, *end = two + 2;
#pragma acc parallel loop present(out[ : COUNT]) copyin(one)
  for (int i = 0; i < COUNT; i++)
    out[i] = one + *unnamed + i * ON_DEVICE;
  expect (14);
#pragma acc parallel loop present(out[ : COUNT]) copyin(two, end[ : 0])
  for (int i = 0; i < COUNT; i++)
    out[i] = two[0] + end[-1] + i * ON_DEVICE;
  expect (-7);
}

/* On NVIDIA up to eight such gangs share a block, if their number allows.  Each
   must run once, and keep its own variables.  */
CASE (gangs_of_one_warp)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  for (int gangs = 4480; gangs <= 4484; gangs++)
    {
      int *sums = calloc (gangs, sizeof *sums), runs = 0, step = gangs % 7;
#pragma acc parallel num_gangs(gangs) num_workers(1) vector_length(32)         \
    copy(sums[ : gangs], runs)
      {
#pragma acc atomic
        runs += ON_DEVICE;
#pragma acc loop gang
        for (int gang = 0; gang < gangs; gang++)
          {
            int sum = 0, own = gang * step;
#pragma acc loop vector reduction(+ : sum)
            for (int i = 0; i < 40; i++)
              sum += own + i;
            sums[gang] += sum;
          }
      }
      CHECK (runs == gangs);
      for (int gang = 0; gang < gangs; gang++)
        CHECK (sums[gang] == 40 * gang * step + 780);
      free (sums);
    }
}

/* Between the loops only the first lane's copy of the array changes.  */
static __attribute__ ((noipa)) void
read_own_array (int place, int beyond, int *other)
{
  double *out = results;
  int own[4] = { 1, 2, 3, 4 };
#pragma acc parallel num_gangs(1) num_workers(1) vector_length(32)             \
    present(out[ : COUNT]) copy(other[ : 1]) firstprivate(own)
  {
    int *cell = place ? own + place : other;
#pragma acc loop vector
    for (int i = 0; i < COUNT; i++)
      out[i] = *cell;
    *cell = 50;
    if (beyond >= 0)
      {
        const int value = cell[beyond];
#pragma acc loop vector
        for (int i = 0; i < COUNT; i++)
          out[i] = value + i * ON_DEVICE;
      }
  }
}

CASE (pointer_into_a_frame)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  int other = 0;
  start ();
  read_own_array (1, 0, &other);
  expect (50);
}

/* GCC merges these under a lock, which each lane of a long vector takes.  */
CASE (complex_reduction)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  _Complex double narrow = 0, wide = 0;
#pragma acc parallel loop reduction(+ : narrow)
  for (int i = 0; i < 1000; i++)
    narrow += ON_DEVICE + 2.0i * i;
#pragma acc parallel loop vector_length(64) reduction(+ : wide)
  for (int i = 0; i < 1000; i++)
    wide += ON_DEVICE + 2.0i * i;
  CHECK (narrow == 1000 + 999000.0i && wide == narrow);
}

#pragma acc routine seq
static int
through_heap (int value)
{
  volatile int *block = __builtin_malloc (sizeof *block);
  *block = value;
  value = *block;
  __builtin_free ((void *)block);
  return value;
}

/* The first lane never waits for the heap, and must not run ahead.  */
CASE (vector_loop_ends_together)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  enum
  {
    GANGS = 64,
    LANES = 32
  };
  int rows[GANGS][LANES] = {}, last[GANGS];
#pragma acc parallel loop gang copy(rows) copyout(last)
  for (int gang = 0; gang < GANGS; gang++)
    {
#pragma acc loop vector
      for (int i = 0; i < LANES; i++)
        rows[gang][i] = i ? through_heap (gang + i) : 0;
      last[gang] = rows[gang][LANES - 1] * ON_DEVICE;
    }
  for (int gang = 0; gang < GANGS; gang++)
    CHECK (last[gang] == gang + LANES - 1);
}

#pragma acc routine seq
static __attribute__ ((noipa)) int
triangle (const int *side)
{
  if (*side < 1)
    return 0;
  const int shorter = *side - 1;
  return *side + triangle (&shorter);
}

/* Some lanes return to the kernel while others still go deeper.  */
CASE (lanes_recurse_to_different_depths)
{
  int sums[10];
#pragma acc parallel loop copyout(sums)
  for (int i = 0; i < 10; i++)
    {
      const int side = i + 1;
      sums[i] = triangle (&side) * ON_DEVICE;
    }
  for (int i = 0; i < 10; i++)
    CHECK (sums[i] == (i + 1) * (i + 2) / 2);
}
