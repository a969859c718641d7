/* The constructors and destructors of a device's variables, which nvptx has
   from GCC 15.  */
/* { dg-require-effective-target gcc_15 } */

#include "support/cases.h"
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

static void
use ()
{
#pragma omp target
  printf ("used %d\n", first.number + second.number);
}

CASE (before_older_handlers)
{
  /* { dg-output "made 1\nmade 2\nused 3\nended 2\nended 1\nhost\n" } */
  atexit ([] { puts ("host"); });
  use ();
}

/* This handler is older than the device's objects, but not than the runtime. */
CASE (after_younger_handlers)
{
  /* { dg-output "made 1\nmade 2\nused 3\nused 3\nended 2\nended 1\n" } */
  CHECK (omp_get_num_devices () > 0 && atexit (use) == 0);
  use ();
}

/* The host's objects, whose numbers are zero, are all that is left by then.  */
CASE (never_used_once_ended)
{
  /* { dg-output "used 3\nended 2\nended 1\n.*used 0\n" } */
  CHECK (atexit (use) == 0);
  use ();
}
