/* Loops as applications write them, on data that stays on the device.  Build
   with -fopenmp or -fopenacc.  A row is printed once its answer is checked.
   idioms.cu has the same work in CUDA.

   Usage: idioms [ROW-PREFIX]  */
#include "idioms.h"
#ifdef _OPENACC
#include <openacc.h>
#else
#include <omp.h>
#endif

static double *in_a, *in_b, *out_c, scalar;
static int *in_index;

/* The bounds are run-time values, as they are in applications.  */
int size_n = N, size_side = SIDE, size_cube = CUBE, size_matrix = MATRIX;
#define ARRAYS                                                                 \
  double *a = in_a, *b = in_b, *c = out_c;                                     \
  int *index = in_index;                                                       \
  (void)a, (void)b, (void)c, (void)index

static void
axpy (void)
{
  ARRAYS;
  int n = size_n;
#pragma omp target teams distribute parallel for
#pragma acc parallel loop present(a[ : N], b[ : N], c[ : N])
  for (int i = 0; i < n; i++)
    c[i] = a[i] + 2 * b[i];
}

static void
axpy_simd (void)
{
  ARRAYS;
  int n = size_n;
#pragma omp target teams distribute parallel for simd
#pragma acc parallel loop gang worker vector present(a[ : N], b[ : N], c[ : N])
  for (int i = 0; i < n; i++)
    c[i] = a[i] + 2 * b[i];
}

static void
axpy_256_threads (void)
{
  ARRAYS;
  size_t n = size_n;
#pragma omp target teams distribute parallel for thread_limit(256)             \
    num_threads(256)
#pragma acc parallel loop vector_length(256) present(a[ : N], b[ : N], c[ : N])
  for (size_t i = 0; i < n; i++)
    c[i] = a[i] + 2 * b[i];
}

static void
axpy_chunked (void)
{
  ARRAYS;
  int n = size_n;
#pragma omp target teams distribute parallel for schedule(static, 1)
#pragma acc parallel loop gang vector present(a[ : N], b[ : N], c[ : N])
  for (int i = 0; i < n; i++)
    c[i] = a[i] + 2 * b[i];
}

#define FIVE_POINTS                                                            \
  c[j * n + i] = a[j * n + i - 1] + a[j * n + i + 1] + a[(j - 1) * n + i]      \
                 + a[(j + 1) * n + i] - b[j * n + i]

static void
stencil_2d (void)
{
  ARRAYS;
  int n = size_side;
#pragma omp target teams distribute parallel for simd collapse(2)
#pragma acc parallel loop collapse(2) present(a[ : N], b[ : N], c[ : N])
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      FIVE_POINTS;
}

static void
stencil_nested (void)
{
  ARRAYS;
  int n = size_side;
#pragma omp target teams distribute
#pragma acc parallel loop gang present(a[ : N], b[ : N], c[ : N])
  for (int j = 1; j < n - 1; j++)
#pragma omp parallel for
#pragma acc loop vector
    for (int i = 1; i < n - 1; i++)
      FIVE_POINTS;
}

static void
stencil_loop (void)
{
  ARRAYS;
  int n = size_side;
#pragma omp target teams loop collapse(2)
#pragma acc parallel loop gang worker vector collapse(2)                       \
    present(a[ : N], b[ : N], c[ : N])
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      FIVE_POINTS;
}

static void
stencil_3d (void)
{
  ARRAYS;
  long n = size_cube;
#pragma omp target teams distribute parallel for collapse(3)
#pragma acc parallel loop collapse(3) present(a[ : N], c[ : N])
  for (long k = 1; k < n - 1; k++)
    for (long j = 1; j < n - 1; j++)
      for (long i = 1; i < n - 1; i++)
        {
          long at = (k * n + j) * n + i;
          c[at] = a[at - 1] + a[at + 1] + a[at - n] + a[at + n] + a[at - n * n]
                  + a[at + n * n];
        }
}

static void
dot (void)
{
  ARRAYS;
  int n = size_n;
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
#pragma acc parallel loop reduction(+ : sum) present(a[ : N], b[ : N])
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  scalar = sum;
}

