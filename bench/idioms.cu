/* The rows of idioms.c as a CUDA programmer would first write them.  Each time
   includes the wait, and the transfer of a reduction's result.  Usage:
   idioms-cuda [ROW-PREFIX]  */
#include "idioms.h"
#include <cub/block/block_reduce.cuh>

static double *a, *b, *c, *sums, *host_sums, *host, scalar;
static int *indices;
enum
{
  BLOCK = 256,
  RESIDENT = 1056
};

template <class F>
__global__ void
each_kernel (int n, F f)
{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    f (i);
}

template <class F>
void
each (int n, F f)
{
  each_kernel<<<(n + BLOCK - 1) / BLOCK, BLOCK>>> (n, f);
  REQUIRE (cudaDeviceSynchronize () == cudaSuccess);
}

__device__ double
block_sum (double x)
{
  __shared__ cub::BlockReduce<double, BLOCK>::TempStorage room;
  __syncthreads ();
  return cub::BlockReduce<double, BLOCK> (room).Sum (x);
}

template <int COUNT, class F>
__global__ void
sum_kernel (int n, double *sums, F f)
{
  double mine[COUNT] = {};
  for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK)
    f (i, mine);
  for (int k = 0; k < COUNT; k++)
    if (double all = block_sum (mine[k]); threadIdx.x == 0)
      atomicAdd (sums + k, all);
}

static void
fetch_sums ()
{
  REQUIRE (cudaMemcpy (host_sums, sums, 24, cudaMemcpyDeviceToHost)
           == cudaSuccess);
  scalar = host_sums[0] + 2 * host_sums[1] + 3 * host_sums[2];
}

template <int COUNT, class F>
void
sum (int n, F f)
{
  cudaMemsetAsync (sums, 0, 24);
  sum_kernel<COUNT><<<RESIDENT, BLOCK>>> (n, sums, f);
  fetch_sums ();
}

#define ON_DEVICE [ a = a, b = b, c = c, index = indices, n ] __device__

void
axpy ()
{
  int n = N;
  each (n, ON_DEVICE (int i) { c[i] = a[i] + 2 * b[i]; });
}

void
stencil_2d ()
{
  int n = SIDE;
  each ((n - 2) * (n - 2), ON_DEVICE (int e) {
    int at = (e / (n - 2) + 1) * n + e % (n - 2) + 1;
    c[at] = a[at - 1] + a[at + 1] + a[at - n] + a[at + n] - b[at];
  });
}

void
stencil_3d ()
{
  int n = CUBE;
  each ((n - 2) * (n - 2) * (n - 2), ON_DEVICE (int e) {
    int m = n - 2, at = ((e / m / m + 1) * n + e / m % m + 1) * n + e % m + 1;
    c[at] = a[at - 1] + a[at + 1] + a[at - n] + a[at + n] + a[at - n * n]
            + a[at + n * n];
  });
}

void
dot ()
{
  int n = N;
  sum<1> (n, ON_DEVICE (int i, double *s) { *s += a[i] * b[i]; });
}

void
update_and_norm ()
{
  int n = N;
  sum<1> (
      n, ON_DEVICE (int i, double *s) {
        double x = c[i] = a[i] - 0.5 * b[i];
        *s += x * x;
      });
}

void
three_sums ()
{
  int n = N;
  sum<3> (
      n, ON_DEVICE (int i, double *s) {
        double x = a[i], y = b[i];
        s[0] += x, s[1] += x * y, s[2] += x * y * y;
      });
}

/* Positive doubles are ordered as their bits are.  */
__global__ void
least_kernel (int n, const double *a, const double *b, double *least)
{
  double mine = 1e30;
  for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK)
    mine = fmin (mine, a[i] / sqrt (b[i]));
  for (int step = 16; step; step /= 2)
    mine = fmin (mine, __shfl_down_sync (~0u, mine, step));
  if (threadIdx.x % 32 == 0)
    atomicMin ((long long *)least, __double_as_longlong (mine));
}

void
least_step ()
{
  host_sums[0] = 1e30, host_sums[1] = host_sums[2] = 0;
  cudaMemcpyAsync (sums, host_sums, 24, cudaMemcpyHostToDevice);
  least_kernel<<<RESIDENT, BLOCK>>> (N, a, b, sums);
  fetch_sums ();
}

void
histogram ()
{
  int n = N;
  each (n, ON_DEVICE (int i) { atomicAdd (c + index[i] % BINS, a[i]); });
}

void
sparse_rows ()
{
  int n = ROWS;
  each (
      n, ON_DEVICE (int row) {
        double sum = 0;
        for (int k = 0; k < 8 + index[row] % 9; k++)
          sum += a[k * n + row] * b[row + index[k * n + row] % 64];
        c[row] = sum;
      });
}

