/* An OpenMP program that shares the GPU with a CUDA library.  */
/* { dg-require-effective-target offload_target_nvptx } */

#include "support/capture.h"
#include "support/cases.h"
#include "support/cuda-driver.h"
#include "support/openmp.h"
#include "support/threads.h"
#include <sys/wait.h>

/* The library starts after the first region.  */
CASE (library_afterwards)
{
  int x = increment (0);
  use_primary_context ();
  CHECK (increment (x) == 2);
}

/* The second region is launched in the middle of the capture.  */
CASE (graph_capture_beside_deferred_regions)
{
  /* { dg-runtimes full } */
  static int x;
  CHECK (increment (0) == 1);
  if (!dlsym (dlopen ("libcuda.so.1", RTLD_NOW), "cuStreamEndCapture"))
    puts ("the driver cannot capture graphs"), exit (77);
  void *stream, *word, *graph;
  CUDA (cuStreamCreate, &stream, 0);
  CUDA (cuMemAlloc_v2, &word, 4);
  for (int k = 0; k < 2; k++)
    {
#pragma omp target map(x) nowait depend(inout : x)
      linger (0.05), x += on_device ();
    }
  CUDA (cuStreamBeginCapture_v2, stream, 0);
  usleep (300000);
  CUDA (cuMemsetD32Async, word, 0, 1, stream);
  CUDA (cuStreamEndCapture, stream, &graph);
#pragma omp taskwait
  CHECK (x == 2);
}

/* The library's work on the default stream comes between the two regions.  */
CASE (deferred_region_follows_default_stream)
{
  static int seen;
  int *word = omp_target_alloc (sizeof *word, 0);
#pragma omp target is_device_ptr(word) map(seen) nowait depend(out : seen)
  linger (0.05), seen = 0;
  fill_later (word, 7, 1);
#pragma omp target is_device_ptr(word) map(seen) nowait depend(out : seen)
  seen = *word * on_device ();
#pragma omp taskwait
  CHECK (seen == 7);
}

/* This is what cudaDeviceReset does.  */
static void
reset_device (void)
{
  CUDA (cuDevicePrimaryCtxReset_v2, 0);
}

CASE (start_again_after_reset)
{
  /* { dg-runtimes full } */
  for (int round = 0; round < 3; round++)
    {
      if (round == 2)
        {
          void *first = omp_target_alloc (MIB, 0);
          CHECK (first);
          omp_target_free (first, 0);
        }
      int x = increment (round);
#pragma omp parallel num_threads(1)
#pragma omp target nowait map(x)
      x += on_device ();
      CHECK (x == round + 2);
      void *block = omp_target_alloc (8 * MIB, 0);
      if (round != 1)
        omp_target_free (block, 0);
      reset_device ();
      if (round == 1)
        omp_target_free (block, 0);
    }
}

CASE (reset_leaves_no_threads)
{
  /* { dg-runtimes full } */
  static int x;
  for (int round = 0; round < 6; round++)
    {
#pragma omp target nowait map(x)
      x += on_device ();
#pragma omp taskwait
      /* The thread that ran the region has yet to leave the driver.  */
      usleep (20000);
      reset_device ();
    }
  CHECK (x == 6 && count_our_threads () <= 6);
}

static void
use_data_after_reset (void)
{
  static int x;
#pragma omp target enter data map(to : x)
  reset_device ();
#pragma omp target map(x)
  x++;
}

CASE (data_lost_by_reset)
{
  struct outcome run = capture (use_data_after_reset);
  CHECK (run.status == 1);
  CHECK (matches (run.output, "has reset or destroyed the CUDA context") >= 1);
  CHECK (increment (0) == 1);
}

static void
check_offloads_in (void *expected)
{
  void *block = omp_target_alloc (64, 0), *owner, *current;
  CHECK (block && increment (1) == 2);
  CUDA (cuPointerGetAttribute, &owner, CU_POINTER_ATTRIBUTE_CONTEXT, block);
  CUDA (cuCtxGetCurrent, &current);
  CHECK (owner == expected && current == expected);
  omp_target_free (block, 0);
}

CASE (primary_context_is_used)
{
  void *primary;
  CHECK (increment (0) == 1);
  CUDA (cuDevicePrimaryCtxRetain, &primary, 0);
  check_offloads_in (primary);
  /* Even a request that the cache serves binds the context again.  */
  CUDA (cuCtxSetCurrent, NULL);
  check_offloads_in (primary);
}

CASE (own_context_is_adopted)
{
  void *own;
  CUDA (cuInit, 0);
  CUDA (cuCtxCreate_v2, &own, 0, 0);
  check_offloads_in (own);
}

