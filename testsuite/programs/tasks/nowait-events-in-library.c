/* Only a library shows that this program has events.  */
/* { dg-require-effective-target offload_target_nvptx } */
/* { dg-runtimes full } */
/* { dg-library fulfils ../support/fulfils.c } */

#include "../support/cases.h"
#include "../support/openmp.h"
#include <dlfcn.h>

static void
detach_after_a_burst (void)
{
  static int results[100], message;
  void (*fulfil) (omp_event_handle_t)
      = dlsym (dlopen ("libfulfils.so", RTLD_NOW), "library_fulfil");
#pragma omp parallel num_threads(1)
  {
    for (int k = 0; k < 100; k++)
#pragma omp target nowait map(from : results[k : 1])
      results[k] = k * on_device ();
    omp_event_handle_t event;
#pragma omp task detach(event)
    message = 1;
    fulfil (event);
  }
  CHECK (message == 1 && results[99] == 99);
}

CASE (loaded_before_the_first_region) { detach_after_a_burst (); }

CASE (loaded_after_it)
{
  CHECK (increment (0) == 1);
  detach_after_a_burst ();
}

CASE (loaded_after_the_burst)
{
  static int results[60], messages;
#pragma omp parallel num_threads(1)
  {
    for (int k = 0; k < 60; k++)
#pragma omp target nowait map(from : results[k : 1])
      results[k] = k * on_device ();
    void (*fulfil) (omp_event_handle_t)
        = dlsym (dlopen ("libfulfils.so", RTLD_NOW), "library_fulfil");
    omp_event_handle_t event, events[10];
    for (int k = 0; k < 10; k++)
      {
#pragma omp task detach(event)
        messages++;
        events[k] = event;
      }
    for (int k = 0; k < 10; k++)
      fulfil (events[k]);
  }
  CHECK (messages == 10 && results[59] == 59);
}
