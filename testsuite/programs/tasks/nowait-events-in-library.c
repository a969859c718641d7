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
