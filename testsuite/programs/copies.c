/* The copying routines, with a kernel as the witness of what arrived.  */

#include "support/cases.h"
#include "support/openmp.h"

enum
{
  MAX_RANK = 4,
  ELEMENTS = 4 * 5 * 6 * 7
};

/* Adds 1, on DEVICE, to the N bytes at ADDRESS.  */
static void
increment_bytes (unsigned char *address, size_t n, int device)
{
#pragma omp target teams distribute parallel for simd num_teams(2)             \
    is_device_ptr(address) device(device)
  for (size_t i = 0; i < n; i++)
    address[i] += on_device ();
}

static const size_t volume[MAX_RANK] = { 2, 3, 2, 3 };
static const struct shape
{
  size_t size[MAX_RANK], offset[MAX_RANK];
} host_shape = { { 4, 5, 6, 7 }, { 1, 2, 3, 1 } },
  first_shape = { { 5, 4, 7, 6 }, { 3, 0, 1, 2 } },
  second_shape = { { 7, 6, 4, 5 }, { 0, 1, 2, 0 } };

static void
copy_block (int rank, void *to, const struct shape *to_shape, int to_device,
            const void *from, const struct shape *from_shape, int from_device)
{
  CHECK (omp_target_memcpy_rect (to, from, sizeof (int), rank, volume,
                                 to_shape->offset, from_shape->offset,
                                 to_shape->size, from_shape->size, to_device,
                                 from_device)
         == 0);
}

/* Whether element number INDEX of an array of SHAPE lies in the block.  */
static int
in_block (int rank, const struct shape *shape, size_t index)
{
  for (int d = rank - 1; d >= 0; index /= shape->size[d--])
    if (index % shape->size[d] - shape->offset[d] >= volume[d])
      return 0;
  return index == 0;
}

/* A block goes to the device, on to an array of another shape, and back.  */
CASE (rectangles)
{
  int host = omp_get_initial_device (), device = omp_get_default_device ();
  int source[ELEMENTS], result[ELEMENTS];
  void *first = omp_target_alloc (sizeof source, device);
  void *second = omp_target_alloc (sizeof source, device);
  CHECK (first && second);

  for (int rank = 1; rank <= MAX_RANK; rank++)
    {
      for (int i = 0; i < ELEMENTS; i++)
        source[i] = i % 251 + (i / 251 << 8) + (rank << 16), result[i] = -1;
      copy_block (rank, first, &first_shape, device, source, &host_shape, host);
      copy_block (rank, second, &second_shape, device, first, &first_shape,
                  device);
      increment_bytes (second, sizeof source, device);
      copy_block (rank, result, &host_shape, host, second, &second_shape,
                  device);
      for (int i = 0; i < ELEMENTS; i++)
        CHECK (
            result[i]
            == (in_block (rank, &host_shape, i) ? source[i] + 0x01010101 : -1));
    }
  omp_target_free (first, device);
  omp_target_free (second, device);
}

/* Sizes on both sides of each power of two, at odd addresses, so that each way
   of staging a copy is taken.  */
CASE (sizes)
{
  enum
  {
    LARGEST = 4 << 20
  };
  int host = omp_get_initial_device (), device = omp_get_default_device ();
  unsigned char *source = malloc (LARGEST + 8), *result = malloc (LARGEST + 8);
  unsigned char *block = omp_target_alloc (LARGEST + 8, device);
  CHECK (source && result && block);

  for (size_t power = 2; power <= LARGEST; power *= 2)
    for (size_t n = power - 1; n <= power + 1; n++)
      {
        for (size_t i = 0; i < n; i++)
          source[1 + i] = (i + n) % 251;
        memset (result, 255, n + 3);
        CHECK (omp_target_memcpy (block, source, n, 3, 1, device, host) == 0);
        increment_bytes (block + 3 + n - 1, 1, device);
        CHECK (omp_target_memcpy (result, block, n, 2, 3, host, device) == 0);
        source[n]++;
        CHECK (memcmp (result + 2, source + 1, n) == 0);
        CHECK (result[1] == 255 && result[n + 2] == 255);
      }
  omp_target_free (block, device);
}
