/* A program whose regions were built without device code runs them on the host,
   and must find its data there.  */
/* { dg-additional-options -foffload=disable } */
/* { dg-library guest support/omp-guest.c -foffload=default } */
/* { dg-runtimes full } */

#include "support/check.h"
#include <dlfcn.h>
#include <omp.h>

int
main (void)
{
  const int gpu = omp_get_default_device (), host = omp_get_initial_device ();
  CHECK (gpu != host);
  int *cell = omp_target_alloc (sizeof *cell, gpu), value = 6;
  CHECK (omp_target_memcpy (cell, &value, sizeof value, 0, 0, gpu, host) == 0);
#pragma omp target is_device_ptr(cell)
  ++*cell;
  CHECK (omp_target_memcpy (&value, cell, sizeof value, 0, 0, host, gpu) == 0);
  CHECK (value == 7);

#pragma omp target data map(value)
#pragma omp target map(value)
  value++;
  CHECK (value == 8);

  /* A library that has code still gets the device.  */
  void *library = dlopen ("libguest.so", RTLD_NOW);
  CHECK (library);
  void (*enter) (int *, int) = dlsym (library, "guest_enter");
  void (*leave) (int *, int) = dlsym (library, "guest_exit");
  enter (&value, 1);
  CHECK (value == 8);
  leave (&value, 1);
  CHECK (value == 9);
  omp_target_free (cell, gpu);
}
