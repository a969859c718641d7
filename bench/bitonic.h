/* The sizes, data and check that bitonic.c and bitonic.cu share.  */
#include "probe.h"

enum
{
  THREADS = 256,
  SEGMENT = 2 * THREADS,
  SEGMENTS = 8192,
  KEYS = SEGMENT * SEGMENTS
};

/* No two keys are equal.  */
static inline unsigned
key_at (unsigned place)
{
  unsigned product = place * 2654435761u;
  return product ^ product >> 15;
}

/* SORTED must hold each segment's keys in order, and PLACES where each came
   from.  */
static inline void
check_sorted (const unsigned *sorted, const int *places)
{
  for (int i = 0; i < KEYS; i++)
    {
      REQUIRE (places[i] / SEGMENT == i / SEGMENT);
      REQUIRE (sorted[i] == key_at (places[i]));
      REQUIRE (i % SEGMENT == 0 || sorted[i - 1] < sorted[i]);
    }
}
