/* What libgomp-plugin-extension.h promises.  */

#include "testsuite/conformance/session.h"

#include <cstdlib>

using namespace test;

/* Runs a whole construct on a leased queue: upload, kernel, download.  */
static void
check_leased_construct (session &gpu, size_t size)
{
  const gomp_offload_extension &x = extension ();
  char *in = gpu.alloc (size), *out = gpu.alloc (size);
  bytes sent = pattern (size, 3), received (size);
  work kernel;

  gomp_offload_copy halves[]
      = { { received.data (), out, size / 2 },
          { &received[size / 2], out + size / 2, size - size / 2 } };

  queue q = x.lease_queue (0);
  CHECK (x.upload (q, { in, sent.data (), size }));
  const gomp_offload_region what = {
    gpu.openmp.kernel, kernel.copies (out, in, size).record, 1, 1, halves, 2
  };
  CHECK (PLUGIN (run_queued) (q, &what));
  x.return_queue (q);
  CHECK (received == sent);
  gpu.free (in);
  gpu.free (out);
}

CONFORMANCE_CASE (
    "a leased queue runs uploads, a region and downloads in order")
{
  session gpu;
  for (size_t size : { 3ul, 4 * kib, 128 * kib + 1, mib })
    check_leased_construct (gpu, size);
}

CONFORMANCE_CASE ("small copies of a leased queue go through pinned memory")
{
  session gpu;
  size_t before = fixture::pageable_copies ();
  check_leased_construct (gpu, kib);
  CHECK (fixture::pageable_copies () == before);
}

CONFORMANCE_CASE ("with staging off, the driver gets the program's own memory")
{
  setenv ("GOMP_OFFLOAD_STAGING", "off", 1);
  session gpu;
  size_t before = fixture::pageable_copies ();
  check_leased_construct (gpu, kib);
  CHECK (fixture::pageable_copies () == before + 3);
}

CONFORMANCE_CASE ("a leased queue copies on when staging has run out")
{
  session gpu;
  constexpr size_t piece = 32 * kib, total = 100 * piece;
  char *block = gpu.alloc (total);
  bytes sent = pattern (total, 5), received (total);
  queue q = extension ().lease_queue (0);
  for (size_t at = 0; at < total; at += piece)
    CHECK (extension ().upload (q, { block + at, &sent[at], piece }));
  for (size_t at = 0; at < total; at += piece)
    gpu.download (q, &received[at], block + at, piece);
  gpu.synchronize (q);
  extension ().return_queue (q);
  CHECK (received == sent);
}

CONFORMANCE_CASE ("a leased queue touches host memory in order")
{
  session gpu;
  queue q = extension ().lease_queue (0);
  for (size_t down : { 16ul, 128 * kib })
    for (size_t up : { 16ul, 128 * kib })
      {
        char *from = gpu.filled (down, 5), *to = gpu.filled (up, 0);
        bytes host (128 * kib, 5);
        host[0] = 9;

        CHECK (extension ().download (q, { host.data (), from, down }));
        gpu.upload (q, to, host.data (), up);
        gpu.synchronize (q);
        CHECK (gpu.holds (to, up, 5));
      }
  extension ().return_queue (q);
}

CONFORMANCE_CASE ("a leased upload follows an earlier synchronous one")
{
  session gpu;
  char *block = gpu.alloc (kib);
  bytes twos (kib, 2);
  queue q = extension ().lease_queue (0);
  gpu.upload (block, bytes (kib, 1).data (), kib);
  CHECK (extension ().upload (q, { block, twos.data (), kib }));
  gpu.synchronize (q);
  extension ().return_queue (q);
  CHECK (gpu.holds (block, kib, 2));
}

CONFORMANCE_CASE (
    "another thread can await an upload but not the kernel after it")
{
  session gpu;
  const gomp_offload_extension &x = extension ();
  char *shared = gpu.alloc (kib);
  bytes data (kib, 8);
  queue q = x.lease_queue (0);
  CHECK (x.upload (q, { shared, data.data (), kib }));
  uint64_t ticket = x.mark (q);
  CHECK (ticket != 0);

  work kernel;
  const gomp_offload_region what = { gpu.openmp.kernel, kernel.record, 1, 1 };
  kernel.held ();
  {
    background owner ([&] {
      CHECK (PLUGIN (run_queued) (q, &what));
      x.return_queue (q);
    });
    CHECK (x.wait (q, ticket));
    CHECK (gpu.holds (shared, kib, 8));
    kernel.release ();
  }
  /* The ticket outlives the lease.  */
  CHECK (x.wait (q, ticket));
}

CONFORMANCE_CASE ("a queue is lent to one holder at a time, and then again")
{
  session gpu;
  queue first = extension ().lease_queue (0),
        second = extension ().lease_queue (0);
  CHECK (first != second);
  extension ().return_queue (first);
  CHECK (extension ().lease_queue (0) == first);
}

CONFORMANCE_CASE ("a copy within the device can be an entry of a queue")
{
  session gpu;
  queue q = gpu.make_queue ();
  char *from = gpu.filled (kib, 0), *to = gpu.filled (kib, 0);
  work maker;
  gpu.enqueue (q, maker.fills (from, kib, 3).held ());
  CHECK (extension ().copy_across (0, 0, { to, from, kib }, q));
  maker.release ();
  gpu.synchronize (q);
  CHECK (gpu.holds (to, kib, 3));
}

