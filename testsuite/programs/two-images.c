/* A program and its shared library both have a teams region, and so each has a
   block of device ICVs.  */
/* { dg-library second two-images.c -DLIBRARY } */
/* { dg-additional-options -lsecond } */

#include "support/openmp.h"

static int
count_teams (void)
{
  int teams = 0;
#pragma omp target teams distribute parallel for num_teams(2)                  \
    map(tofrom : teams)
  for (int i = 0; i < 8; i++)
    if (i == 0 && on_device ())
      teams = omp_get_num_teams ();
  return teams;
}

int library_teams (void);

#ifdef LIBRARY
int
library_teams (void)
{
  return count_teams ();
}
#else
int
main (void)
{
  CHECK (count_teams () == 2);
  CHECK (library_teams () == 2);
}
#endif
