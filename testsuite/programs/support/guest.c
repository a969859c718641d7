/* The library of dlclose.c.  */

#include "openmp.h"

static int count;
#pragma omp declare target enter(count)

/* Adds 8 to the device's count, and returns it.  */
int
guest_count (void)
{
#pragma omp target teams distribute parallel for num_teams(2)
  for (int i = 0; i < 8; i++)
    {
#pragma omp atomic
      count += on_device ();
    }
#pragma omp target update from(count)
  return count;
}
