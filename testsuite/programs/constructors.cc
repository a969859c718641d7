/* The constructors and destructors of a device's variables, which nvptx has
   from GCC 15.  */
/* { dg-require-effective-target gcc_15 } */
/* { dg-output "made 1\nmade 2\nused 3\nended 2\nended 1\nhost\n" } */

#include "support/openmp.h"

#pragma omp declare target
struct noisy
{
  explicit noisy (int value) : number (value * on_device ())
  {
    if (number)
      printf ("made %d\n", number);
  }
  ~noisy ()
  {
    if (number)
      printf ("ended %d\n", number);
  }
  int number;
};

noisy first (1), second (2);
#pragma omp end declare target

int
main ()
{
  atexit ([] { puts ("host"); });
#pragma omp target
  printf ("used %d\n", first.number + second.number);
}