CONFORMANCE_CASE (
    "a posted job that blocks lets the next run, and shutdown waits for them")
{
  session gpu;
  static std::atomic<int> arrived, ended;
  auto meet = [] (void *) {
    arrived++;
    CHECK (eventually ([] { return arrived == 3; }));
    ended++;
  };
  CHECK (extension ().post (0, meet, nullptr));
  CHECK (extension ().post (0, meet, nullptr));
  CHECK (eventually ([] { return arrived == 2; }));
  background closer ([&] {
    CHECK (gpu.shut_down ());
    CHECK (ended == 2);
  });
  CHECK (closer.is_blocked ());
  arrived++;
}

CONFORMANCE_CASE ("a device stays open until its last owner closes it")
{
  session gpu;
  char *block = gpu.filled (kib, 2);
  CHECK (PLUGIN (init_device) (0));
  CHECK (PLUGIN (fini_device) (0));
  CHECK (gpu.holds (block, kib, 2));

  /* So does an image.  */
  addr_pair *table = nullptr;
  const image &code = gpu.openmp.code;
  CHECK (extension ().load_image (0, code.version, code.data, &table, nullptr,
                                  nullptr)
         > 0);
  free (table);
  CHECK (extension ().unload_image (0, code.data));
  work kernel;
  gpu.run (kernel);
  CHECK (kernel.finished ());
}

CONFORMANCE_CASE ("an unknown version of the extension is refused")
{
  session gpu;
  CHECK (PLUGIN (extension) (GOMP_OFFLOAD_EXTENSION_VERSION + 1) == nullptr);
}

CONFORMANCE_CASE ("a client hears of tasks, of OpenACC and of profiling events")
{
  static int openacc_threads, events;
  static const gomp_offload_client client = {
    .start_task
    = [] (void **, void *token) { GOMP_PLUGIN_target_task_completion (token); },
    .before_stock_openacc = [] { openacc_threads++; },
    .openacc_device = [] { return -1; },
    .raise_event = [] (void *, int) { events++; },
  };
  session gpu;

  /* libgomp must not defer regions itself.  */
  CHECK (!PLUGIN (async_run));

  /* The session has begun to use OpenACC.  */
  CHECK (!extension ().attach (&client));
  CHECK (gpu.shut_down ());
  gpu.restart ();
  CHECK (openacc_threads == 1);

  events = 0;
  gpu.free (gpu.alloc (kib));
  CHECK (events == 2);

  addr_pair *table = nullptr;
  REQUIRE (PLUGIN (load_image) (0, GOMP_OFFLOAD_TASK_IMAGE, &client, &table,
                                nullptr, nullptr)
           == 2);
  task token;
  PLUGIN (async_run) (0, reinterpret_cast<void *> (table->start), nullptr,
                      nullptr, &token);
  CHECK (token.completions == 1);
  free (table);
}

CONFORMANCE_CASE (
    "a queue's private block serves that queue alone, and at once")
{
  session gpu;
  const gomp_offload_extension &x = extension ();
  queue own = gpu.make_queue (), other = gpu.make_queue ();
  void *block = x.alloc_private (0, 4 * kib, own);
  work writer;
  gpu.enqueue (own, writer.fills (block, 4 * kib, 1).held ());
  REQUIRE (writer.starts ());
  CHECK (x.free_private (0, block, own));

  CHECK (x.alloc_private (0, 4 * kib, other) != block);
  CHECK (x.alloc_private (0, 4 * kib, nullptr) != block);
  CHECK (gpu.alloc (4 * kib) != block);
  CHECK (x.alloc_private (0, 4 * kib, own) == block);

  /* Nothing was submitted in its second life, but the writer still has it.  */
  gpu.free (block);
  CHECK (gpu.alloc (4 * kib) != block);
}

CONFORMANCE_CASE ("a full cache does not make one queue wait for another")
{
  setenv ("GOMP_OFFLOAD_CACHE", "32K", 1);
  session gpu;
  const gomp_offload_extension &x = extension ();
  queue busy = gpu.make_queue (), other = gpu.make_queue ();
  void *block = x.alloc_private (0, 60 * kib, busy);
  work writer;
  gpu.enqueue (busy, writer.fills (block, kib, 1).held ());
  REQUIRE (writer.starts ());
  CHECK (x.free_private (0, block, busy));

  CHECK (x.alloc_private (0, kib, other) != nullptr);
  CHECK (PLUGIN (openacc_async_test) (busy) == 0);
}

CONFORMANCE_CASE ("the private block of a construct that has ended is idle")
{
  session gpu;
  const gomp_offload_extension &x = extension ();
  void *block = x.alloc_private (0, mib, nullptr);
  work unrelated;
  gpu.enqueue (gpu.make_queue (), unrelated.held ());
  REQUIRE (unrelated.starts ());
  CHECK (x.free_private (0, block, nullptr));
  CHECK (x.alloc_private (0, mib, nullptr) == block);

  /* An ordinary block is not, so a construct cannot have it either.  */
  gpu.free (block);
  void *exposed = gpu.alloc (2 * mib);
  work writer;
  gpu.enqueue (gpu.make_queue (), writer.fills (exposed, kib, 1).held ());
  gpu.free (exposed);
  CHECK (x.alloc_private (0, 2 * mib, nullptr) != exposed);
}

CONFORMANCE_CASE ("trimming releases private blocks too")
{
  session gpu;
  const gomp_offload_extension &x = extension ();
  queue q = gpu.make_queue ();
  const size_t before = gpu.trimmed_free_memory ();
  for (queue owner : { q, queue () })
    CHECK (x.free_private (0, x.alloc_private (0, 4 * mib, owner), owner));
  CHECK (fixture::driver_free_memory () < before);
  CHECK (gpu.trimmed_free_memory () == before);
}
