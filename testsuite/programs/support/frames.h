/* A region that GCC makes write to its caller's frame, and a way to see whether
   it does that too late.  */

#ifndef GOMP_TEST_FRAMES_H
#define GOMP_TEST_FRAMES_H

#include "openmp.h"

static int grid[8][8], cell_value;

/* GCC maps the indices both ways.  */
static __attribute__ ((noipa)) void
fill_grid (void)
{
  int i, j;
#pragma omp target parallel for simd collapse(2) nowait map(to : cell_value)   \
    depend(in : cell_value)
  for (i = 0; i < 8; i++)
    for (j = 0; j < 8; j++)
      grid[i][j] = cell_value * on_device ();
}

static __attribute__ ((noipa, unused)) void
wait_in_another_frame (void)
{
  volatile int words[1 << 15];
  for (int i = (1 << 15) - 1; i >= 0; i--)
    words[i] = -7;
#pragma omp taskwait
  for (int i = 0; i < 1 << 15; i++)
    CHECK (words[i] == -7);
}

#endif
