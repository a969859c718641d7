/* The order of work on OpenACC queues, and their callbacks.  */

#include "testsuite/conformance/session.h"

using namespace test;

CONFORMANCE_CASE ("a queue is busy until its kernel has finished")
{
  session gpu;
  queue q = gpu.make_queue ();
  CHECK (gpu.is_idle (q));

  work kernel;
  gpu.enqueue (q, kernel.held ());
  CHECK (kernel.starts ());
  background waiter ([&] {
    gpu.synchronize (q);
    CHECK (kernel.finished ());
  });
  CHECK (waiter.is_blocked ());

  /* The waiter must not stall a thread that only asks.  */
  CHECK (!gpu.is_idle (q));
  kernel.release ();
  CHECK (eventually ([&] { return gpu.is_idle (q); }));
  CHECK (kernel.finished ());
}

CONFORMANCE_CASE ("kernels and copies of one queue run in order")
{
  session gpu;
  queue q = gpu.make_queue ();
  char *a = gpu.filled (kib, 0), *b = gpu.filled (kib, 0);
  bytes twos (kib / 2, 2), result (kib);
  work first, second;
  gpu.enqueue (q, first.fills (a, kib, 1).held ());
  gpu.upload (q, a, twos.data (), twos.size ());
  gpu.enqueue (q, second.copies (b, a, kib));
  CHECK (second.is_kept_waiting ());

  first.release ();
  gpu.download (q, result.data (), b, kib);
  gpu.synchronize (q);
  twos.resize (kib, 1);
  CHECK (result == twos);
}

CONFORMANCE_CASE ("a held queue does not hold up another")
{
  session gpu;
  queue slow = gpu.make_queue (), quick = gpu.make_queue ();
  work stuck, other;
  gpu.enqueue (slow, stuck.held ());
  gpu.enqueue (quick, other);
  gpu.synchronize (quick);
  CHECK (other.finished ());
  CHECK (!stuck.finished ());
}

/* A slow kernel on FIRST makes data, which goes to the host and then back to
   the device on SECOND.  The calls may block, so another thread makes them.  */
static void
check_relay_through_host (session &gpu, queue first, queue second)
{
  for (size_t size : { 16ul, 8 * kib, 256 * kib })
    {
      CAPTURE (size);
      char *made = gpu.filled (size, 0), *relayed = gpu.filled (size, 0);
      bytes host (size, 9);
      work maker;
      gpu.enqueue (first, maker.fills (made, size, 5).held ());
      {
        background relay ([&] {
          gpu.download (first, host.data (), made, size);
          CHECK (PLUGIN (openacc_async_serialize) (first, second));
          gpu.upload (second, relayed, host.data (), size);
          gpu.synchronize (second);
        });
        CHECK (relay.is_blocked ());
        maker.release ();
      }
      CHECK (gpu.holds (relayed, size, 5));
    }
}

CONFORMANCE_CASE ("an upload reads what an earlier download of its queue wrote")
{
  session gpu;
  queue q = gpu.make_queue ();
  check_relay_through_host (gpu, q, q);
}

CONFORMANCE_CASE ("an upload reads what a queue that it follows wrote")
{
  session gpu;
  check_relay_through_host (gpu, gpu.make_queue (), gpu.make_queue ());
}

CONFORMANCE_CASE (
    "a download does not overwrite the source of an earlier upload")
{
  session gpu;
  queue q = gpu.make_queue ();
  char *saved = gpu.filled (kib, 0), *twos = gpu.filled (kib, 2);
  bytes host (kib, 1);
  work delay;
  gpu.enqueue (q, delay.held ());
  {
    background swap ([&] {
      gpu.upload (q, saved, host.data (), kib);
      gpu.download (q, host.data (), twos, kib);
      gpu.synchronize (q);
    });
    CHECK (swap.is_blocked ());
    delay.release ();
  }
  CHECK (gpu.holds (saved, kib, 1));
  CHECK (host == bytes (kib, 2));
}

CONFORMANCE_CASE ("a wait between queues captures a point and does not block")
{
  session gpu;
  queue first = gpu.make_queue (), waiter = gpu.make_queue ();
  work before, after, follower;
  gpu.enqueue (first, before.held ());
  CHECK (PLUGIN (openacc_async_serialize) (first, waiter));
  CHECK (!gpu.is_idle (waiter));
  gpu.enqueue (first, after.held ());
  gpu.enqueue (waiter, follower);
  CHECK (follower.is_kept_waiting ());

  before.release ();
  gpu.synchronize (waiter);
  CHECK (follower.finished ());
  CHECK (!after.finished ());
}

CONFORMANCE_CASE ("two queues can wait for each other in turn")
{
  session gpu;
  queue queues[] = { gpu.make_queue (), gpu.make_queue () };
  constexpr int turns = 100;
  char *trail = gpu.filled (turns + 1, 0);
  work first, steps[turns];
  gpu.enqueue (queues[1], first.fills (trail, 1, 7).held ());
  for (int i = 0; i < turns; i++)
    {
      CHECK (PLUGIN (openacc_async_serialize) (queues[~i & 1], queues[i & 1]));
      gpu.enqueue (queues[i & 1],
                   steps[i].copies (trail + i + 1, trail + i, 1));
    }
  first.release ();
  gpu.synchronize (queues[~turns & 1]);
  CHECK (gpu.holds (trail, turns + 1, 7));
}

