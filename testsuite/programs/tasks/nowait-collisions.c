/* Deferred constructs whose mappings are in each other's way.  Under stock,
   each has ended before the next one starts.  */
/* { dg-runtimes full } */
/* { dg-set-target-env-var GOMP_EMULATOR_DELAY_US 1000 } */

#include "../support/cases.h"
#include "../support/openmp.h"

CASE (overlapping_sections)
{
  static int a[16], sums[16], turn, last;
  for (int i = 0; i < 16; i++)
    a[i] = i;
  for (int low = 1; low < 13; low += 3)
#pragma omp target nowait map(to : a[low - 1 : 5]) map(from : sums[low : 3])
    for (int i = low; i < low + 3; i++)
      sums[i] = (a[i - 1] + a[i + 1]) * on_device ();

  /* This one starts on another thread, when the one before it has ended.  */
#pragma omp target nowait depend(out : turn) map(turn)
  turn++;
#pragma omp target nowait depend(in : turn) map(to : a[12 : 4]) map(turn)
  turn += a[15];
#pragma omp target nowait map(to : a[10 : 3]) map(from : sums[0 : 1])
  sums[0] = a[10];
#pragma omp target map(from : last) defaultmap(to : aggregate)
  last = a[0] + a[15];
#pragma omp target nowait map(to : a[ : 2])
  (void)a[1];
#pragma omp target update to(a)
#pragma omp taskwait
  for (int i = 1; i < 13; i++)
    CHECK (sums[i] == 2 * i);
  CHECK (turn == 16 && sums[0] == 10 && last == 15);
}

enum
{
  CHUNKS = 200,
  WIDTH = 4,
  CELLS = CHUNKS * WIDTH + 2
};

static int in[CELLS], out[CELLS];

static void
check_stencil (void (*apply) (void))
{
  for (int i = 0; i < CELLS; i++)
    in[i] = i, out[i] = 0;
  apply ();
#pragma omp taskwait
  for (int i = 1; i < CELLS - 1; i++)
    CHECK (out[i] == 2 * i);
}

/* The even chunks are too many to start at once.  The odd ones read a local
   variable, so they do start, and the others then find them in the way.  */
static void
even_chunks_then_odd (void)
{
  int weights[2] = { 1, 1 };
  for (int low = 1; low < CELLS - 1; low += 2 * WIDTH)
#pragma omp target nowait map(to : in[low - 1 : WIDTH + 2])                    \
    map(from : out[low : WIDTH])
    for (int i = low; i < low + WIDTH; i++)
      out[i] = (in[i - 1] + in[i + 1]) * on_device ();
  for (int low = CELLS - 1 - WIDTH; low > 0; low -= 2 * WIDTH)
#pragma omp target nowait map(to : in[low - 1 : WIDTH + 2], weights)           \
    map(from : out[low : WIDTH])
    for (int i = low; i < low + WIDTH; i++)
      out[i] = weights[0] * in[i - 1] + weights[1] * in[i + 1];
}

CASE (long_backlog) { check_stencil (even_chunks_then_odd); }

static void
pipeline (void)
{
  for (int low = 1; low < CELLS - 1; low += CHUNKS / 8 * WIDTH)
    {
      const int n = CHUNKS / 8 * WIDTH;
#pragma omp target enter data nowait depend(out : out[low])                    \
    map(to : in[low - 1 : n + 2]) map(alloc : out[low : n])
#pragma omp target nowait depend(inout : out[low])
      for (int i = low; i < low + n; i++)
        out[i] = (in[i - 1] + in[i + 1]) * on_device ();
#pragma omp target exit data nowait depend(inout : out[low])                   \
    map(release : in[low - 1 : n + 2]) map(from : out[low : n])
    }
}

CASE (pipeline_with_halos)
{
  check_stencil (pipeline);
#pragma omp parallel num_threads(2)
#pragma omp single
  check_stencil (pipeline);
}

__attribute__ ((noipa)) static void
fill (int *cell, int value)
{
#pragma omp target nowait map(to : value) map(from : cell[ : 1])
  *cell = value * on_device ();
}

/* Each call has its argument at the same address.  */
CASE (locals_of_an_earlier_call)
{
  for (int i = 0; i < 4; i++)
    fill (&out[i], i + 1);
#pragma omp taskwait
  for (int i = 0; i < 4; i++)
    CHECK (out[i] == i + 1);
}

CASE (members_of_one_structure)
{
  static struct
  {
    int input[4], u[4], v[4];
  } s;
#pragma omp target nowait map(to : s.input) map(from : s.u)
  s.u[0] = s.input[0] + on_device ();
#pragma omp target nowait map(to : s.input) map(from : s.v)
  s.v[0] = s.input[0] + 2;
#pragma omp target nowait map(to : s.input) map(from : out[ : 1])
  out[0] = s.input[0] + 3;
#pragma omp taskwait
  CHECK (s.u[0] == 1 && s.v[0] == 2 && out[0] == 3);
}
