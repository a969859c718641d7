/* An offloading library comes and goes while the program offloads too.  */
/* { dg-library guest support/guest.c } */

#include "support/openmp.h"
#include <dlfcn.h>

int
main (void)
{
  for (int round = 0; round < 4; round++)
    {
      void *library = dlopen ("libguest.so", RTLD_NOW);
      CHECK (library);
      int (*guest_count) (void) = dlsym (library, "guest_count");
      CHECK (guest_count);
      /* Each load starts from a fresh copy of the library's variable.  */
      CHECK (guest_count () == 8);
      CHECK (guest_count () == 16);
      CHECK (dlclose (library) == 0);
      CHECK (!dlopen ("libguest.so", RTLD_NOW | RTLD_NOLOAD));
      CHECK (increment (round) == round + 1);
    }
}
