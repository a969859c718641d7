/* Sharing streams, and their implicit order, with a program that uses CUDA.  */

#include "testsuite/nvptx/program.h"

#include <cstring>

using namespace test;
using namespace fake_cuda;

static CUstream
new_stream (unsigned flags)
{
  CUstream made = nullptr;
  CHECK_CUDA (cuStreamCreate (&made, flags));
  return made;
}

static CUstream
stream_of (queue q)
{
  return static_cast<CUstream> (PLUGIN (openacc_cuda_get_stream) (q));
}

/* Holds ON, and has the program fill the first KiB of BLOCK with nines there.
 */
static void
start_held_fill (CUstream on, char *block)
{
  hold (on);
  CHECK_CUDA (cuMemcpyHtoDAsync_v2 (device_address (block),
                                    bytes (kib, 9).data (), kib, on));
}

TEST_CASE ("a synchronous upload waits for the program's blocking streams")
{
  probing gpu;
  char *block = gpu.alloc (kib);
  for (CUstream on : { CUstream{}, new_stream (CU_STREAM_DEFAULT) })
    {
      start_held_fill (on, block);
      {
        background update (
            [&] { gpu.upload (block, bytes (kib, 1).data (), kib); });
        CHECK (update.is_blocked ());
        release (on);
      }
      CHECK (gpu.holds (block, kib, 1));
    }
}

TEST_CASE ("a synchronous download follows kernels that nobody waited for")
{
  session gpu;
  char *block = gpu.filled (kib, 0);
  work writer;
  gpu.enqueue (gpu.make_queue (), writer.fills (block, kib, 4).held ());
  background reader ([&] { CHECK (gpu.holds (block, kib, 4)); });
  CHECK (reader.is_blocked ());
  writer.release ();
}

TEST_CASE ("every kind of launch follows the program's default-stream work")
{
  session gpu;
  queue q = gpu.make_queue ();
  for (int way = 0; way < 3; way++)
    {
      CAPTURE (way);
      char *source = gpu.filled (kib, 0), *result = gpu.alloc (kib);
      CHECK_CUDA (cuCtxSynchronize ());
      start_held_fill (nullptr, source);
      work reader;
      reader.copies (result, source, kib);
      {
        background launcher ([&] {
          if (way == 0)
            gpu.run (reader);
          else
            gpu.enqueue (way == 1 ? q : nullptr, reader);
        });
        CHECK (reader.is_kept_waiting ());
        release (nullptr);
      }
      CHECK (gpu.holds (result, kib, 9));
    }
}

TEST_CASE ("the program's default-stream work follows an OpenACC queue")
{
  session gpu;
  queue q = gpu.make_queue ();
  unsigned flags = CU_STREAM_NON_BLOCKING;
  CHECK_CUDA (cuStreamGetFlags (stream_of (q), &flags));
  CHECK (flags == CU_STREAM_DEFAULT);

  work kernel;
  gpu.enqueue (q, kernel.held ());
  CHECK (cuStreamQuery (nullptr) == CUDA_ERROR_NOT_READY);
}

TEST_CASE ("a nowait region follows an upload that has yet to land")
{
  session gpu;
  char *block = gpu.alloc (kib), *result = gpu.alloc (kib);
  work reader;
  task token;
  launch_arguments size;
  gpu.upload (block, bytes (kib, 3).data (), kib);
  start_nowait (gpu.openmp.kernel, reader.copies (result, block, kib).record,
                size.words, &token);
  CHECK (eventually ([&] { return token.completions == 1; }));
  CHECK (gpu.holds (result, kib, 3));
}

TEST_CASE ("a thread that awaits another's stalled upload then sees its data")
{
  probing gpu;
  char *block = gpu.alloc (kib);
  bytes data (kib, 8);
  start_held_fill (nullptr, block);
  queue q = extension ().lease_queue (0);
  CHECK (extension ().upload (q, { block, data.data (), kib }));
  uint64_t ticket = extension ().mark (q);
  {
    background finder ([&] {
      CHECK (extension ().wait (q, ticket));
      bytes seen (kib);
      CHECK_CUDA (cuMemcpyDtoHAsync_v2 (seen.data (), device_address (block),
                                        kib,
                                        new_stream (CU_STREAM_NON_BLOCKING)));
      CHECK (seen == data);
    });
    CHECK (finder.is_blocked ());
    release (nullptr);
  }
  gpu.synchronize (q);
  extension ().return_queue (q);
}

