/* Allocation, synchronous copies, and the cache of device memory.  */

#include "testsuite/conformance/session.h"

#include <cstdlib>
#include <cstring>

using namespace test;

CONFORMANCE_CASE ("bytes of any size and alignment survive a round trip")
{
  session gpu;
  for (size_t size :
       { 1ul, 7ul, 256ul, 2 * kib + 1, 64 * kib, 64 * kib + 1, mib + 3 })
    {
      CAPTURE (size);
      char *first = gpu.filled (size + 6, 1), *second = gpu.alloc (size + 1);
      bytes sent = pattern (size, size), received (size);
      gpu.upload (first + 3, sent.data (), size);
      CHECK (PLUGIN (dev2dev) (0, second + 1, first + 3, size));
      gpu.download (received.data (), second + 1, size);
      CHECK (received == sent);
      CHECK (gpu.holds (first, 3, 1));
      CHECK (gpu.holds (first + 3 + size, 3, 1));
      gpu.free (first);
      gpu.free (second);
    }
}

CONFORMANCE_CASE ("a synchronous upload precedes later work on any queue")
{
  session gpu;
  char *source = gpu.alloc (kib), *result = gpu.alloc (kib);
  queue q = gpu.make_queue ();
  for (int round = 1; round <= 9; round++)
    {
      /* The source may change as soon as the call returns.  */
      bytes data (kib, round);
      gpu.upload (source, data.data (), kib);
      data.assign (kib, 0);

      work reader;
      reader.copies (result, source, kib);
      if (round % 3 == 0)
        gpu.run (reader);
      else
        gpu.enqueue (round % 3 == 1 ? q : nullptr, reader);
      gpu.synchronize (q);
      CHECK (gpu.holds (result, kib, round));
    }
}

CONFORMANCE_CASE ("live blocks never overlap")
{
  session gpu;
  struct block
  {
    char *start;
    size_t size;
    int value;
  } slots[32] = {};
  bytes dice = pattern (1200, 1);
  for (size_t i = 0; i < dice.size (); i += 3)
    {
      block &b = slots[dice[i] % 32];
      if (b.start)
        {
          CHECK (gpu.holds (b.start, b.size, b.value));
          gpu.free (b.start);
        }
      b.size = (1 + dice[i + 1]) << dice[i + 2] % 8;
      b.value = dice[i] % 32;
      b.start = gpu.filled (b.size, b.value);
    }
}

CONFORMANCE_CASE ("a block freed under a running kernel is not reused")
{
  session gpu;
  queue q = gpu.make_queue ();
  char *freed = gpu.alloc (4 * kib);
  work writer;
  gpu.enqueue (q, writer.fills (freed, 4 * kib, 1).held ());
  REQUIRE (writer.starts ());

  /* Neither of these may wait for the kernel.  */
  gpu.free (freed);
  CHECK (gpu.alloc (4 * kib) != freed);

  writer.release ();
  gpu.synchronize (q);
  CHECK (gpu.alloc (4 * kib) == freed);
}

CONFORMANCE_CASE ("a block freed by a callback waits for the other queues")
{
  session gpu;
  queue busy = gpu.make_queue (), freeing = gpu.make_queue ();
  char *freed = gpu.alloc (4 * kib);
  work writer;
  gpu.enqueue (busy, writer.fills (freed, 4 * kib, 1).held ());
  gpu.then (freeing, [&] { CHECK (PLUGIN (free) (0, freed)); });
  gpu.synchronize (freeing);
  CHECK (gpu.alloc (4 * kib) != freed);
}

CONFORMANCE_CASE ("a block freed under an OpenMP region is not reused")
{
  session gpu;
  char *freed = gpu.alloc (4 * kib), *counter = gpu.filled (sizeof (long), 0);
  gpu.on_host_call = [&] {
    gpu.free (freed);
    CHECK (gpu.alloc (4 * kib) != freed);
  };
  gpu.run (work ().calls_host (1, counter));
  CHECK (gpu.host_calls == 1);
  CHECK (gpu.alloc (4 * kib) == freed);
}

