/* Prints how many devices really run this program's code.  */

#include <omp.h>
#include <stdio.h>

int
main (void)
{
  int gpus = 0;
  for (int device = 0; device < omp_get_num_devices (); device++)
    {
      int on_host = 1;
#pragma omp target device(device) map(from : on_host)
      on_host = omp_is_initial_device ();
      gpus += !on_host;
    }
  printf ("%d\n", gpus);
}
