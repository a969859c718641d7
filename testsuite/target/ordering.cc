/* Copies happen outside the table's lock, and there are few of them.  */

#include "testsuite/target/host-device.h"

using namespace test;

namespace
{

/* Holds whoever calls it, until it is opened.  */
struct barrier
{
  void
  hold ()
  {
    reached = true;
    CHECK (eventually ([this] { return open.load (); }));
  }
  bool
  is_reached ()
  {
    return eventually ([this] { return reached.load (); });
  }

  std::atomic<bool> reached = false, open = false;
};

long &
first_long (void **arguments)
{
  return *static_cast<long *> (arguments[0]);
}

} // namespace

TEST_CASE ("a small region makes one upload, one download and one wait")
{
  host_device gpu;
  long in[100] = { 1 }, both = 2, out[100] = {}, scalar = 3;
  const clauses maps = { map (from, out),
                         map (tofrom, both),
                         map (to, in),
                         map (firstprivate, scalar),
                         { value, &in, 0 } };
  gpu.target (maps);
  gpu.take_counts ();
  gpu.target (maps, [] (void **arguments) { first_long (arguments) = 4; });
  const call_counts counts = gpu.take_counts ();
  CHECK (counts.allocations == 0);
  CHECK (counts.uploads == 1);
  CHECK (counts.downloads == 1);
  CHECK (counts.waits == 1);
  CHECK ((out[0] == 4 && both == 2));
}

TEST_CASE ("large data goes straight to and from the program's memory")
{
  host_device gpu;
  std::vector<long> big (1 << 19, 5);
  long small = 6;
  int direct = 0;
  gpu.on_copy = [&] (const gomp_offload_copy &copy) {
    direct += copy.src == big.data () || copy.dst == big.data ();
  };
  gpu.target ({ { tofrom, big.data (), big.size () * sizeof (long) },
                map (tofrom, small) },
              [] (void **arguments) {
                CHECK (as_address (arguments[0]) % 256 == 0);
                first_long (arguments) += first_long (arguments + 1)++;
              });
  CHECK ((direct == 2 && big[0] == 11 && small == 7));
}

TEST_CASE ("whoever finds a mapping awaits its upload, but not its kernel")
{
  host_device gpu;
  long x = 7;
  barrier upload, first_kernel;
  gpu.on_copy = [&] (const gomp_offload_copy &) { upload.hold (); };
  background first ([&] {
    gpu.target ({ map (to, x) }, [&] (void **) { first_kernel.hold (); });
  });
  CHECK (upload.is_reached ());

  background second ([&] {
    clauses maps = { { use_device_ptr, &x, 0 } };
    begin_data_region (gpu.dev, maps.list ());
    CHECK (first_long (maps.addresses.data ()) == 7);
  });
  CHECK (second.is_blocked ());
  upload.open = true;
  CHECK (second.finishes ());
  first_kernel.open = true;
}

TEST_CASE ("data that is mapped again awaits its copy-back")
{
  host_device gpu;
  long x = 1;
  gpu.enter ({ map (to, x) });
  *gpu.find (x) = 2;

  barrier download;
  gpu.on_copy = [&] (const gomp_offload_copy &copy) {
    if (copy.dst == &x)
      download.hold ();
  };
  background leaving ([&] { gpu.exit ({ map (from, x) }); });
  CHECK (download.is_reached ());
  background entering ([&] {
    gpu.target ({ map (to, x) },
                [] (void **arguments) { CHECK (first_long (arguments) == 2); });
  });
  CHECK (entering.is_blocked ());

  long unrelated = 0;
  gpu.target ({ map (tofrom, unrelated) });
  download.open = true;
}

TEST_CASE ("a result that changes after it was prefetched is fetched again")
{
  host_device gpu;
  long x = 0;
  gpu.after_kernel = [&] {
    gpu.target ({ map (tofrom, x) },
                [] (void **arguments) { first_long (arguments) += 10; });
    CHECK (x == 0);
  };
  gpu.target ({ map (tofrom, x) },
              [] (void **arguments) { first_long (arguments) = 1; });
  CHECK (x == 11);
}

TEST_CASE ("a construct sends the deferred ones that it depends on")
{
  host_device gpu;
  std::vector<long> big (1 << 14, 8);
  const clause section = { to, big.data (), big.size () * sizeof (long) };
  auto waiting = gpu.start (construct_kind::enter_data, { section });
  gpu.target ({ section },
              [] (void **arguments) { CHECK (first_long (arguments) == 8); });
  gpu.take_counts ();
  waiting->finish ();
  CHECK (gpu.take_counts ().uploads == 0);
  gpu.exit ({ map (release, big[0]) });
}

TEST_CASE ("a deferred construct has read its descriptors when it returns")
{
  host_device gpu;
  long x = 9;
  kernel code = [] (void **arguments) { CHECK (first_long (arguments) == 9); };
  auto region = gpu.start (construct_kind::region, { map (to, x) }, &code);
  x = 0;
  region->finish ();
}

TEST_CASE ("threads that share an array each get their element back")
{
  host_device gpu;
  constexpr int threads = 4, rounds = 300;
  long shared[threads] = {};
  in_threads (threads, [&] (int self) {
    for (int i = 0; i < rounds; i++)
      {
        long own = i;
        kernel code = [&] (void **arguments) {
          std::lock_guard guard (gpu.prefetching);
          CHECK (first_long (arguments + 1)++ == i);
          CHECK (static_cast<long *> (arguments[0])[self]++ == i);
        };
        const clauses maps = { map (tofrom, shared), map (tofrom, own) };
        if (i % 2)
          gpu.start (construct_kind::region, maps, &code)->finish ();
        else
          gpu.target (maps, code);
        CHECK (own == i + 1);
      }
  });
  for (long count : shared)
    CHECK (count == rounds);
}
