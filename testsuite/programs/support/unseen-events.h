/* On NVIDIA a team defers nothing in a program that names omp_fulfill_event.
   With this instead, it defers until the first task with "detach".  */

#ifndef GOMP_TEST_UNSEEN_EVENTS_H
#define GOMP_TEST_UNSEEN_EVENTS_H

#include <dlfcn.h>
#include <omp.h>

static inline void
fulfil (omp_event_handle_t event)
{
  ((void (*) (omp_event_handle_t))dlsym (NULL, "omp_fulfill_event")) (event);
}

#endif
