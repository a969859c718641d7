/* Helpers for the OpenMP programs.  */

#ifndef GOMP_TEST_OPENMP_H
#define GOMP_TEST_OPENMP_H

#include "check.h"
#include <omp.h>

#pragma omp declare target

/* 1 on a device and 0 on the host.  A result that depends on it shows where it
   was computed.  */
static inline int
on_device (void)
{
  return !omp_is_initial_device ();
}

/* Keeps a kernel running for a while, to give others the chance to overlap.  */
static inline void
linger (double seconds)
{
  for (double end = omp_get_wtime () + seconds; omp_get_wtime () < end;)
    ;
}

#pragma omp end declare target

/* Returns X + 1, computed on the device.  */
static inline int
increment (int x)
{
#pragma omp target map(tofrom : x)
  x += on_device ();
  return x;
}

#endif
