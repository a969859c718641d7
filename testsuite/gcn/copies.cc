/* The route that each copy takes.  */

#include "testsuite/gcn/machine.h"

#include <dlfcn.h>
#include <elf.h>
#include <set>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <sys/mman.h>

using namespace test;

using hops = std::vector<std::string>;

/* Collects, from now on, each copy that is given to a copy engine.  */
static hops &
watch_engines ()
{
  static hops seen;
  seen.clear ();
  hsa_spy::watch ("hsa_amd_memory_async_copy", [] (const auto &a) {
    seen.push_back (agent_name (a[3]) + " to " + agent_name (a[1]));
  });
  return seen;
}

static size_t
grants ()
{
  return hsa_spy::calls ("hsa_amd_agents_allow_access");
}

/* Copies SIZE bytes, checks them, and tells which way they went.  */
static hops
copy_across (device &to, char *dst, device &from, char *src, size_t size)
{
  static unsigned seed;
  bytes sent = pattern (size, ++seed), received (size);
  from.upload (src, sent.data (), size);
  hops &seen = watch_engines ();
  CHECK (
      extension ().copy_across (to.ord, from.ord, { dst, src, size }, nullptr));
  hops taken = seen;
  to.download (received.data (), dst, size);
  CHECK (received == sent);
  return taken;
}

static hops
copy_across (device &to, device &from, size_t size)
{
  return copy_across (to, to.alloc (size), from, from.alloc (size), size);
}

static const hops direct = { "gpu 0 to gpu 1" },
                  staged = { "gpu 0 to host", "host to gpu 1" };

TEST_CASE ("a copy within a GPU, or between peers, is one asynchronous copy")
{
  emulate ("GPUS", "2");
  session first, second (1);
  CHECK (copy_across (first, first, 100 * kib) == hops{ "gpu 0 to gpu 0" });

  char *dst = second.alloc (100 * kib), *src = first.alloc (100 * kib);
  size_t before = grants ();
  CHECK (copy_across (second, dst, first, src, 100 * kib) == direct);
  CHECK (grants () == before);
  CHECK (hsa_spy::calls ("hsa_memory_copy") == 0);
}

TEST_CASE ("a copy between GPUs that can never meet is staged")
{
  emulate ("GPUS", "2");
  emulate ("PEERS", "none");
  session first, second (1);
  CHECK (copy_across (second, first, kib) == staged);
  size_t before = grants ();
  CHECK (copy_across (second, first, 128 * kib + 1).size () == 6);
  CHECK (grants () == before);
}

TEST_CASE ("with GOMP_GCN_PEER off, a copy between peers is staged")
{
  emulate ("GPUS", "2");
  setenv ("GOMP_GCN_PEER", "off", 1);
  session first, second (1);
  CHECK (copy_across (second, first, kib) == staged);
}

TEST_CASE ("a copy is staged for as long as its grant is refused")
{
  emulate ("GPUS", "2");
  session first, second (1);
  hsa_spy::fail ("hsa_amd_agents_allow_access",
                 HSA_STATUS_ERROR_OUT_OF_RESOURCES, 1, 3);
  char *dst = second.alloc (3 * kib), *src = first.alloc (3 * kib);
  CHECK (copy_across (second, dst, first, src, kib) == staged);
  CHECK (copy_across (second, dst, first, src, kib) == direct);
}

TEST_CASE ("memory that the plugin did not allocate is granted on demand, once")
{
  emulate ("GPUS", "2");
  session first, second (1);
  constexpr size_t size = GCN_JOB_VARIABLE_SIZE;
  char *dst = second.filled (size, 0);
  CHECK (second.holds (dst, size, 0));

  void *foreign = nullptr;
  REQUIRE (hsa_amd_memory_pool_allocate (
               find_pool (gpu_agent (0),
                          HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED),
               kib, 0, &foreign)
           == HSA_STATUS_SUCCESS);
  size_t before = grants ();
  for (int i = 0; i < 2; i++)
    CHECK (copy_across (second, dst, first, static_cast<char *> (foreign) + 8,
                        size)
           == direct);
  CHECK (grants () == before + 1);

  /* The loader may have granted a variable already.  */
  loaded_image loaded
      = first.load (fixture::make_image (fixture::model::openmp).code);
  auto *variable = static_cast<char *> (loaded.function (variable_index));
  before = grants ();
  for (int i = 0; i < 2; i++)
    CHECK (copy_across (second, dst, first, variable, size) == direct);
  CHECK (grants () <= before + 1);
}

/* The queue is the source's in one round and the destination's in the other. */
static void
check_queued_copy (const char *peers, const hops &expected)
{
  emulate ("GPUS", "2");
  emulate ("PEERS", peers);
  session first, second (1);
  for (session *carrier : { &first, &second })
    {
      char *src = first.filled (kib, 7), *dst = second.filled (kib, 0);
      queue q = carrier->make_queue ();
      work delay;
      carrier->enqueue (q, delay.held ());
      hops &seen = watch_engines ();
      CHECK (extension ().copy_across (1, 0, { dst, src, kib }, q));
      CHECK (!carrier->is_idle (q));
      CHECK (seen.empty ());

      delay.release ();
      carrier->synchronize (q);
      CHECK (seen == expected);
      CHECK (second.holds (dst, kib, 7));
    }
}