TEST_CASE (
    "a queue whose stream the program has is busy with the program's work")
{
  probing gpu;
  queue q = gpu.make_queue ();
  CUstream stream = stream_of (q);
  CHECK (gpu.is_idle (q));

  std::atomic<bool> called = false;
  start_held_fill (stream, gpu.alloc (kib));
  gpu.then (q, [&] { called = true; });
  CHECK (!gpu.is_idle (q));
  background waiter ([&] { gpu.synchronize (q); });
  CHECK (waiter.is_blocked ());
  CHECK (!called);
  release (stream);
  CHECK (waiter.finishes ());
  CHECK (called);
}

TEST_CASE ("a download is complete once the program has waited for the stream")
{
  probing gpu;
  queue q = gpu.make_queue ();
  bytes host (16);
  gpu.download (q, host.data (), gpu.filled (16, 2), 16);
  CHECK_CUDA (cuStreamSynchronize (stream_of (q)));
  CHECK (host == bytes (16, 2));
}

TEST_CASE ("a stream that the program supplies is used, but only borrowed")
{
  CUstream own;
  CUcontext primary;
  {
    probing gpu;
    CHECK_CUDA (cuDevicePrimaryCtxRetain (&primary, 0));
    own = new_stream (CU_STREAM_NON_BLOCKING);
    queue q = gpu.make_queue ();
    CHECK (PLUGIN (openacc_cuda_set_stream) (q, own) == 1);
    CHECK (stream_of (q) == own);
    CHECK (gpu.openacc_shape ({ 1, 1, 32 }, q).stream == own);
    CHECK (PLUGIN (openacc_cuda_set_stream) (q, new_stream (CU_STREAM_DEFAULT))
           == 1);
  }
  CHECK_CUDA (cuStreamQuery (own));
  CHECK (leaks () == "1 contexts; 2 streams; ");
}

TEST_CASE ("only its queue touches a supplied stream, which may be gone")
{
  probing gpu;
  queue q = gpu.make_queue ();
  CUstream own = new_stream (CU_STREAM_DEFAULT);
  CHECK (PLUGIN (openacc_cuda_set_stream) (q, own) == 1);
  gpu.openacc_shape ({ 1, 1, 32 }, q);
  CHECK_CUDA (cuStreamDestroy_v2 (own));
  gpu.free (gpu.alloc (kib));
  CHECK (gpu.alloc (kib));
  CHECK (gpu.shut_down ());
}

TEST_CASE ("a block freed under the program's own work is held back")
{
  probing gpu;
  queue q = gpu.make_queue ();
  CUstream shared = new_stream (CU_STREAM_DEFAULT);
  CHECK (PLUGIN (openacc_cuda_set_stream) (q, shared) == 1);

  size_t size = kib;
  for (CUstream on : { CUstream{}, new_stream (CU_STREAM_DEFAULT), shared,
                       new_stream (CU_STREAM_NON_BLOCKING) })
    {
      size *= 2;
      char *block = gpu.alloc (size);
      start_held_fill (on, block);
      gpu.free (block);
      CHECK (gpu.alloc (size) != block);
      release (on);
      CHECK_CUDA (cuCtxSynchronize ());
      CHECK (gpu.alloc (size) == block);
    }
}

TEST_CASE ("on an old driver, such a block is reused once the work has ended")
{
  probing gpu;
  CUstream on = new_stream (CU_STREAM_NON_BLOCKING);
  char *block = gpu.alloc (kib);
  CHECK_CUDA (cuCtxSynchronize ());
  start_held_fill (on, block);
  gpu.free (block);
  fail_call ("cuCtxRecordEvent", 1, CUDA_ERROR_NOT_SUPPORTED);
  background next ([&] { CHECK (gpu.alloc (kib) == block); });
  CHECK (next.is_blocked ());
  release (on);
}

TEST_CASE ("a box, and a large upload, have landed when their calls return")
{
  probing gpu;
  CUstream reader = new_stream (CU_STREAM_NON_BLOCKING);
  char *from = gpu.filled (mib, 1), *to = gpu.filled (mib, 0);
  auto last_byte = [&] {
    char seen = 0;
    CHECK_CUDA (
        cuMemcpyDtoHAsync_v2 (&seen, device_address (to + mib - 1), 1, reader));
    return seen;
  };
  auto copy_box = [&] (int src_ord, const void *src) {
    return PLUGIN (memcpy2d) (0, src_ord, 8, kib, to, kib - 8, 0, kib, src, 0,
                              0, kib);
  };
  CHECK (copy_box (0, from) == 1);
  CHECK (last_byte () == 1);
  CHECK (copy_box (-1, bytes (mib, 2).data ()) == 1);
  CHECK (last_byte () == 2);
  gpu.upload (to, bytes (mib, 3).data (), mib);
  CHECK (last_byte () == 3);
}