static void
update_and_norm (void)
{
  ARRAYS;
  int n = size_n;
  double sum = 0;
#pragma omp target teams distribute parallel for simd reduction(+ : sum)
#pragma acc parallel loop gang worker vector reduction(+ : sum)                \
    present(a[ : N], b[ : N], c[ : N])
  for (int i = 0; i < n; i++)
    {
      c[i] = a[i] - 0.5 * b[i];
      sum += c[i] * c[i];
    }
  scalar = sum;
}

static void
three_sums (void)
{
  ARRAYS;
  int n = size_side;
  double volume = 0, mass = 0, energy = 0;
#pragma omp target teams distribute parallel for collapse(2)                   \
    reduction(+ : volume, mass, energy)
#pragma acc parallel loop collapse(2) reduction(+ : volume, mass, energy)      \
    present(a[ : N], b[ : N])
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      {
        double x = a[j * n + i], y = b[j * n + i];
        volume += x, mass += x * y, energy += x * y * y;
      }
  scalar = volume + 2 * mass + 3 * energy;
}

static void
least_step (void)
{
  ARRAYS;
  int n = size_n;
  double least = 1e30;
#pragma omp target teams distribute parallel for reduction(min : least)
#pragma acc parallel loop reduction(min : least) present(a[ : N], b[ : N])
  for (int i = 0; i < n; i++)
    least = fmin (least, a[i] / sqrt (b[i]));
  scalar = least;
}

static void
histogram (void)
{
  ARRAYS;
  int n = size_n;
#pragma omp target teams distribute parallel for
#pragma acc parallel loop present(a[ : N], c[ : N], index[ : N])
  for (int i = 0; i < n; i++)
#pragma omp atomic
#pragma acc atomic
    c[index[i] % BINS] += a[i];
}

static void
sparse_rows (void)
{
  ARRAYS;
  int rows = size_n / ROW_LENGTH;
#pragma omp target teams distribute parallel for
#pragma acc parallel loop gang vector present(a[ : N], b[ : N], c[ : N],       \
                                              index[ : N])
  for (int row = 0; row < rows; row++)
    {
      double sum = 0;
      for (int k = 0; k < 8 + index[row] % 9; k++)
        sum += a[k * rows + row] * b[row + index[k * rows + row] % 64];
      c[row] = sum;
    }
}

static void
matrix_vector (void)
{
  ARRAYS;
  int n = size_side;
#pragma omp target teams distribute
#pragma acc parallel loop gang present(a[ : N], b[ : N], c[ : N])
  for (int j = 0; j < n; j++)
    {
      double sum = 0;
#pragma omp parallel for reduction(+ : sum)
#pragma acc loop vector reduction(+ : sum)
      for (int i = 0; i < n; i++)
        sum += a[j * n + i] * b[i];
      c[j] = sum;
    }
}

static void
matrix_matrix (void)
{
  ARRAYS;
  int n = size_matrix;
#pragma omp target teams distribute parallel for collapse(2)
#pragma acc parallel loop gang vector collapse(2)                              \
    present(a[ : N], b[ : N], c[ : N])
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      {
        double sum = 0;
        for (int k = 0; k < n; k++)
          sum += a[j * n + k] * b[k * n + i];
        c[j * n + i] = sum;
      }
}

static void
nbody (void)
{
  ARRAYS;
  int n = size_n / (N / BODIES);
#pragma omp target teams distribute parallel for
#pragma acc parallel loop gang vector present(a[ : N], b[ : N], c[ : N])
  for (int i = 0; i < n; i++)
    {
      float x = a[i], y = b[i], potential = 0;
      for (int k = 0; k < n / 8; k++)
        {
          float dx = (float)a[k] - x, dy = (float)b[k] - y;
          potential += 1 / sqrtf (dx * dx + dy * dy + 0.01f);
        }
      c[i] = potential;
    }
}

static void
functions (void)
{
  ARRAYS;
  int n = size_n;
#pragma omp target teams distribute parallel for
#pragma acc parallel loop present(a[ : N], b[ : N], c[ : N])
  for (int i = 0; i < n; i++)
    c[i] = exp (-a[i]) * cos (b[i]) + log (1 + a[i]) + pow (b[i], 1.4);
}