TEST_CASE ("a direct copy between GPUs is an entry of either's queue")
{
  check_queued_copy ("all", direct);
}

TEST_CASE ("a staged copy between GPUs is an entry of either's queue")
{
  check_queued_copy ("none", staged);
}

/* Sends SIZE bytes there and back, and tells in how many pieces.  */
static size_t
round_trip (device &gpu, size_t size)
{
  char *block = gpu.alloc (size);
  bytes sent = pattern (size, 1), received (size);
  hops &seen = watch_engines ();
  gpu.upload (block, sent.data (), size);
  gpu.download (received.data (), block, size);
  CHECK (received == sent);
  return seen.size () / 2;
}

TEST_CASE ("small host memory is staged, and large is pinned if it can be")
{
  session gpu;
  CHECK (round_trip (gpu, 64 * kib) == 1);
  CHECK (fixture::pageable_copies () == 0);
  CHECK (round_trip (gpu, 256 * kib + 1) == 1);
  CHECK (fixture::pageable_copies () == 2);
  CHECK (hsa_spy::calls ("hsa_amd_memory_unlock") == 2);

  hsa_spy::fail ("hsa_amd_memory_lock_to_pool", HSA_STATUS_ERROR);
  CHECK (round_trip (gpu, 256 * kib + 1) == 5);
}

TEST_CASE ("with GOMP_GCN_PIN off, nothing of the program's is pinned")
{
  setenv ("GOMP_GCN_PIN", "off", 1);
  session gpu;
  CHECK (round_trip (gpu, 256 * kib) == 4);
  CHECK (fixture::pageable_copies () == 0);
}

