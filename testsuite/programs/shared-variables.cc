/* A header's inline and template variables are in the images of the program and
   of its library, and are one object all the same.  */
/* { dg-runtimes full } */
/* { dg-library header shared-variables.cc -DLIBRARY } */
/* { dg-additional-options -lheader } */

#include "support/openmp.h"

#pragma omp declare target
inline int factor = 2, calls;
template <typename T> inline const T offsets[2] = { 0, 100 };
#pragma omp end declare target

inline int linked = 1000;
#pragma omp declare target link(linked)

static int
scale (int x)
{
#pragma omp target map(x) map(to : linked)
  x = x * factor + offsets<int>[on_device ()] + linked + calls++;
#pragma omp target
  calls++;
  return x;
}

static void
count_later ()
{
#pragma omp target nowait
#pragma omp atomic
  calls++;
}

int in_library (int);
void count_in_library ();

#ifdef LIBRARY
int
in_library (int x)
{
  return scale (x);
}

void
count_in_library ()
{
  count_later ();
}
#else
int
main ()
{
  CHECK (in_library (2) == 1104 && scale (3) == 1108);
  factor = 5;
#pragma omp target update to(factor)
  CHECK (scale (2) == 1114 && in_library (3) == 1121 && scale (0) == 1108);
  for (int i = 0; i < 10; i++)
    {
      count_later ();
      count_in_library ();
    }
#pragma omp taskwait
#pragma omp target update from(calls)
  CHECK (calls == 30);
}
#endif
