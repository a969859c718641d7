/* What generated programs in C share.  prelude.F90 is its counterpart.  */

#include <math.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENACC
#include <openacc.h>
#else
#include <omp.h>
#endif

/* In driver.c.  */
long opaque (long value);
void record (long value);
void record_stretches (const int *reach, int n, int most);

/* These fold X into the variable V, and keep V within its bound.  */
#define MIX(v, x) (v = ((v * 5 + (x)) & 0xfffff) - 0x80000)
#define MIX_WIDE(v, x) (v = ((v * 5 + (x)) & 0xfffffffffff) - 0x80000000000)

#define PARAMETERS                                                             \
  int *input, double *reals, long *out, double *out_real,                      \
      signed char *out_byte, long *tally, int *counts, double *sums,           \
      float *float_sums, int scale, int cells
#define ARRAYS                                                                 \
  input, reals, out, out_real, out_byte, tally, counts, sums, float_sums,      \
      scale, cells
#define INPUTS input[:256], reals[:256]
#define RESULTS                                                                \
  out[:cells], out_real[:cells], out_byte[:cells], tally[:32], counts[:32],    \
                                                                          sums \
  [:32], float_sums                                                            \
  [:32]

int
offloads (void)
{
  int on_host = 1;
#ifdef _OPENACC
#pragma acc parallel num_gangs(1) copyout(on_host)
  on_host = acc_on_device (acc_device_host);
#else
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device ();
#endif
  return !on_host;
}

struct mixed
{
  signed char tag;
  long wide;
  float real;
  int parts[3];
};

union pun
{
  long wide;
  double real;
  float floats[2];
  int words[2];
  short halves[4];
  unsigned char bytes[8];
};

#pragma omp declare target

static const double special[8]
    = { 0.0, -0.0, INFINITY, -INFINITY, NAN, 1e-310, 1.5, -2.5 };
#pragma acc declare copyin(special)

/* The signs of zeros and NaNs are left out, as fmin may give either.  */
#pragma acc routine seq
static int
classify (double x)
{
  return x != x ? 7
                : (x > 0) + (x > 1) + (x > 9) - (x < 0) - (x < -1) - (x < -9);
}

#pragma acc routine seq
__attribute__ ((noipa)) static struct mixed
turned (struct mixed x)
{
  int first = x.parts[0];
  x.parts[0] = x.parts[2], x.parts[2] = first, x.wide = -x.wide;
  return x;
}

/* Each level reads and writes its caller's frame.  */
#pragma acc routine seq
static int
descend (int levels, int *above)
{
  int here = *above / 2 + levels;
  *above -= 3;
  if (levels == 0)
    return here;
  int below = descend (levels - 1, &here);
  return below - here;
}

/* The two may be the same.  */
#pragma acc routine seq
__attribute__ ((noipa)) static void
add_twice (int *to, const int *from)
{
  *to += *from;
  *to += *from;
}

#pragma acc routine seq
__attribute__ ((noipa)) static int *
larger (int *x, int *y)
{
  return *x > *y ? x : y;
}

#pragma acc routine vector
__attribute__ ((noinline)) static int
lane_sum (const int *input, int n)
{
  int sum = 0;
#pragma omp simd reduction(+ : sum)
#pragma acc loop vector reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += input[i];
  return sum;
}

#pragma acc routine worker
__attribute__ ((noinline)) static int
forking_sum (const int *input, int n)
{
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
#pragma acc loop worker vector reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += input[i];
  return sum;
}

/* All threads of a team call this.  */
__attribute__ ((noinline)) static void
shared_sum (const int *input, int n, int *sum)
{
#pragma omp for reduction(+ : sum[ : 1])
  for (int i = 0; i < n; i++)
    *sum += input[i];
#pragma omp single
  *sum *= 2;
}

#pragma omp end declare target