CONFORMANCE_CASE ("uploads behind a held kernel never wait for staging space")
{
  session gpu;
  queue q = gpu.make_queue ();
  constexpr size_t piece = 64 * kib, total = 20 * mib;
  char *block = gpu.alloc (total);
  std::string data;
  for (size_t i = 0; i < total / piece; i++)
    data.append (piece, i);

  work delay;
  gpu.enqueue (q, delay.held ());
  for (size_t at = 0; at < total; at += piece)
    gpu.upload (q, block + at, &data[at], piece);
  delay.release ();
  gpu.synchronize (q);
  for (size_t at = 0; at < total; at += piece)
    CHECK (gpu.holds (block + at, piece, at / piece));
}

CONFORMANCE_CASE ("callbacks run once and in order, before a wait ends")
{
  session gpu;
  queue q = gpu.make_queue ();
  work kernels[3];
  std::vector<int> order, expected;
  kernels[0].held ();
  for (int i = 0; i < 300; i++)
    {
      if (i % 100 == 0)
        gpu.enqueue (q, kernels[i / 100]);
      gpu.then (q, [&, i] {
        CHECK (kernels[i / 100].finished ());
        order.push_back (i);
      });
      expected.push_back (i);
    }
  CHECK (!gpu.is_idle (q));
  kernels[0].release ();

  SUBCASE ("synchronize") { gpu.synchronize (q); }
  SUBCASE ("test")
  {
    CHECK (eventually ([&] { return gpu.is_idle (q); }));
  }
  CHECK (order == expected);
}

CONFORMANCE_CASE ("callbacks run unprompted, and without the device's lock")
{
  session gpu;
  queue q = gpu.make_queue ();
  char *block = gpu.alloc (kib);
  std::atomic<bool> called = false;
  work kernel;
  gpu.enqueue (q, kernel.held ());
  gpu.then (q, [&] { called = PLUGIN (free) (0, block); });
  CHECK (stays_false ([&] { return called.load (); }));

  std::lock_guard guard (gpu.lock);
  kernel.release ();
  CHECK (eventually ([&] { return called.load (); }));
}

CONFORMANCE_CASE ("a wait outlasts a callback that another thread is running")
{
  session gpu;
  queue q = gpu.make_queue ();
  std::atomic<bool> entered = false, may_leave = false;
  work kernel;
  gpu.enqueue (q, kernel.held ());
  gpu.then (q, [&] {
    entered = true;
    CHECK (eventually ([&] { return may_leave.load (); }));
  });
  kernel.release ();
  CHECK (eventually ([&] { return entered.load (); }));

  background waiter ([&] { gpu.synchronize (q); });
  CHECK (waiter.is_blocked ());
  may_leave = true;
}

CONFORMANCE_CASE ("destroying a queue finishes its work and its callbacks")
{
  session gpu;
  queue q = gpu.make_queue ();
  work kernel;
  int calls = 0;
  gpu.enqueue (q, kernel.held ());
  gpu.then (q, [&] { calls += kernel.finished (); });
  {
    background destroyer ([&] { gpu.destroy (q); });
    CHECK (destroyer.is_blocked ());
    kernel.release ();
  }
  CHECK (calls == 1);
}

CONFORMANCE_CASE ("threads can share queues, and the cache beneath them")
{
  setenv ("GOMP_OFFLOAD_CACHE", "64K", 1);
  session gpu;
  queue queues[] = { gpu.make_queue (), gpu.make_queue () };
  in_threads (4, [&] (int thread) {
    for (int round = 0; round < 25; round++)
      {
        queue q = queues[(thread + round) % 2];
        size_t size = (1 + round % 5) * 4 * kib;
        char *in = gpu.alloc (size), *out = gpu.alloc (size);
        bytes sent (size, 50 * thread + round), received (size);
        work kernel;
        gpu.upload (q, in, sent.data (), size);
        gpu.enqueue (q, kernel.copies (out, in, size));
        gpu.free (in);
        gpu.download (q, received.data (), out, size);
        gpu.then (q, [out] { CHECK (PLUGIN (free) (0, out)); });
        gpu.synchronize (q);
        CHECK (received == sent);
      }
  });
}

CONFORMANCE_CASE ("queues can come and go while other threads work and trim")
{
  session gpu;
  std::atomic<int> callbacks = 0;
  in_threads (4, [&] (int thread) {
    for (int round = 0; round < 20; round++)
      {
        char *block = gpu.alloc (kib);
        work kernel;
        kernel.fills (block, kib, 20 * thread + round);
        if (thread % 2)
          gpu.run (kernel);
        else
          {
            queue q = gpu.make_queue ();
            gpu.enqueue (q, kernel);
            gpu.then (q, [&] { callbacks++; });
            gpu.destroy (q);
          }
        CHECK (gpu.holds (block, kib, 20 * thread + round));
        gpu.free (block);
        CHECK (extension ().trim (0));
      }
  });
  CHECK (callbacks == 40);
}
