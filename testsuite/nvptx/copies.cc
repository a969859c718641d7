/* Rectangular copies, memory that the program got from CUDA, and the messages
   for bad copies that GCC's tests match.  */

#include "testsuite/nvptx/program.h"

#include <algorithm>
#include <sched.h>

using namespace test;
using namespace fake_cuda;

namespace
{

/* A three-dimensional array, and a corner within it.  */
struct array_corner
{
  size_t pitch, rows, planes;
  size_t x, y, z;

  size_t
  size () const
  {
    return pitch * rows * planes;
  }
  size_t
  at (size_t dx, size_t dy, size_t dz) const
  {
    return ((z + dz) * rows + y + dy) * pitch + x + dx;
  }
};

} // namespace

TEST_CASE ("a box is copied in each direction, and nothing around it")
{
  probing gpu;
  constexpr array_corner from{ 17, 6, 5, 3, 1, 2 }, to{ 23, 9, 4, 5, 4, 1 };
  constexpr size_t width = 11, rows = 4;
  constexpr std::pair<int, int> directions[]
      = { { 0, -1 }, { -1, 0 }, { 0, 0 } };

  for (size_t planes : { 1, 3 })
    for (auto [dst_ord, src_ord] : directions)
      {
        bytes source = pattern (from.size (), 1),
              result = pattern (to.size (), 2);
        bytes expected = result;
        for (size_t z = 0; z < planes; z++)
          for (size_t y = 0; y < rows; y++)
            for (size_t x = 0; x < width; x++)
              expected[to.at (x, y, z)] = source[from.at (x, y, z)];

        auto place = [&] (int ord, bytes &data) {
          char *start = reinterpret_cast<char *> (data.data ());
          if (ord == 0)
            gpu.upload (start = gpu.alloc (data.size ()), data.data (),
                        data.size ());
          return start;
        };
        char *src = place (src_ord, source), *dst = place (dst_ord, result);
        int answer
            = planes == 1
                  ? PLUGIN (memcpy2d) (dst_ord, src_ord, width, rows, dst, to.x,
                                       to.z * to.rows + to.y, to.pitch, src,
                                       from.x, from.z * from.rows + from.y,
                                       from.pitch)
                  : PLUGIN (memcpy3d) (dst_ord, src_ord, width, rows, planes,
                                       dst, to.x, to.y, to.z, to.pitch, to.rows,
                                       src, from.x, from.y, from.z, from.pitch,
                                       from.rows);
        CHECK (answer == 1);
        if (dst_ord == 0)
          gpu.download (result.data (), dst, result.size ());
        CHECK (result == expected);
      }
}

TEST_CASE ("a box that the driver cannot take is left to be copied by rows")
{
  machine ().devices = 2;
  probing first (0), second (1);
  char *here = first.alloc (64), *there = second.alloc (64), host[64] = {};
  auto copy = PLUGIN (memcpy2d);
  CHECK (copy (1, 0, 8, 2, there, 0, 0, 16, here, 0, 0, 16) == -1);
  CHECK (copy (0, -1, 8, 1, here, 0, 0, size_t{ 1 } << 32, host, 0, 0, 16)
         == -1);
}

TEST_CASE ("a box must lie within its block, though its base need not")
{
  probing gpu;
  char *block = gpu.filled (40, 0);
  bytes host (64, 1);
  auto copy = PLUGIN (memcpy2d);
  CHECK (copy (0, -1, 8, 3, block, 1, 0, 16, host.data (), 0, 0, 16) == 0);
  CHECK (take_errors () == containing{ "invalid size" });

  /* Fortran passes such a base.  */
  auto *base = reinterpret_cast<void *> (device_address (block) - 1600);
  CHECK (copy (0, -1, 8, 3, base, 0, 100, 16, host.data (), 0, 0, 16) == 1);
  CHECK (gpu.holds (block + 32, 8, 1));
}

TEST_CASE ("memory that the program got from CUDA can be copied and freed")
{
  probing gpu;
  int before = live ().allocations;
  CUdeviceptr address = 0;
  CHECK_CUDA (cuMemAlloc_v2 (&address, 100));
  char *theirs = reinterpret_cast<char *> (address);
  bytes data (101, 3);
  gpu.upload (theirs + 1, data.data (), 99);
  CHECK (gpu.holds (theirs + 1, 99, 3));

  CHECK (!PLUGIN (host2dev) (0, theirs + 1, data.data (), 100));
  CHECK (take_errors () == "invalid size\n");
  CHECK (!PLUGIN (free) (0, theirs + 1));
  CHECK (take_errors () == "invalid device address\n");
  gpu.free (theirs);
  CHECK (live ().allocations == before);
}