CONFORMANCE_CASE ("copies are checked against the size that was asked for")
{
  session gpu;
  gpu.free (gpu.alloc (1024));
  char *block = gpu.alloc (1000), *other = gpu.alloc (2000), host[1001] = {};
  queue q = gpu.make_queue ();
  auto refused = [] (bool succeeded) {
    return !succeeded && take_errors () == containing{ "invalid size" };
  };
  CHECK (refused (PLUGIN (host2dev) (0, block, host, 1001)));
  CHECK (refused (PLUGIN (dev2host) (0, host, block + 999, 2)));
  CHECK (refused (PLUGIN (dev2dev) (0, block, other, 1001)));
  CHECK (refused (PLUGIN (dev2dev) (0, other, block, 1001)));
  CHECK (refused (PLUGIN (openacc_async_host2dev) (0, block, host, 1001, q)));
  CHECK (refused (PLUGIN (openacc_async_dev2host) (0, host, block, 1001, q)));
  CHECK (PLUGIN (host2dev) (0, block + 999, host, 1));
}

CONFORMANCE_CASE ("a copy to a freed block is refused")
{
  session gpu;
  char *block = gpu.alloc (64), byte = 0;
  gpu.free (block);
  CHECK (!PLUGIN (host2dev) (0, block, &byte, 1));
  CHECK (take_errors () == containing{ "invalid device address" });
}

CONFORMANCE_CASE ("only the start of a live block can be freed")
{
  session gpu;
  char *live = gpu.filled (kib, 7), *freed = gpu.alloc (kib), on_host;
  gpu.free (freed);
  for (char *bad : { freed, live + 8, &on_host })
    {
      CHECK (!PLUGIN (free) (0, bad));
      CHECK (!take_errors ().empty ());
    }
  CHECK (gpu.holds (live, kib, 7));
  CHECK (gpu.alloc (kib) != gpu.alloc (kib));
}

CONFORMANCE_CASE ("each allocation and free raises one profiling event")
{
  session gpu;
  queue q = gpu.make_queue ();
  std::vector<profiling_event> events;
  profiling_tool tool ([&] (const profiling_event &event) {
    events.push_back (event);
    /* Tools wait for the device from their callbacks.  */
    gpu.synchronize (q);
    CHECK (gpu.property (GOACC_PROPERTY_MEMORY) > 0);
  });

  /* The second round is served from the cache.  */
  for (int round = 0; round < 2; round++)
    {
      events.clear ();
      char *block = gpu.alloc (1000);
      gpu.free (block);
      REQUIRE (events.size () == 2);
      CHECK (events[0].type == profiling_event::alloc);
      CHECK (events[0].data.bytes == 1000);
      CHECK (events[0].data.device_ptr == static_cast<void *> (block));
      CHECK (events[1].type == profiling_event::free);
      CHECK (events[1].data.device_ptr == static_cast<void *> (block));
    }
}

/* How often the driver is asked for memory in a warm loop of ten rounds.  */
static size_t
allocations_in_ten_rounds (session &gpu)
{
  auto round = [&] {
    char *small = gpu.alloc (4 * kib), *large = gpu.alloc (4 * mib);
    gpu.free (small);
    gpu.free (large);
  };
  round ();
  size_t before = fixture::driver_allocations ();
  for (int i = 0; i < 10; i++)
    round ();
  return fixture::driver_allocations () - before;
}

CONFORMANCE_CASE ("a steady loop of allocations does not reach the driver")
{
  session gpu;
  CHECK (allocations_in_ten_rounds (gpu) == 0);
}

CONFORMANCE_CASE ("a device that is never idle still reuses its blocks")
{
  session gpu;
  queue q = gpu.make_queue ();
  constexpr size_t rounds = 400;
  work kernels[rounds];
  size_t before = fixture::driver_allocations ();
  for (size_t i = 0; i < rounds; i++)
    {
      char *block = gpu.alloc (kib);
      gpu.enqueue (q, kernels[i].fills (block, kib, 1).held ());
      gpu.then (q, [block] { CHECK (PLUGIN (free) (0, block)); });
      if (i > 0)
        kernels[i - 1].release ();
      REQUIRE (kernels[i].starts ());
      CHECK (!gpu.is_idle (q));
    }
  CHECK (fixture::driver_allocations () - before < rounds / 2);
}

CONFORMANCE_CASE ("with the cache off, every allocation reaches the driver")
{
  setenv ("GOMP_OFFLOAD_CACHE", "off", 1);
  session gpu;
  size_t before = gpu.trimmed_free_memory ();
  CHECK (allocations_in_ten_rounds (gpu) == 20);
  CHECK (fixture::driver_free_memory () == before);
}