#pragma omp declare target
#pragma acc routine seq
__attribute__ ((noinline)) static void
relax (double *column, int levels)
{
  for (int k = 1; k < levels; k++)
    column[k] += 0.5 * column[k - 1];
  for (int k = levels - 2; k >= 0; k--)
    column[k] += 0.25 * column[k + 1];
}
#pragma omp end declare target

static void
private_column (void)
{
  ARRAYS;
  int cells = size_n / LEVELS;
#pragma omp target teams distribute parallel for
#pragma acc parallel loop gang vector present(a[ : N], c[ : N])
  for (int i = 0; i < cells; i++)
    {
      double column[LEVELS];
      for (int k = 0; k < LEVELS; k++)
        column[k] = a[k * cells + i];
      relax (column, LEVELS);
      for (int k = 0; k < LEVELS; k++)
        c[k * cells + i] = column[k];
    }
}

static void
table_search (void)
{
  ARRAYS;
  int n = size_n / (N / LOOKUPS);
  long found = 0;
#pragma omp target teams distribute parallel for reduction(+ : found)
#pragma acc parallel loop gang vector reduction(+ : found)                     \
    present(a[ : N], index[ : N])
  for (int i = 0; i < n; i++)
    {
      int low = 0, high = TABLE, key = index[i] % TABLE;
      while (high - low > 1)
        {
          int middle = (low + high) / 2;
          if (middle + a[middle] > key)
            high = middle;
          else
            low = middle;
        }
      found += low;
    }
  scalar = found;
}

/* A CUDA kernel as people port it: a tile that the team shares, and a barrier.
 */
static void
tiled_transpose (void)
{
  ARRAYS;
  int n = size_side, tiles = n / TILE;
#pragma omp target teams distribute thread_limit(256)
#pragma acc parallel loop gang vector_length(256) present(a[ : N], c[ : N])
  for (int t = 0; t < tiles * tiles; t++)
    {
      double tile[TILE][TILE + 1];
      int x = t % tiles * TILE, y = t / tiles * TILE;
#pragma omp parallel
      {
#pragma omp for schedule(static, 1)
#pragma acc loop vector
        for (int e = 0; e < TILE * TILE; e++)
          tile[e / TILE][e % TILE] = a[(y + e / TILE) * n + x + e % TILE];
#pragma omp for schedule(static, 1)
#pragma acc loop vector
        for (int e = 0; e < TILE * TILE; e++)
          c[(x + e / TILE) * n + y + e % TILE] = tile[e % TILE][e / TILE];
      }
    }
}

/* Checks one run from zeroed output, then times it.  A row that takes over 20
   ms is timed once.  */
static void
row (const char *name, void (*run) (void))
{
  double *c = out_c;
  if (!wanted (name))
    return;
  memset (c, 0, N * sizeof *c), scalar = 0;
#pragma omp target update to(c[ : N])
#pragma acc update device(c[ : N])
  run ();
#pragma omp target update from(c[ : N])
#pragma acc update self(c[ : N])
  check (name, checksum (c, scalar));
  double start = now ();
  run ();
  double once = now () - start;
  report (name, 1e6 * (once > 0.02 ? once : median_seconds (run)), "us");
}

static int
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

int
main (int argc, char **argv)
{
  only = argc > 1 ? argv[1] : "";
  seconds_per_row = 0.1;
  REQUIRE (offloads ());
  in_a = malloc (N * sizeof *in_a), in_b = malloc (N * sizeof *in_b),
  out_c = malloc (N * sizeof *out_c);
  in_index = malloc (N * sizeof *in_index);
  ARRAYS;
  for (int i = 0; i < N; i++)
    a[i] = first_input (i), b[i] = second_input (i), index[i] = scattered (i);
#pragma omp target enter data map(to : a[ : N], b[ : N], index[ : N])          \
    map(alloc : c[ : N])
#pragma acc enter data copyin(a[ : N], b[ : N], index[ : N]) create(c[ : N])
#define ROW(name, sum) row (#name, name);
#include "idioms.def"
}
