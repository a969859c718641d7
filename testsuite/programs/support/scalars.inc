/* Kernels that are given scalars, for OpenMP and for OpenACC.  The file that
   includes this defines the directives LOOP, ENTER, LEAVE and FETCH, the clauses PRESENT
   and COPY, and ON_DEVICE.  On NVIDIA most scalars are parameters of the launch.
 */

#include "spy.h"

#define QUOTED(...) _Pragma (#__VA_ARGS__)
#define PRAGMA(...) QUOTED (__VA_ARGS__)

enum
{
  COUNT = 70,
  ROUNDS = 20
};

static double *results;

static void
start (void)
{
  double *out = results = calloc (COUNT, sizeof *out);
  ENTER (out[ : COUNT])
}

static void
expect (double value)
{
  double *out = results;
  FETCH (out[ : COUNT])
  for (int i = 0; i < COUNT; i++)
    CHECK (out[i] == value + i);
}

struct pair
{
  signed char low;
  short middle;
  int high;
};

/* Each round has other values, so no upload could be kept.  */
static void
pass_each_size (int round)
{
  double *out = results, real = -0.25 * round;
  signed char tiny = -round;
  unsigned char byte = 255 - round;
  short half = -300 * round;
  unsigned short unsigned_half = 65535 - round;
  long wide = -(1L << 40) * round - 1;
  float single = 1.5f * round;
  _Bool odd = round % 2;
  struct pair both = { -round, -1000 - round, -70000 - round };
#define SUM                                                                    \
  real + tiny + byte + half + unsigned_half + wide + single + odd + both.low   \
      + both.middle + both.high
  LOOP (PRESENT (out[ : COUNT]) firstprivate (both))
  for (int i = 0; i < COUNT; i++)
    out[i] = SUM + i * ON_DEVICE;
  expect (SUM);
}

static size_t
uploads_of_rounds (void)
{
  start ();
  pass_each_size (0);
  const size_t before = spy_uploads;
  for (int round = 1; round <= ROUNDS; round++)
    pass_each_size (round);
  return spy_uploads - before;
}

/* One kernel gets the same variable as a passing copy, and as mapped data whose
   value on the device is another.  */
static void
pass_mapped_or_not (void)
{
  double *out = (start (), results);
  for (int round = 0; round < 2; round++)
    {
      int value = 7;
      if (round == 1)
        {
          ENTER (value)
          value = 8;
        }
      LOOP (PRESENT (out[ : COUNT]) COPY (value))
      for (int i = 0; i < COUNT; i++)
        out[i] = value + i * ON_DEVICE;
      expect (7);
      LEAVE (value)
      CHECK (value == 7 + round);
    }
}

/* The kernel writes one scalar, and reads another through a pointer.  */
static void
pass_written_or_pointed_to (void)
{
  double *out = (start (), results);
  int written = 1, read[2] = { 5, 6 }, *pointer = read + 1;
  LOOP (PRESENT (out[ : COUNT]) COPY (written, read, pointer[ : 1]))
  for (int i = 0; i < COUNT; i++)
    {
      out[i] = read[0] + *pointer + i * ON_DEVICE;
      if (i == 3)
        written = 2;
    }
  expect (11);
  CHECK (written == 2);
}

#define TIMES_4(F, n) F (n##0) F (n##1) F (n##2) F (n##3)
#define TIMES_16(F, n)                                                         \
  TIMES_4 (F, n##0) TIMES_4 (F, n##1) TIMES_4 (F, n##2) TIMES_4 (F, n##3)
#define TIMES_80(F, n)                                                         \
  TIMES_16 (F, n##1)                                                           \
  TIMES_16 (F, n##2) TIMES_16 (F, n##3) TIMES_16 (F, n##4) TIMES_16 (F, n##5)
#define DECLARE(n) double value##n = n + shift;
#define WEIGH(n) +n *value##n

/* The first kernel needs both masks, and the second has too many for them.  */
static void
pass_many (void)
{
  static volatile double shift = 0.5;
  double *out = (start (), results);
  TIMES_80 (DECLARE, 1)
  TIMES_80 (DECLARE, 2)
  LOOP (PRESENT (out[ : COUNT]))
  for (int i = 0; i < COUNT; i++)
    out[i] = i * ON_DEVICE TIMES_80 (WEIGH, 1);
  expect (0 TIMES_80 (WEIGH, 1));
  LOOP (PRESENT (out[ : COUNT]))
  for (int i = 0; i < COUNT; i++)
    out[i] = i * ON_DEVICE TIMES_80 (WEIGH, 1) TIMES_80 (WEIGH, 2);
  expect (0 TIMES_80 (WEIGH, 1) TIMES_80 (WEIGH, 2));
}
