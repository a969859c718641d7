// The same operations in plain CUDA: the limit that an offload runtime can
// approach.
#include "probe.h"
#include <cuda_runtime.h>

#define CUDA(call) REQUIRE ((call) == cudaSuccess)
static const size_t BIG = (size_t)256 << 20;
static char *pinned, *pageable, *device;
static cudaStream_t stream;

__global__ void
nothing ()
{
}
__global__ void
increment (int *x)
{
  ++*x;
}

__global__ void
triad (const double *x, const double *y, double *z)
{
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  z[i] = x[i] + 2 * y[i];
}
__global__ void
call_host (volatile int *mailbox, int calls)
{
  for (int k = 0; k < calls; k++)
    for (*mailbox = 1; *mailbox;)
      ;
}

static void
finish ()
{
  CUDA (cudaStreamSynchronize (stream));
}
static void
copy (void *to, void *from, size_t n)
{
  CUDA (cudaMemcpyAsync (to, from, n, cudaMemcpyDefault, stream));
}

int
main (int argc, char **argv)
{
  if (argc > 1)
    only = argv[1];
  double start = now ();
  CUDA (cudaStreamCreate (&stream));
  nothing<<<1, 32, 0, stream>>> ();
  finish ();
  report ("first_region", (now () - start) * 1e3, "ms");
  CUDA (cudaMallocHost (&pinned, BIG));
  CUDA (cudaMalloc (&device, BIG));
  pageable = (char *)memset (malloc (BIG), 1, BIG);

  latency (
      "empty_region",
      [] {
        nothing<<<1, 32, 0, stream>>> ();
        finish ();
      },
      1);
  latency (
      "async_launch",
      [] {
        for (int k = 0; k < 200; k++)
          nothing<<<1, 32, 0, stream>>> ();
        finish ();
      },
      200);
  latency (
      "scalar_map",
      [] {
        copy (device, pinned, 4);
        increment<<<1, 1, 0, stream>>> ((int *)device);
        copy (pinned, device, 4);
        finish ();
      },
      1);
  latency (
      "scalar_zero_copy",
      [] {
        increment<<<1, 1, 0, stream>>> ((int *)pinned);
        finish ();
      },
      1);
  latency (
      "copy_4b_from_and_wait",
      [] {
        copy (pinned, device, 4);
        finish ();
      },
      1);
  latency (
      "update_8k_both_ways",
      [] {
        copy (device, pinned, 8192);
        copy (pinned, device, 8192);
        finish ();
      },
      1);
  latency (
      "mailbox_round_trip",
      [] {
        volatile int *mailbox = (int *)pinned;
        *mailbox = 0;
        call_host<<<1, 1, 0, stream>>> (mailbox, 200);
        for (int k = 0; k < 200; k++, *mailbox = 0)
          while (!*mailbox)
            ;
        finish ();
      },
      200);
  static double *arrays;
  static const size_t N = BIG / sizeof (double);
  CUDA (cudaMalloc (&arrays, 3 * BIG));
  CUDA (cudaMemset (arrays, 0x3f, 3 * BIG));
  bandwidth (
      "stream_triad_32m",
      [] {
        triad<<<N / 256, 256, 0, stream>>> (arrays, arrays + N, arrays + 2 * N);
        finish ();
      },
      3 * BIG);
  bandwidth (
      "pinned_to_256m",
      [] {
        copy (device, pinned, BIG);
        finish ();
      },
      BIG);
  bandwidth (
      "pinned_from_256m",
      [] {
        copy (pinned, device, BIG);
        finish ();
      },
      BIG);
  bandwidth (
      "pageable_to_256m",
      [] {
        copy (device, pageable, BIG);
        finish ();
      },
      BIG);
  bandwidth (
      "pageable_from_256m",
      [] {
        copy (pageable, device, BIG);
        finish ();
      },
      BIG);
  bandwidth (
      "register_256m",
      [] {
        CUDA (cudaHostRegister (pageable, BIG, 0));
        CUDA (cudaHostUnregister (pageable));
      },
      BIG);
  static int threads;
  for (threads = 1; threads <= 8; threads *= 2)
    {
      char row[40];
      snprintf (row, sizeof row, "host_memcpy_%d_threads", threads);
      bandwidth (
          row,
          [] {
#pragma omp parallel for num_threads(threads)
            for (size_t at = 0; at < BIG; at += 1 << 20)
              memcpy (pinned + at, pageable + at, 1 << 20);
          },
          BIG);
    }
}