TEST_CASE ("each block is a whole allocation of the driver's")
{
  probing gpu;
  for (size_t size : { 1ul, 1ul, 300ul, mib, 1ul })
    {
      gpu.free (gpu.alloc (4 * size));
      CUdeviceptr block = device_address (gpu.alloc (size)), start = 0;
      CHECK_CUDA (cuMemGetAddressRange_v2 (&start, nullptr, block));
      CHECK (start == block);
    }
}

TEST_CASE ("by default the cache leaves most of the GPU to other libraries")
{
  probing gpu;
  size_t part = machine ().memory / 16;
  char *blocks[14];
  for (char *&block : blocks)
    block = gpu.alloc (part);
  for (char *block : blocks)
    gpu.free (block);
  CUdeviceptr theirs;
  CHECK_CUDA (cuMemAlloc_v2 (&theirs, 12 * part));
}

/* How often the driver has been asked to make or destroy something, or to wait
   for the whole context.  */
static size_t
costly_calls ()
{
  size_t count = 0;
  for (const char *name :
       { "cuMemAlloc", "cuMemFree", "cuMemHostAlloc", "cuMemFreeHost",
         "cuStreamCreate", "cuStreamDestroy", "cuEventCreate", "cuEventDestroy",
         "cuCtxSynchronize" })
    count += calls (name);
  return count;
}

TEST_CASE ("a steady loop of wide regions makes no memory, stream or event")
{
  /* The stacks of such a GPU are far above what GCC's own plugin keeps.  */
  machine ().multiprocessors = 132;
  machine ().memory = size_t{ 80 } << 30;
  probing gpu;
  size_t stacks = 0;
  auto region = [&] {
    char *block = gpu.filled (kib, 1);
    gpu.run (
        [&] (char *, size_t per_warp) {
          stacks = this_launch ().grid[0] * this_launch ().block[1] * per_warp;
        },
        launch_arguments (0, 0));
    CHECK (gpu.holds (block, kib, 1));
    gpu.free (block);
  };
  region ();
  region ();
  size_t before = costly_calls ();
  for (int i = 0; i < 50; i++)
    region ();
  CHECK (stacks > 128 * mib);
  CHECK (costly_calls () == before);
}

TEST_CASE ("a steady loop of queue waits and calls to the host makes nothing")
{
  session gpu;
  queue first = gpu.make_queue (), second = gpu.make_queue ();
  char *counter = gpu.filled (sizeof (long), 0);
  auto round = [&] {
    work kernel;
    gpu.enqueue (first, kernel.held ());
    CHECK (PLUGIN (openacc_async_serialize) (first, second));
    gpu.then (second, [] {});
    kernel.release ();
    gpu.synchronize (second);
    gpu.run (work ().calls_host (2, counter));
  };
  /* The queues that are lent may swap roles.  */
  for (int i = 0; i < 3; i++)
    round ();
  size_t before = costly_calls ();
  for (int i = 0; i < 30; i++)
    round ();
  CHECK (costly_calls () == before);
}

TEST_CASE ("events do not pile up when only the program waits for a stream")
{
  probing gpu;
  queue q = gpu.make_queue ();
  CUstream stream = stream_of (q);
  char *block = gpu.alloc (1);
  for (int i = 0; i < 1000; i++)
    {
      gpu.upload (q, block, "x", 1);
      CHECK_CUDA (cuStreamSynchronize (stream));
    }
  CHECK (live ().events < 500);
}

TEST_CASE ("a kernel that calls the host, and its copies, have streams apart")
{
  setenv ("GOMP_OFFLOAD_OVERLAP", "off", 1);
  session gpu;
  char *counter = gpu.filled (sizeof (long), 0);
  gpu.on_host_call = [&] {
    unsigned flags = CU_STREAM_DEFAULT;
    CHECK_CUDA (cuStreamGetFlags (stream_of (gpu.reverse_queue), &flags));
    CHECK (flags == CU_STREAM_NON_BLOCKING);

    /* The kernel is running, so it is on neither of these.  */
    CHECK_CUDA (cuStreamQuery (stream_of (gpu.reverse_queue)));
    CHECK_CUDA (cuStreamQuery (nullptr));
  };
  gpu.run (work ().calls_host (1, counter));
  CHECK (gpu.host_calls == 1);
}
