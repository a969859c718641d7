/* The sizes, data and answers that idioms.c and idioms.cu share.  */
#include "probe.h"
#include <math.h>

enum
{
  N = 1 << 24,
  SIDE = 4096,
  CUBE = 256,
  MATRIX = 1024,
  BODIES = 1 << 15,
  BINS = 4096,
  ROWS = 1 << 20,
  ROW_LENGTH = 16,
  LOOKUPS = 1 << 22,
  TABLE = 1 << 16,
  CELLS = 1 << 20,
  LEVELS = 16,
  TILE = 32
};

static inline double
first_input (int i)
{
  return (i % 1021 + 1) / 1024.0;
}
static inline double
second_input (int i)
{
  return (i % 509 + 1) / 512.0;
}
static inline int
scattered (int i)
{
  return (unsigned)i * 2654435761u >> 8;
}

/* Each row's checksum, from a serial run on the host.  */
static const struct
{
  const char *row;
  double sum;
} answers[] = {
#define ROW(name, sum) { #name, sum },
#include "idioms.def"
#undef ROW
};

/* Position counts, so that a misplaced element shows.  */
static inline double
checksum (const double *out, double scalar)
{
  long double sum = scalar;
  for (int i = 0; i < N; i++)
    sum += out[i] * (i % 7 + 1);
  return sum;
}

static inline void
check (const char *row, double sum)
{
  for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
    if (strcmp (answers[i].row, row) == 0
        && fabs (sum / answers[i].sum - 1)
               < (strcmp (row, "nbody") ? 1e-9 : 1e-4))
      return;
  printf ("%s WRONG %.17g\n", row, sum);
  exit (1);
}