TEST_CASE ("bad copies and frees get the messages that GCC's tests match")
{
  probing gpu;
  char *block = gpu.alloc (64), host[65] = {};
  auto message
      = [] (bool succeeded) { return succeeded ? "" : take_errors (); };
  auto up = PLUGIN (host2dev), down = PLUGIN (dev2host);
  CHECK (message (up (0, nullptr, host, 8)) == "invalid device address\n");
  CHECK (message (down (0, host, nullptr, 8)) == "invalid device address\n");
  CHECK (message (up (0, block, nullptr, 8)) == "invalid host address\n");
  CHECK (message (down (0, nullptr, block, 8)) == "invalid host address\n");
  CHECK (message (up (0, block, block, 8))
         == "invalid host or device address\n");
  CHECK (message (up (0, block, host, 65)) == "invalid size\n");
  CHECK (message (PLUGIN (free) (0, block + 1)) == "invalid device address\n");
  CHECK (message (up (0, host, host + 8, 8))
         == containing{ "invalid device address" });
  CHECK (message (up (0, nullptr, nullptr, 0)) == "");
}

namespace
{

/* Parts that go to the device, are changed there and come back, on two queues
   in turn.  */
struct pipeline
{
  static constexpr size_t size = 4 * mib;

  /* The tenth download is the first to get a buffer.  */
  void
  warm_up ()
  {
    for (int turn = 0; turn < 10; turn++)
      {
        gpu.upload (queues[turn % 2], block, host.data (), size);
        gpu.download (queues[turn % 2], host.data (), block, size);
        gpu.synchronize (queues[turn % 2]);
      }
    gpu.upload (queues[0], block, host.data (), size);
  }

  session gpu;
  queue queues[2] = { gpu.make_queue (), gpu.make_queue () };
  char *block = gpu.alloc (size);
  bytes host = bytes (size, 1);
};

bool
may_use_two_cpus ()
{
  cpu_set_t cpus;
  return sched_getaffinity (0, sizeof cpus, &cpus) == 0
         && CPU_COUNT (&cpus) > 1;
}

} // namespace

TEST_CASE ("a pipeline's download returns at once, and lands in stream order"
           * doctest::skip (!may_use_two_cpus ()))
{
  pipeline parts;
  auto &[gpu, queues, block, host] = parts;
  parts.warm_up ();
  REQUIRE (calls ("cuLaunchHostFunc") == 1);
  char *other = gpu.alloc (kib);
  work kernel;
  gpu.enqueue (queues[0], kernel.fills (block + kib, kib, 2).held ());
  gpu.download (queues[0], host.data (), block, parts.size);
  CHECK (!kernel.finished ());

  /* An upload of the same memory waits for it.  */
  background copying ([&] { gpu.upload (queues[0], other, &host[kib], kib); });
  CHECK (copying.is_blocked ());
  kernel.release ();
  REQUIRE (copying.finishes ());
  gpu.synchronize (queues[0]);
  CHECK (gpu.holds (other, kib, 2));

  /* So does the program's wait in the driver.  */
  gpu.upload (queues[1], block, host.data (), parts.size);
  work last;
  gpu.enqueue (queues[1], last.fills (block, kib, 3).held ());
  gpu.download (queues[1], host.data (), block, parts.size);
  last.release ();
  CHECK_CUDA (cuCtxSynchronize ());
  CHECK (host[0] == 3);
  CHECK ((host[kib] == 2 && host[2 * kib] == 1));
  CHECK (gpu.shut_down ());
  CHECK (leaks () == "");
}

TEST_CASE (
    "a pipeline's upload reads its source at once, and lands in stream order"
    * doctest::skip (!may_use_two_cpus ()))
{
  pipeline parts;
  auto &[gpu, queues, block, host] = parts;
  parts.warm_up ();
  work kernel;
  gpu.enqueue (queues[0], kernel.held ());
  gpu.download (queues[0], host.data (), block, parts.size);

  char *other = gpu.alloc (parts.size);
  std::vector<char> source (parts.size - 1), back (source.size ());
  for (char value : { 5, 6 })
    {
      std::ranges::fill (source, value);
      gpu.upload (queues[1], other, source.data (), source.size ());
      std::ranges::fill (source, 0);
      gpu.download (queues[1], back.data (), other, back.size ());
      gpu.synchronize (queues[1]);
      CHECK (std::ranges::count (back, value) == std::ssize (back));
    }
  CHECK (!kernel.finished ());
  kernel.release ();
  CHECK (gpu.shut_down ());
  CHECK (leaks () == "");
}

TEST_CASE ("a pipeline's download can be left to the driver")
{
  setenv ("GOMP_OFFLOAD_COPY_THREADS", "1", 1);
  pipeline parts;
  parts.warm_up ();
  CHECK (calls ("cuLaunchHostFunc") == 0);
}