TEST_CASE ("one read-only array can go to two GPUs at once")
{
  emulate ("GPUS", "2");
  session first, second (1);
  constexpr size_t size = 256 * kib;
  void *array = mmap (nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memset (array, 9, size);
  REQUIRE (mprotect (array, size, PROT_READ) == 0);
  /* ROCr may abort if it lists the grants while the other thread unpins.  */
  hsa_spy::watch ("hsa_amd_pointer_info", [array] (const auto &a) {
    if (a[0] == reinterpret_cast<uintptr_t> (array))
      CHECK (a[4] == 0);
  });
  in_threads (2, [&] (int ord) {
    session &gpu = ord ? second : first;
    char *block = gpu.alloc (size);
    for (int i = 0; i < 10; i++)
      gpu.upload (block, array, size);
    CHECK (gpu.holds (block, size, 9));
  });
}

TEST_CASE ("a small queued upload takes its data at the call")
{
  session gpu;
  queue q = gpu.make_queue ();
  char *block = gpu.alloc (8);
  work delay;
  gpu.enqueue (q, delay.held ());
  bytes temporary (8, 1);
  gpu.upload (q, block, temporary.data (), 8);
  temporary.assign (8, 2);
  delay.release ();
  gpu.synchronize (q);
  CHECK (gpu.holds (block, 8, 1));
}

/* Makes the job's code say that it runs in either mode, as it does here.  */
static void
allow_xnack (fixture::model kind)
{
  const auto &data
      = *static_cast<const image_data *> (fixture::make_image (kind).code.data);
  char *mode = const_cast<char *> (data.code->bytes)
               + offsetof (Elf64_Ehdr, e_flags) + 1;
  const size_t offset = reinterpret_cast<uintptr_t> (mode) % getpagesize ();
  REQUIRE (mprotect (mode - offset, offset + 1, PROT_READ | PROT_WRITE) == 0);
  *mode = static_cast<char> ((*mode & ~3) | 1);
}

TEST_CASE ("with XNACK, a queued upload reads what the kernel before it wrote")
{
  setenv ("HSA_XNACK", "1", 1);
  emulate ("DELAY_US", "20000");
  allow_xnack (fixture::model::openmp);
  allow_xnack (fixture::model::openacc);
  session gpu;
  queue q = gpu.make_queue ();
  char *block = gpu.alloc (8);
  bytes source (8, 1);
  work writer;
  gpu.enqueue (q, writer.fills (source.data (), 8, 2));
  gpu.upload (q, block, source.data (), 8);
  gpu.synchronize (q);
  CHECK (gpu.holds (block, 8, 2));
}

/* The model of the caches would object to a missing fence.  */
TEST_CASE ("the data of a call to the host goes by the copy engines")
{
  session gpu;
  char *counter = gpu.filled (sizeof (long), 0);
  hops &seen = watch_engines ();
  gpu.run (work ().calls_host (2, counter));
  CHECK (std::set (seen.begin (), seen.end ())
         == std::set<std::string>{ "gpu 0 to host", "host to gpu 0" });
  CHECK (hsa_spy::calls ("hsa_memory_copy") == 0);
  CHECK (gpu.read_counter (counter) == 2);
}

TEST_CASE ("a large copy is a blit only while no kernel runs")
{
  setenv ("GOMP_OFFLOAD_COPY_THREADS", "1", 1);
  session gpu;
  char *block = gpu.alloc (2 * mib);
  const bytes data = pattern (2 * mib, 1);
  hops &seen = watch_engines ();
  gpu.upload (block, data.data (), data.size ());

  work running;
  gpu.enqueue (gpu.make_queue (), running.held ());
  gpu.upload (block, data.data (), data.size ());
  CHECK (seen == hops{ "gpu 0 to gpu 0", "host to gpu 0" });
}

TEST_CASE ("the parts of a large copy queue up on the engine")
{
  emulate ("DELAY_US", "20000");
  session gpu;
  char *block = gpu.alloc (8 * mib);
  const bytes data = pattern (8 * mib, 1);
  size_t parts = 0, chained = 0;
  hsa_spy::watch ("hsa_amd_memory_async_copy", [&] (const auto &a) {
    parts++;
    chained += static_cast<uint32_t> (a[5]);
  });
  gpu.upload (block, data.data (), data.size ());
  hsa_spy::watch ("hsa_amd_memory_async_copy", nullptr);

  /* With one processor there is one part.  */
  CHECK (parts > 0);
  CHECK ((parts == 1 || chained > 0));
}

/* ROCr 6.1, which has a separate thunk, does not say which GPUs are APUs.  */
TEST_CASE ("on an APU a large copy is not staged"
           * doctest::skip (dlopen ("libhsakmt.so.1", RTLD_LAZY | RTLD_NOLOAD)))
{
  emulate ("APU", "1");
  session gpu;
  char *block = gpu.alloc (8 * mib);
  const bytes data = pattern (8 * mib, 1);
  hops &seen = watch_engines ();
  gpu.upload (block, data.data (), data.size ());
  CHECK (seen == hops{ "gpu 0 to gpu 0" });
}

TEST_CASE ("pinning asks for the fine-grained pool")
{
  setenv ("HSA_USE_SVM", "1", 1);
  emulate ("TRACE", "1");
  outcome child = in_child ([] {
    session gpu;
    const bytes data = pattern (100 * kib, 1);
    bytes back (data.size ());
    char *block = gpu.alloc (data.size ());
    gpu.upload (block, data.data (), data.size ());
    gpu.download (back.data (), block, back.size ());
    CHECK (back == data);
  });
  /* The flags are "coherent" and "extended coherent".  */
  CHECK (child.status == 0);
  CHECK (child.output == containing{ "set SVM flags 0x2 on 106496 bytes" });
  CHECK (child.output.find ("set SVM flags 0x80 on 106496")
         == std::string::npos);
}

TEST_CASE ("everything is waited for, however late it completes")
{
  emulate ("GPUS", "2");
  emulate ("PEERS", "none");
  emulate ("DELAY_US", "3000");
  session first, second (1);
  CHECK (round_trip (first, kib) == 1);
  CHECK (round_trip (first, 100 * kib) == 1);
  CHECK (copy_across (second, first, 100 * kib).size () == 4);

  queue q = first.make_queue ();
  char *in = first.alloc (kib), *out = first.alloc (kib);
  bytes sent = pattern (kib, 2), received (kib);
  work kernel;
  first.upload (q, in, sent.data (), kib);
  first.enqueue (q, kernel.copies (out, in, kib));
  first.download (q, received.data (), out, kib);
  first.synchronize (q);
  CHECK (received == sent);
}

TEST_CASE ("a box is one copy, unless the engine cannot take it")
{
  session gpu;
  constexpr size_t pitch = 32, rows = 6, size = 4 * rows * pitch;
  bytes host = pattern (size, 1), back (size), expected (size);
  char *first = gpu.filled (size, 0), *second = gpu.filled (size, 0);

  /* A box of 5 by 3 by 2, at (X, 2, 1).  */
  auto copy_box = [] (int dst_ord, void *dst, size_t dst_x, int src_ord,
                      const void *src, size_t src_x, size_t src_pitch = 32) {
    return PLUGIN (memcpy3d) (dst_ord, src_ord, 5, 3, 2, dst, dst_x, 2, 1,
                              pitch, rows, src, src_x, 2, 1, src_pitch, rows);
  };
  CHECK (copy_box (0, first, 3, -1, host.data (), 1) == 1);
  CHECK (copy_box (0, second, 8, 0, first, 3) == 1);
  CHECK (copy_box (-1, back.data (), 6, 0, second, 8) == 1);
  CHECK (hsa_spy::successes ("hsa_amd_memory_async_copy_rect") == 3);
  for (size_t plane = 1; plane < 3; plane++)
    for (size_t row = 2; row < 5; row++)
      {
        size_t start = (plane * rows + row) * pitch;
        memcpy (&expected[start + 6], &host[start + 1], 5);
      }
  CHECK (back == expected);

  constexpr int row_by_row = -1;
  CHECK (copy_box (0, first, 0, -1, host.data (), 0, pitch - 1) == row_by_row);
  hsa_spy::fail ("hsa_amd_memory_async_copy_rect",
                 HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  CHECK (copy_box (0, first, 0, -1, host.data (), 0) == row_by_row);
}
