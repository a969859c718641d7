/* Helpers for the OpenACC programs.  */

#ifndef GOMP_TEST_OPENACC_H
#define GOMP_TEST_OPENACC_H

#include "check.h"
#include <openacc.h>

enum
{
  N = 256
};

/* Adds 1, on the device, to the N present elements of V, on QUEUE.  */
static inline void
add_one (int *v, int queue)
{
#pragma acc parallel loop present(v[ : N]) num_gangs(2) async(queue)
  for (int i = 0; i < N; i++)
    v[i] += acc_on_device (acc_device_not_host);
}

/* The same, after some tens of milliseconds: long enough for the host to queue
   more work behind it.  An emulated GPU needs far fewer steps for that.  */
static inline void
add_one_slowly (int *v, int queue)
{
#pragma acc parallel present(v[ : N]) num_gangs(1) async(queue)
  {
    int rounds = acc_on_device (acc_device_nvidia) ? 5000000 : 50000;
    double one = v[0];
    for (int i = 0; i < rounds; i++)
      one = one * 0.5 + 0.5;
    for (int i = 0; i < N; i++)
      v[i] += (int)(one + 0.5) * acc_on_device (acc_device_not_host);
  }
}

static inline void
check_all (const int *v, int value)
{
  for (int i = 0; i < N; i++)
    CHECK (v[i] == value);
}

#endif
