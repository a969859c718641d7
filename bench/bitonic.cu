/* Each block sorts a segment of keys in shared memory, by a bitonic network.
   bitonic.c is a port of this kernel to OpenMP.  */
#include "bitonic.h"

static unsigned *all_keys, *all_sorted;
static int *all_places;

__global__ void
sort_kernel (const unsigned *keys, unsigned *sorted, int *places)
{
  __shared__ unsigned key[SEGMENT];
  __shared__ int place[SEGMENT];
  int first = blockIdx.x * SEGMENT, pair = threadIdx.x;
  for (int i = threadIdx.x; i < SEGMENT; i += THREADS)
    key[i] = keys[first + i], place[i] = first + i;
  __syncthreads ();
  for (int size = 2; size <= SEGMENT; size *= 2)
    for (int gap = size / 2; gap; gap /= 2)
      {
        int low = 2 * pair - (pair & (gap - 1)), high = low + gap;
        if ((key[low] > key[high]) == !(low & size))
          {
            unsigned low_key = key[low];
            int low_place = place[low];
            key[low] = key[high], place[low] = place[high];
            key[high] = low_key, place[high] = low_place;
          }
        __syncthreads ();
      }
  for (int i = threadIdx.x; i < SEGMENT; i += THREADS)
    sorted[first + i] = key[i], places[first + i] = place[i];
}

static void
sort_segments ()
{
  sort_kernel<<<SEGMENTS, THREADS>>> (all_keys, all_sorted, all_places);
  REQUIRE (cudaDeviceSynchronize () == cudaSuccess);
}

int
main ()
{
  static unsigned keys[KEYS];
  static int places[KEYS];
  for (int i = 0; i < KEYS; i++)
    keys[i] = key_at (i);
  REQUIRE (cudaMalloc (&all_keys, sizeof keys) == cudaSuccess);
  REQUIRE (cudaMalloc (&all_sorted, sizeof keys) == cudaSuccess);
  REQUIRE (cudaMalloc (&all_places, sizeof places) == cudaSuccess);
  cudaMemcpy (all_keys, keys, sizeof keys, cudaMemcpyHostToDevice);

  double seconds = median_seconds (sort_segments);
  cudaMemcpy (keys, all_sorted, sizeof keys, cudaMemcpyDeviceToHost);
  cudaMemcpy (places, all_places, sizeof places, cudaMemcpyDeviceToHost);
  check_sorted (keys, places);
  report ("bitonic", seconds * 1e6, "us");
}