/* An update waits for the default stream, as the driver's own copy does.  Under
   libgomp a small one may land a moment after it returns, but needs no further
   call to do so.  */
CASE (update_is_synchronous)
{
  int x = increment (0);
  void *stream;
  CUDA (cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
#pragma omp target data map(to : x)
  {
    void *address = omp_get_mapped_ptr (&x, 0);
    fill_later (address, 5, 1);
    x = 6;
#pragma omp target update to(x)
    int seen = read_word (address, stream);
    CHECK (seen == 5 || seen == 6);
    while (seen == 5)
      seen = read_word (address, stream);
    CHECK (seen == 6);
    CUDA (cuCtxSynchronize);
    CHECK (read_word (address, stream) == 6);
  }
}

/* The host may learn of such a region's end from its result alone.  */
CASE (short_reduction_has_ended)
{
  enum
  {
    COUNT = 4096
  };
  int *pinned;
  use_primary_context ();
  CUDA (cuMemHostAlloc, &pinned, COUNT * sizeof *pinned, 0);
  for (int round = 1; round <= 20; round++)
    {
      int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)            \
    is_device_ptr(pinned)
      for (int i = 0; i < COUNT; i++)
        {
          pinned[i] = round;
          sum += on_device ();
        }
      for (int i = COUNT; i-- > 0;)
        CHECK (pinned[i] == round);
      CHECK (sum == COUNT);
    }
}

/* As in a GPU-aware MPI, a non-blocking stream sees each copy at once.  */
CASE (copies_have_landed)
{
  /* { dg-runtimes full } */
  enum
  {
    ROWS = 4096,
    LAST = 16 * (ROWS - 1)
  };
  static int data[16 * ROWS];
  const size_t face[] = { ROWS, 1 }, zero[] = { 0, 0 }, shape[] = { ROWS, 16 };
  const int host = omp_get_initial_device ();
  void *stream;
  CHECK (increment (0) == 1);
  CUDA (cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);

  data[LAST] = 1;
#pragma omp target enter data map(to : data)
  int *from = omp_get_mapped_ptr (data, 0),
      *to = omp_target_alloc (sizeof data, 0);
  CHECK (read_word (from + LAST, stream) == 1);
  omp_target_memcpy_rect (to, from, 4, 2, face, zero, zero, shape, shape, 0, 0);
  CHECK (read_word (to + LAST, stream) == 1);

  data[LAST] = 2;
#pragma omp target update to(data[LAST : 1])
  CHECK (read_word (from + LAST, stream) == 2);
  omp_target_memcpy_rect_async (to, from, 4, 2, face, zero, zero, shape, shape,
                                0, 0, 0, NULL);
#pragma omp taskwait
  CHECK (read_word (to + LAST, stream) == 2);

  omp_target_memcpy (to, &(int){ 3 }, 4, 0, 0, 0, host);
  CHECK (read_word (to, stream) == 3);
}

/* An array that a library has put together from two allocations.  */
CASE (copy_across_mapped_chunks)
{
  const size_t chunk = 2 * MIB, size = 2 * chunk;
  const int pinned_on_gpu_0[8] = { 1, 0, 1, 0 }, read_write[3] = { 1, 0, 3 };
  const int host = omp_get_initial_device ();
  char *joined, *sent = calloc (size, 1), *received = malloc (size);
  CHECK (increment (0) == 1);
  if (!dlsym (dlopen ("libcuda.so.1", RTLD_NOW), "cuMemMap"))
    {
      puts ("the emulator has no cuMemMap");
      exit (77);
    }
  CUDA (cuMemAddressReserve, &joined, size, 0, NULL, 0);
  for (size_t at = 0; at < size; at += chunk)
    {
      void *handle;
      CUDA (cuMemCreate, &handle, chunk, pinned_on_gpu_0, 0);
      CUDA (cuMemMap, joined + at, chunk, 0, handle, 0);
    }
  CUDA (cuMemSetAccess, joined, size, read_write, 1);

  char *plain = omp_target_alloc (size, 0);
  sent[size - 1] = 1;
  CHECK (omp_target_memcpy (joined, sent, size, 0, 0, 0, host) == 0);
  CHECK (omp_target_memcpy (plain, joined, size, 0, 0, 0, 0) == 0);
  CHECK (omp_target_memcpy (received, plain, size, 0, 0, host, 0) == 0);
  CHECK (memcmp (sent, received, size) == 0);
  CHECK (omp_target_memcpy (joined, sent, size, 1, 0, 0, host) != 0);
}