void
matrix_vector ()
{
  int n = SIDE;
  each (
      n * BLOCK, ON_DEVICE (int) {
        double sum = 0;
        for (int i = threadIdx.x; i < n; i += BLOCK)
          sum += a[blockIdx.x * n + i] * b[i];
        if (sum = block_sum (sum); threadIdx.x == 0)
          c[blockIdx.x] = sum;
      });
}

void
matrix_matrix ()
{
  int n = MATRIX;
  each (
      n * n, ON_DEVICE (int e) {
        double sum = 0;
        for (int k = 0; k < n; k++)
          sum += a[e / n * n + k] * b[k * n + e % n];
        c[e] = sum;
      });
}

void
nbody ()
{
  int n = BODIES;
  each (
      n, ON_DEVICE (int i) {
        float x = a[i], y = b[i], potential = 0;
        for (int k = 0; k < n / 8; k++)
          {
            float dx = (float)a[k] - x, dy = (float)b[k] - y;
            potential += 1 / sqrtf (dx * dx + dy * dy + 0.01f);
          }
        c[i] = potential;
      });
}

void
functions ()
{
  int n = N;
  each (
      n, ON_DEVICE (int i) {
        c[i] = exp (-a[i]) * cos (b[i]) + log (1 + a[i]) + pow (b[i], 1.4);
      });
}

__device__ __noinline__ void
relax (double *column, int levels)
{
  for (int k = 1; k < levels; k++)
    column[k] += 0.5 * column[k - 1];
  for (int k = levels - 2; k >= 0; k--)
    column[k] += 0.25 * column[k + 1];
}

void
private_column ()
{
  int n = CELLS;
  each (
      n, ON_DEVICE (int i) {
        double column[LEVELS];
        for (int k = 0; k < LEVELS; k++)
          column[k] = a[k * n + i];
        relax (column, LEVELS);
        for (int k = 0; k < LEVELS; k++)
          c[k * n + i] = column[k];
      });
}

void
table_search ()
{
  int n = LOOKUPS;
  sum<1> (
      n, ON_DEVICE (int i, double *found) {
        int low = 0, high = TABLE, key = index[i] % TABLE;
        while (high - low > 1)
          if (int middle = (low + high) / 2; middle + a[middle] > key)
            high = middle;
          else
            low = middle;
        *found += low;
      });
}

void
tiled_transpose ()
{
  int n = SIDE;
  each (
      n / TILE * n / TILE * BLOCK, ON_DEVICE (int) {
        __shared__ double tile[TILE][TILE + 1];
        int x = blockIdx.x % (n / TILE) * TILE,
            y = blockIdx.x / (n / TILE) * TILE;
        for (int e = threadIdx.x; e < TILE * TILE; e += BLOCK)
          tile[e / TILE][e % TILE] = a[(y + e / TILE) * n + x + e % TILE];
        __syncthreads ();
        for (int e = threadIdx.x; e < TILE * TILE; e += BLOCK)
          c[(x + e / TILE) * n + y + e % TILE] = tile[e % TILE][e / TILE];
      });
}

constexpr auto axpy_simd = axpy, axpy_256_threads = axpy, axpy_chunked = axpy;
constexpr auto stencil_nested = stencil_2d, stencil_loop = stencil_2d;

static void
row (const char *name, void (*run) ())
{
  if (!wanted (name))
    return;
  cudaMemset (c, 0, N * sizeof *c), scalar = 0;
  run ();
  cudaMemcpy (host, c, N * sizeof *c, cudaMemcpyDeviceToHost);
  check (name, checksum (host, scalar));
  report (name, 1e6 * median_seconds (run), "us");
}

template <class T>
static T *
uploaded (T (*value) (int))
{
  T *device, *staged = (T *)host;
  for (int i = 0; i < N; i++)
    staged[i] = value (i);
  REQUIRE (cudaMalloc (&device, N * sizeof (T)) == cudaSuccess);
  cudaMemcpy (device, staged, N * sizeof (T), cudaMemcpyHostToDevice);
  return device;
}

int
main (int argc, char **argv)
{
  only = argc > 1 ? argv[1] : "";
  seconds_per_row = 0.1;
  host = (double *)malloc (N * sizeof *host);
  a = uploaded (first_input), b = uploaded (second_input),
  c = uploaded (first_input), indices = uploaded (scattered);
  cudaMalloc (&sums, 24), cudaMallocHost (&host_sums, 24);
#define ROW(name, sum) row (#name, name);
#include "idioms.def"
}