CONFORMANCE_CASE ("the cache keeps no more than its limit")
{
  setenv ("GOMP_OFFLOAD_CACHE", "8M", 1);
  session gpu;
  size_t before = gpu.trimmed_free_memory ();
  char *blocks[12];
  for (char *&block : blocks)
    block = gpu.alloc (2 * mib);
  for (char *block : blocks)
    gpu.free (block);
  size_t kept = before - fixture::driver_free_memory ();
  CHECK (kept > 0);
  CHECK (kept <= 8 * mib);
}

CONFORMANCE_CASE ("the cache gives way before an allocation fails")
{
  setenv ("GOMP_OFFLOAD_CACHE", "1T", 1);
  session gpu;
  size_t quarter = fixture::driver_free_memory () / 4;
  gpu.free (gpu.alloc (2 * quarter));
  CHECK (fixture::driver_free_memory () < 3 * quarter);
  CHECK (PLUGIN (alloc) (0, 3 * quarter) != nullptr);
}

CONFORMANCE_CASE ("an allocation that is short of memory awaits a queued free")
{
  session gpu;
  size_t most = fixture::driver_free_memory () / 4 * 3;
  queue q = gpu.make_queue ();
  char *first = gpu.alloc (most);
  work user;
  gpu.enqueue (q, user.fills (first, 1, 1).held ());
  gpu.then (q, [&] { CHECK (PLUGIN (free) (0, first)); });

  background second ([&] { CHECK (PLUGIN (alloc) (0, most) != nullptr); });
  CHECK (second.is_blocked ());
  user.release ();
}

CONFORMANCE_CASE ("trimming, and asking for free memory, empty the cache")
{
  session gpu;
  size_t before = gpu.trimmed_free_memory ();
  gpu.free (gpu.alloc (4 * mib));
  gpu.run (work ());
  CHECK (fixture::driver_free_memory () <= before - 4 * mib);

  SUBCASE ("trim") { CHECK (extension ().trim (0)); }
  SUBCASE ("property")
  {
    size_t reported = gpu.property (GOACC_PROPERTY_FREE_MEMORY);
    CHECK (reported == fixture::driver_free_memory ());
  }
  CHECK (fixture::driver_free_memory () == before);
}

CONFORMANCE_CASE ("an impossible allocation fails, and the device goes on")
{
  session gpu;
  for (size_t size : { gpu.property (GOACC_PROPERTY_MEMORY) + 1, SIZE_MAX })
    {
      CHECK (PLUGIN (alloc) (0, size) == nullptr);
      CHECK (take_errors () == containing{ std::to_string (size) + " bytes" });
    }
  CHECK (gpu.holds (gpu.filled (kib, 3), kib, 3));
}

CONFORMANCE_CASE ("odd sizes waste next to none of the device")
{
  session gpu;
  constexpr size_t size = mib + 4 * kib;
  const size_t before = gpu.trimmed_free_memory ();
  for (int i = 0; i < 100; i++)
    gpu.alloc (size);
  CHECK (before - fixture::driver_free_memory () < 103 * size);
}

CONFORMANCE_CASE ("the cache is small when the device's memory is short")
{
  session gpu;
  gpu.alloc (gpu.trimmed_free_memory () - 32 * mib);
  const size_t before = fixture::driver_free_memory ();
  gpu.free (gpu.alloc (16 * mib));
  CHECK (fixture::driver_free_memory () == before);
}

CONFORMANCE_CASE ("a block that stays unused goes back to the driver")
{
  session gpu;
  const size_t before = gpu.trimmed_free_memory ();
  gpu.free (gpu.alloc (16 * mib));
  CHECK (eventually ([&] { return fixture::driver_free_memory () == before; }));
}

CONFORMANCE_CASE ("a long queue of uploads keeps its caller waiting")
{
  session gpu;
  constexpr size_t size = 64 * kib;
  queue q = gpu.make_queue ();
  char *block = gpu.alloc (size);
  work first;
  gpu.enqueue (q, first.held ());
  const bytes data (size, 5);
  {
    background sender ([&] {
      for (int i = 0; i < 600; i++)
        gpu.upload (q, block, data.data (), size);
    });
    CHECK (sender.is_blocked ());
    first.release ();
  }
  gpu.synchronize (q);
  CHECK (gpu.holds (block, size, 5));
}
