/* Assertions for the whole programs, in C and C++.  */

#ifndef GOMP_TEST_CHECK_H
#define GOMP_TEST_CHECK_H

#include <stdio.h>
#include <stdlib.h>

/* Ends the test unless OK holds.  For host code only.  It skips the exit
   handlers, which might hang or crash in the state that the failure left.  */
#define CHECK(ok)                                                              \
  ((ok) ? (void)0                                                              \
        : (fprintf (stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #ok),   \
           _Exit (1)))

#endif