CASE (region_follows_default_stream)
{
  int x = 0;
#pragma omp target data map(tofrom : x)
  {
    fill_later (omp_get_mapped_ptr (&x, 0), 5, 1);
#pragma omp target map(alloc : x)
    x += on_device ();
  }
  CHECK (x == 6);
}

/* A freed block is not handed out while any stream may write it.  */
CASE (free_under_library_work)
{
  CHECK (increment (0) == 1);
  void *writers[2] = { NULL }, *stream;
  CUDA (cuStreamCreate, &writers[1], CU_STREAM_NON_BLOCKING);
  CUDA (cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  for (int k = 0; k < 2; k++)
    {
      void *old = omp_target_alloc (4096, 0);
      CUDA (cuLaunchHostFunc, writers[k], pause_stream, NULL);
      CUDA (cuMemsetD32Async, old, 5, 1024, writers[k]);
      omp_target_free (old, 0);

      void *fresh = omp_target_alloc (4096, 0);
      CUDA (cuMemsetD32Async, fresh, 6, 1024, stream);
      CUDA (cuCtxSynchronize);
      CHECK (read_word (fresh, stream) == 6);
    }
}

enum
{
  ARRAYS = 6
};

/* The second process: array K, whose handle comes on the standard input, must
   start with K + 1.  */
static void
read_arrays (void)
{
  use_primary_context ();
  for (int k = 0; k < ARRAYS; k++)
    {
      struct ipc_handle handle;
      void *address;
      CHECK (fread (&handle, sizeof handle, 1, stdin) == 1);
      CUDA (cuIpcOpenMemHandle_v2, &address, handle,
            CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
      CHECK (read_word (address, NULL) == k + 1);
      CUDA (cuIpcCloseMemHandle, address);
    }
}

/* Each mapped array, even in a recycled block, has a handle of its own.  */
CASE (arrays_open_by_ipc)
{
  if (getenv ("READ_ARRAYS"))
    {
      read_arrays ();
      return;
    }

  if (getenv ("GOMP_EMULATOR_GPUS"))
    {
      puts ("the emulator shares no memory between processes");
      exit (77);
    }

  FILE *handles = tmpfile ();
  CHECK (handles);
  for (int k = 0; k < ARRAYS; k++)
    {
      size_t n = (size_t)4 << 8 * (k / 2);
      int *array = calloc (n, sizeof *array);
#pragma omp target map(tofrom : array[ : n])
      array[0] = k + on_device ();
#pragma omp target enter data map(to : array[ : n])
      struct ipc_handle handle;
      CUDA (cuIpcGetMemHandle, &handle, omp_get_mapped_ptr (array, 0));
      CHECK (fwrite (&handle, sizeof handle, 1, handles) == 1);
    }
  rewind (handles);

  CHECK (setenv ("READ_ARRAYS", "1", 1) == 0);
  pid_t child = fork ();
  if (child == 0)
    {
      dup2 (fileno (handles), STDIN_FILENO);
      execl ("/proc/self/exe", "reader", __func__, NULL);
      _exit (127);
    }
  int status;
  CHECK (waitpid (child, &status, 0) == child && status == 0);
}

/* Takes and frees BYTES of the device, in blocks that a cache might keep.  */
static void
churn (size_t bytes)
{
  static void *blocks[1024];
  for (int k = 0; k < 1024; k++)
    CHECK ((blocks[k] = omp_target_alloc (bytes / 1024, 0)));
  for (int k = 0; k < 1024; k++)
    omp_target_free (blocks[k], 0);
}

CASE (cache_gives_way)
{
  /* { dg-exclusive "it takes most of the device's memory" } */
  /* { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "512" } */
  CHECK (increment (0) == 1);
  size_t all = free_memory (), most = all / 3 * 2;

  /* The library cannot ask for the cache, so that must be bounded.  */
  void *block;
  churn (most);
  CUDA (cuMemAlloc_v2, &block, most);
  CUDA (cuMemFree_v2, block);

  /* For a request of the program's own, it is emptied.  */
  block = omp_target_alloc (all - 64 * MIB, 0);
  CHECK (block);
  omp_target_free (block, 0);
}

CASE (idle_blocks_go_while_regions_run)
{
  /* { dg-exclusive "it watches the device's free memory" } */
  /* { dg-set-target-env-var GOMP_EMULATOR_MEMORY_MIB "512" } */
  CHECK (increment (0) == 1);
  void *block = omp_target_alloc (32 * MIB, 0);
  const size_t with_block = free_memory ();
  omp_target_free (block, 0);
  for (int round = 0; free_memory () < with_block + 16 * MIB; round++)
    {
      CHECK (round < 100);
#pragma omp target
      linger (0.2);
    }
}
