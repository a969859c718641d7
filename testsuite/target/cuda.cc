/* The library as programs get it, above libgomp and the nvptx plugin, on the
   stand-in driver.  */

#include "base/launch-args.h"
#include "base/range.h"
#include "target/openmp/entry-points.h"
#include "testsuite/fake-cuda/fake-cuda.h"
#include "testsuite/host/testing.h"
#include "testsuite/nvptx/device-library.h"
#include "testsuite/programs/support/spy.h"

#include <cstring>
#include <numeric>
#include <unistd.h>

using namespace test;

namespace
{

constexpr int host = -1;

/* Copies some numbers from device FROM to device TO by COPY, and checks them.
 */
void
check_copy (int to, int from,
            const std::function<void (void *, void *, size_t)> &copy)
{
  std::vector<int> sent (4096), received (sent.size ());
  std::iota (sent.begin (), sent.end (), from + 1);
  const size_t size = sent.size () * sizeof (int);
  void *dst = omp_target_alloc (size, to), *src = omp_target_alloc (size, from);
  REQUIRE (omp_target_memcpy (src, sent.data (), size, 0, 0, from, host) == 0);
  copy (dst, src, size);
  REQUIRE (omp_target_memcpy (received.data (), dst, size, 0, 0, host, to)
           == 0);
  CHECK ((received == sent));
  omp_target_free (dst, to);
  omp_target_free (src, from);
}

/* Each of the four routines.  */
void
check_copies (int to, int from)
{
  static constexpr size_t dims[] = { 4, 4096 }, origin[] = { 0, 0 };
  check_copy (to, from, [=] (void *dst, void *src, size_t size) {
    CHECK (omp_target_memcpy (dst, src, size, 0, 0, to, from) == 0);
  });
  check_copy (from, to, [=] (void *dst, void *src, size_t size) {
    CHECK (omp_target_memcpy_async (dst, src, size, 0, 0, from, to, 0, nullptr)
           == 0);
    GOMP_taskwait ();
  });
  check_copy (to, from, [=] (void *dst, void *src, size_t) {
    CHECK (omp_target_memcpy_rect (dst, src, 1, 2, dims, origin, origin, dims,
                                   dims, to, from)
           == 0);
  });
  check_copy (from, to, [=] (void *dst, void *src, size_t) {
    CHECK (omp_target_memcpy_rect_async (dst, src, 1, 2, dims, origin, origin,
                                         dims, dims, from, to, 0, nullptr)
           == 0);
    GOMP_taskwait ();
  });
}

void
outer_region (void *)
{
  FAIL ("the region ran on the host");
}

void
ancestor_region (void *arguments)
{
  spy_note ('F');
  long **items = static_cast<long **> (arguments);
  *items[0] += *items[1];
}

/* Adds 5 to its result by a call to the host.  */
void
outer_kernel (long **arguments, char *stacks, size_t)
{
  struct frame
  {
    long sum, step, *addresses[2];
    size_t sizes[2];
    unsigned short kinds[2];
  };
  auto *local = reinterpret_cast<frame *> (stacks);
  *local = {
    *arguments[0], 5, { &local->sum, &local->step }, { 8, 8 }, { 0x303, 0x301 }
  };
  fake_cuda::call_host (
      reinterpret_cast<uint64_t> (fake_cuda::symbol ("ancestor$nohost")), 2,
      local->addresses, local->sizes, local->kinds);
  *arguments[0] = local->sum;
}

void
meeting_region (void *)
{
  FAIL ("the region ran on the host");
}

constexpr int meeting_size = 16;
std::atomic<int> arrived;

/* Sets its result once all the others are running too.  */
void
meeting_kernel (long **arguments, char *, size_t)
{
  arrived++;
  if (eventually ([] { return arrived == meeting_size; }))
    *arguments[0] = *arguments[1];
}

/* Registers those as GCC's constructor would.  */
void
register_image ()
{
  fake_cuda::define_kernel ("outer", outer_kernel);
  fake_cuda::define_kernel ("meeting", meeting_kernel);
  auto &pieces = *new auto(device_library ());
  pieces.push_back (ptx_piece (R"(
.visible .func ancestor$nohost (.param .u64 %in_ar0) {}
.visible .entry outer (.param .u64 %arg, .param .u64 %stack, .param .u64 %sz) {}
.visible .entry meeting (.param .u64 %arg, .param .u64 %stack, .param .u64 %sz) {}
.visible .global .align 8 .u64 $offload_func_table[] = { ancestor$nohost, 0, 0 };
)"));
  auto &texts = *new std::vector<std::pair<const char *, size_t>>;
  for (const std::string &piece : pieces)
    texts.emplace_back (piece.c_str (), piece.size () + 1);

  static const char *const names[]
      = { "ancestor$nohost", nullptr, "outer", nullptr, "meeting", nullptr };
  static void (*const functions[]) (void *)
      = { ancestor_region, outer_region, meeting_region };
  static const void *const host_table[6] = { functions, functions + 3 };
  static const uintptr_t data[]
      = { GOMP_REQUIRES_REVERSE_OFFLOAD | GOMP_REQUIRES_TARGET_USED,
          reinterpret_cast<uintptr_t> (texts.data ()),
          texts.size (),
          0,
          0,
          reinterpret_cast<uintptr_t> (names),
          3 };
  GOMP_offload_register_ver (GOMP_VERSION << 16 | 1, host_table,
                             OFFLOAD_TARGET_TYPE_NVIDIA_PTX, data);
}

} // namespace

TEST_CASE ("copies between two CUDA devices are peer copies")
{
  fake_cuda::machine ().devices = 2;
  REQUIRE (omp_get_num_devices () >= 2);
  check_copies (0, 1);
  CHECK (fake_cuda::copies ().peer == 1 + 1 + 4 + 4);
}

TEST_CASE ("copies between vendors go through the host"
           * doctest::skip (getenv ("GOMP_TEST_NO_EMULATOR") != nullptr))
{
  /* The AMD emulator must be preloaded, so the case starts again with it.  */
  if (!getenv ("GOMP_EMULATOR_GPUS"))
    {
      setenv ("GOMP_EMULATOR_GPUS", "1", 1);
      setenv (
          "LD_PRELOAD",
          build_path ("lib/gomp-offload/emulator/libgomp-kfd.so.1").c_str (),
          1);
      execl ("/proc/self/exe", "cuda", "--test-case=copies between vendors*",
             "--first=1", nullptr);
    }
  REQUIRE (omp_get_num_devices () == 2);
  check_copies (0, 1);
  CHECK (fake_cuda::copies ().peer == 0);
}

TEST_CASE ("a CUDA kernel's call to the host awaits each copy, on one queue")
{
  register_image ();
  long sum = 1;
  void *address = &sum, *no_args = nullptr;
  const size_t size = sizeof sum;
  const unsigned short tofrom = 0x303;
  GOMP_target_ext (0, outer_region, 1, &address, &size, &tofrom, 0, nullptr,
                   &no_args);
  CHECK (sum == 6);
  CHECK (spy_trace == "<<<|<|<|F>|"s);
}

TEST_CASE ("a region whose data is present needs no upload the second time")
{
  register_image ();
  fake_cuda::define_kernel (
      "meeting", +[] (long **arguments, char *, size_t) {
        *arguments[0] += reinterpret_cast<long> (arguments[1]);
      });
  long sum = 0;
  void *addresses[] = { &sum, nullptr }, *no_args = nullptr;
  const size_t sizes[] = { sizeof sum, 0 };
  const unsigned short to = 0x301, from = 0x302, kinds[] = { 0x303, 0x00d };
  GOMP_target_enter_exit_data (0, 1, addresses, sizes, &to, 0, nullptr);

  /* The wait is a series of queries, since this image can call the host.  */
  auto so_far = [] {
    return fake_cuda::calls () - fake_cuda::calls ("cuCtxGetCurrent")
           - fake_cuda::calls ("cuCtxGetId")
           - fake_cuda::calls ("cuStreamQuery")
           - fake_cuda::calls ("cuStreamSynchronize");
  };
  auto calls_to_add = [&] (long step) {
    const size_t before = so_far ();
    addresses[1] = gomp::as_pointer (step);
    GOMP_target_ext (0, meeting_region, 2, addresses, sizes, kinds, 0, nullptr,
                     &no_args);
    return so_far () - before;
  };
  for (long step = 1; step <= 20; step++)
    calls_to_add (step);
  CHECK (calls_to_add (100) == 2);
  CHECK (calls_to_add (100) == 1);
  CHECK (calls_to_add (20) == 1);
  GOMP_target_update_ext (0, 1, addresses, sizes, &from, 0, nullptr);
  CHECK (sum == 210 + 220);
}

TEST_CASE ("a small update waits only once the program knows a device address")
{
  long data = 1;
  void *address = &data;
  const size_t size = sizeof data;
  const unsigned short to = 0x301;
  GOMP_target_enter_exit_data (0, 1, &address, &size, &to, 0, nullptr);
  auto waits_to_send = [&] (long value) {
    const size_t before = fake_cuda::calls ("cuStreamSynchronize");
    data = value;
    GOMP_target_update_ext (0, 1, &address, &size, &to, 0, nullptr);
    return fake_cuda::calls ("cuStreamSynchronize") - before;
  };
  CHECK (waits_to_send (2) == 0);
  const auto *there = static_cast<long *> (omp_get_mapped_ptr (&data, 0));
  CHECK (*there == 2);
  CHECK (waits_to_send (3) == 1);
  CHECK (*there == 3);
}

TEST_CASE ("to use a freed block again takes two questions and one mark")
{
  auto calls_of = [] (const char *name) {
    const size_t before = fake_cuda::calls (name);
    omp_target_free (omp_target_alloc (4096, 0), 0);
    return fake_cuda::calls (name) - before;
  };
  CHECK (calls_of ("cuMemAlloc") > 0);
  for (const char *name :
       { "cuStreamQuery", "cuCtxRecordEvent", "cuEventQuery" })
    CHECK (calls_of (name) == 1);
  for (const char *name :
       { "cuMemAlloc", "cuMemFree", "cuMemGetInfo", "cuEventCreate",
         "cuStreamSynchronize", "cuCtxSynchronize" })
    CHECK (calls_of (name) == 0);
}

TEST_CASE ("blocks that are often freed and used again come to share a mark")
{
  constexpr size_t rounds = 4000;
  for (size_t i = 0; i < rounds; i++)
    omp_target_free (omp_target_alloc (4096, 0), 0);
  CHECK (fake_cuda::calls ("cuCtxRecordEvent") < rounds / 4);
  CHECK (fake_cuda::calls ("cuMemAlloc") < 20);
}

TEST_CASE ("independent nowait regions that share an input all run at once")
{
  register_image ();
  /* With reverse offload, regions that copy in one local run in turn.  */
  static long input = 7;
  long results[meeting_size] = {};
  const size_t sizes[] = { sizeof (long), sizeof (long) };
  const unsigned short from_and_to[] = { 0x302, 0x301 };
  std::array<void *, 3> args
      = { gomp::as_pointer (GOMP_TARGET_ARG_NUM_TEAMS
                            | GOMP_TARGET_ARG_SUBSEQUENT_PARAM),
          gomp::as_pointer (gomp::launch_args::no_teams) };
  for (long &result : results)
    {
      void *addresses[] = { &result, &input };
      GOMP_target_ext (0, meeting_region, 2, addresses, sizes, from_and_to,
                       gomp::target::flag_nowait, nullptr, args.data ());
    }
  GOMP_taskwait ();
  for (long result : results)
    CHECK (result == input);
  CHECK (!omp_target_is_present (&input, 0));
}
