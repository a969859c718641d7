/* A constructor waits for threads that defer work, while dlopen holds the
   loader's lock.  */
/* { dg-additional-options -rdynamic } */
/* { dg-library callsback ../support/calls-back.c } */

#include "../support/openmp.h"
#include <dlfcn.h>
#include <pthread.h>

static int count;

static void *
increment_twice (void *unused)
{
  for (int k = 0; k < 2; k++)
#pragma omp target nowait map(count) depend(inout : count)
    count += on_device ();
#pragma omp taskwait
  return unused;
}

void
while_loading (void)
{
  pthread_t thread;
  CHECK (pthread_create (&thread, NULL, increment_twice, NULL) == 0);
  CHECK (pthread_join (thread, NULL) == 0);
#pragma omp parallel num_threads(2)
#pragma omp masked filter(1)
  increment_twice (NULL);
  increment_twice (NULL);
}

int
main (void)
{
  CHECK (increment (0) == 1);
  CHECK (dlopen ("libcallsback.so", RTLD_NOW));
  CHECK (count == 6);
}
