/* OpenACC as programs get it, on the stand-in for NVIDIA's driver.  */

#include "target/openacc/entry-points.h"
#include "target/openmp/entry-points.h"
#include "testsuite/fake-cuda/fake-cuda.h"
#include "testsuite/host/testing.h"
#include "testsuite/nvptx/device-library.h"

#include <thread>
#include <unistd.h>

extern "C"
{
  void *acc_deviceptr (void *);
  void acc_copyout_finalize (void *, size_t);
  void acc_memcpy_to_device_async (void *, void *, size_t, int);
  void acc_memcpy_from_device_async (void *, void *, size_t, int);
  void acc_memcpy_device_async (void *, void *, size_t, int);
  void *acc_get_current_cuda_context ();
  void acc_prof_register (int, void (*) (void *, void *, void *), int);
  void acc_prof_unregister (int, void (*) (void *, void *, void *), int);
  void *acc_get_cuda_stream (int);
  int acc_set_cuda_stream (int, void *);
}

#include "testsuite/programs/support/queue-model.h"

using namespace test;
using namespace gomp::plugin::nvptx;

namespace
{

template <int>
void
acc_region (void *)
{
  FAIL ("the region ran on the host");
}

/* Registers the model's two kernels, as GCC's constructor would.  */
void
register_kernels ()
{
  fake_cuda::define_kernel (
      "with_scalar", +[] (unsigned **items) {
        if (*items[2] % 4)
          usleep (*items[2] % 4 * 200);
        MIX_INTO (items[0], items[1], *items[2]);
      });
  fake_cuda::define_kernel (
      "plain", +[] (unsigned **items) {
        usleep (200);
        MIX_INTO (items[0], items[1], 1);
      });

  /* Those need the array on the device, and so must the code that we show.  */
  const std::string body = " (.param .u64 %in) { .reg .u64 %R; ld.param.u64 "
                           "%R,[%in]; st.u64 [%R],%R; }\n";
  const std::string &text = *new auto(ptx_piece (
      ".visible .entry with_scalar" + body + ".visible .entry plain" + body));
  static const std::pair<const char *, size_t> piece (text.c_str (),
                                                      text.size () + 1);
  static const struct
  {
    const char *name;
    unsigned short dims[GOMP_DIM_MAX];
  } kernels[] = { { "with_scalar", { 0, 0, 32 } }, { "plain", { 0, 0, 32 } } };
  static void (*const functions[]) (void *) = { acc_region<0>, acc_region<1> };
  static const void *const host_table[6] = { functions, functions + 2 };
  static const uintptr_t data[]
      = { 0, reinterpret_cast<uintptr_t> (&piece),  1, 0,
          0, reinterpret_cast<uintptr_t> (kernels), 2 };
  GOMP_offload_register_ver (GOMP_VERSION << 16 | 1, host_table,
                             OFFLOAD_TARGET_TYPE_NVIDIA_PTX, data);
}

/* As GCC calls it for "copy (DST) copyin (SRC)", and for "firstprivate (*K)" if
   that is given.  */
void
launch (unsigned *dst, size_t dst_size, const unsigned *src, size_t src_size,
        unsigned *k, int queue, int after)
{
  constexpr unsigned async_key = 0x2000ffff, one_wait_key = 0x30000001;
  void *addresses[] = { dst, const_cast<unsigned *> (src), k };
  const size_t sizes[] = { dst_size, src_size, sizeof *k };
  const unsigned short kinds[] = { 0x203, 0x201, 0x201 };
  GOACC_parallel_keyed (-1, k ? acc_region<0> : acc_region<1>, k ? 3 : 2,
                        addresses, sizes, kinds, async_key, queue, one_wait_key,
                        after, 0);
}

/* Two arrays that are present.  */
struct arrays
{
  arrays ()
  {
    register_kernels ();
    acc_copyin (dst, sizeof dst);
    acc_copyin (src, sizeof src);
  }

  /* A K of one needs no scalar.  */
  void
  mix (unsigned k, int queue)
  {
    launch (dst, sizeof dst, src, sizeof src, k == 1 ? nullptr : &k, queue,
            queue);
    expected = 3 * expected + k;
  }

  bool
  are_right ()
  {
    acc_wait_all ();
    acc_update_self_async (dst, sizeof dst, acc_async_sync);
    return dst[0] == expected;
  }

  unsigned dst[MIXED_WORDS] = {}, src[MIXED_WORDS] = {}, expected = 0;
};

/* How often WORK calls the driver, apart from asking for the context.  */
size_t
driver_calls (const std::function<void ()> &work)
{
  auto so_far = [] {
    return fake_cuda::calls () - fake_cuda::calls ("cuCtxGetCurrent")
           - fake_cuda::calls ("cuCtxGetId");
  };
  const size_t before = so_far ();
  work ();
  return so_far () - before;
}

} // namespace

static void
launch_with_scalar (unsigned *dst, size_t dst_size, const unsigned *src,
                    size_t src_size, unsigned k, int queue, int after)
{
  launch (dst, dst_size, src, src_size, &k, queue, after);
}

static void
launch_plain (unsigned *dst, size_t dst_size, const unsigned *src,
              size_t src_size, int queue, int after)
{
  launch (dst, dst_size, src, src_size, nullptr, queue, after);
}

TEST_CASE ("random programs over CUDA streams agree with a sequential model")
{
  register_kernels ();
  CHECK (all_agree_with_model (10, 300));

  for (int queue : { 0, 1 })
    {
      CUstream own = nullptr;
      REQUIRE (fake_cuda::cuStreamCreate (&own, queue ? CU_STREAM_NON_BLOCKING
                                                      : CU_STREAM_DEFAULT)
               == CUDA_SUCCESS);
      REQUIRE (acc_set_cuda_stream (queue, own) == 1);
    }
  CHECK (all_agree_with_model (10, 300));
}

TEST_CASE ("a wait covers the program's own work on a stream that it supplied")
{
  using namespace fake_cuda;
  arrays both;
  CUstream own = nullptr;
  REQUIRE (cuStreamCreate (&own, CU_STREAM_DEFAULT) == CUDA_SUCCESS);
  REQUIRE (acc_set_cuda_stream (0, own) == 1);
  const auto block = reinterpret_cast<CUdeviceptr> (acc_deviceptr (both.dst));

  /* The second time, the queue has already been found idle.  */
  for (int round = 0; round < 2; round++)
    {
      hold (own);
      REQUIRE (cuMemcpyDtoDAsync_v2 (block, block + 4, 4, own) == CUDA_SUCCESS);
      std::atomic<bool> released = false;
      const std::jthread later ([&] {
        usleep (50000);
        released = true;
        release (own);
      });
      acc_wait_all ();
      CHECK (released);
    }
}

TEST_CASE ("a launch whose data is present asks little of the driver")
{
  arrays both;
  /* The second launch of each kind sets an argument array aside.  */
  both.mix (1, acc_async_sync);
  both.mix (1, acc_async_sync);
  both.mix (1, 1);
  both.mix (2, 1);
  both.mix (2, 1);
  CHECK (driver_calls ([&] { both.mix (1, 1); }) == 1);
  CHECK (driver_calls ([&] { both.mix (3, 1); }) == 2);
  CHECK (driver_calls ([&] { acc_wait (1); }) == 1);

  /* The driver is asked to wait only if the signal is slow to come.  */
  const size_t signals = fake_cuda::calls ("cuStreamWriteValue32"),
               waits = fake_cuda::calls ("cuStreamSynchronize");
  const size_t calls = driver_calls ([&] { both.mix (1, acc_async_sync); });
  CHECK (fake_cuda::calls ("cuStreamWriteValue32") == signals + 1);
  CHECK (calls == 2 + (fake_cuda::calls ("cuStreamSynchronize") > waits));
  CHECK (both.are_right ());
}

TEST_CASE ("a launch that copies small data each way waits once")
{
  register_kernels ();
  unsigned dst[MIXED_WORDS] = {}, src[MIXED_WORDS] = {};
  auto mix = [&] {
    launch_plain (dst, sizeof dst, src, sizeof src, acc_async_sync,
                  acc_async_sync);
  };
  mix ();
  const size_t waits = fake_cuda::calls ("cuStreamSynchronize");
  CHECK (driver_calls (mix) == 4);
  CHECK (fake_cuda::calls ("cuStreamSynchronize") == waits + 1);
  CHECK (fake_cuda::calls ("cuMemcpyDtoH") == 0);
  CHECK (dst[0] == 4);
}

TEST_CASE ("launches pile up behind a slow one, each with its own scalar")
{
  arrays both;
  for (unsigned k : { 1, 2, 2 })
    both.mix (k, 1);
  acc_wait (1);
  static std::atomic<bool> released;
  fake_cuda::define_kernel (
      "plain", +[] (unsigned **items) {
        if (eventually ([] { return released.load (); }))
          MIX_INTO (items[0], items[1], 1);
      });
  both.mix (1, 1);
  const int allocations = fake_cuda::live ().allocations;
  for (unsigned k = 1; k < 2500; k++)
    both.mix (4 * k, 1);
  CHECK (!acc_async_test (1));
  CHECK (acc_async_test (2));
  CHECK (fake_cuda::live ().allocations == allocations);
  released = true;
  CHECK (both.are_right ());
}

TEST_CASE ("a copy within the device keeps its place in a queue")
{
  arrays both;
  both.mix (5, 1);
  acc_memcpy_device_async (acc_deviceptr (both.src), acc_deviceptr (both.dst),
                           sizeof both.dst, 1);
  both.mix (2, 1);
  both.expected += 5;
  CHECK (both.are_right ());
}

TEST_CASE ("a data construct lays out its items alike whatever it copies")
{
  static float x[8], y[8];
  auto places = [] (unsigned short y_kind, unsigned short x_kind) {
    void *addresses[] = { y, x };
    const size_t sizes[] = { sizeof y, sizeof x };
    const unsigned short kinds[] = { y_kind, x_kind };
    GOACC_data_start (-1, 2, addresses, sizes, kinds);
    const std::pair found (acc_deviceptr (x), acc_deviceptr (y));
    GOACC_data_end ();
    return found;
  };
  const auto copied_in = places (0x203, 0x201);
  CHECK ((copied_in.first && copied_in == places (0x202, 0x200)));
}

TEST_CASE ("threads share an input that none of them keeps mapped")
{
  register_kernels ();
  static const unsigned shared[MIXED_WORDS] = { 7 };
  in_threads (4, [] (int thread) {
    const int queue = thread ? thread : acc_async_sync;
    unsigned own[MIXED_WORDS] = {}, expected = 0;
    acc_copyin (own, sizeof own);
    for (unsigned k = 0; k < 800; k += 4)
      {
        launch_with_scalar (own, sizeof own, shared, sizeof shared, k, queue,
                            queue);
        expected = 3 * expected + 7 + k;
      }
    acc_wait (queue);
    acc_copyout_finalize (own, sizeof own);
    CHECK (own[0] == expected);
  });
}

TEST_CASE ("data that another has kept mapped is used only once it has arrived")
{
  constexpr int launch_start = 18;
  static unsigned shared[MIXED_WORDS] = { 7 };
  unsigned first[MIXED_WORDS] = {}, second[MIXED_WORDS] = {};
  arrays both;
  both.mix (4, 1);
  acc_copyin (first, sizeof first);
  acc_copyin (second, sizeof second);
  auto *const held = static_cast<CUstream> (acc_get_cuda_stream (1));
  fake_cuda::hold (held);

  /* This takes a reference in the middle of the region, as a thread could.  */
  static bool kept;
  auto *keep = +[] (void *, void *, void *) {
    acc_copyin_async (shared, sizeof shared, 2);
    kept = true;
  };
  acc_prof_register (launch_start, keep, 0);
  launch_with_scalar (first, sizeof first, shared, sizeof shared, 4, 1, 1);
  acc_prof_unregister (launch_start, keep, 0);
  REQUIRE (kept);

  launch_with_scalar (second, sizeof second, shared, sizeof shared, 8, 3, 3);
  usleep (20000);
  CHECK (!acc_async_test (3));
  fake_cuda::release (held);
  acc_wait (3);
  acc_copyout_finalize (second, sizeof second);
  CHECK (second[0] == 15);
}

TEST_CASE ("a hundred shutdowns leave nothing with the driver")
{
  register_kernels ();
  for (int round = 0; round < 100; round++)
    {
      acc_init (acc_device_nvidia);
      CUcontext current = nullptr;
      REQUIRE (fake_cuda::cuCtxGetCurrent (&current) == CUDA_SUCCESS);
      CHECK ((current && current == acc_get_current_cuda_context ()));

      unsigned dst[MIXED_WORDS] = {}, src[MIXED_WORDS] = {};
      acc_copyin (dst, sizeof dst);
      launch_with_scalar (dst, sizeof dst, src, sizeof src, 4, round, round);
      acc_shutdown (acc_device_nvidia);
      CHECK (!acc_get_current_cuda_context ());
      REQUIRE (fake_cuda::leaks () == ""s);
    }
}

TEST_CASE ("GOMP_OPENACC_DIM fills the dimensions that a launch leaves open")
{
  /* libgomp reads it when it is loaded.  */
  if (!getenv ("GOMP_OPENACC_DIM"))
    {
      const outcome again = in_child ([] {
        setenv ("GOMP_OPENACC_DIM", "5:3:", 1);
        execl ("/proc/self/exe", "tests", "--test-case=GOMP_OPENACC_DIM*",
               nullptr);
        FAIL ("cannot start again");
      });
      CHECK_MESSAGE (again.status == 0, again.output);
      return;
    }
  arrays both;
  fake_cuda::define_kernel (
      "plain", +[] (unsigned **items) {
        items[0][0] = 10 * fake_cuda::this_launch ().grid[0]
                      + fake_cuda::this_launch ().block[1];
      });
  both.mix (1, 1);
  both.expected = 53;
  CHECK (both.are_right ());
}

TEST_CASE ("a device type that is not there is an error that names it")
{
  const outcome ended = in_child ([] { acc_init (acc_device_radeon); });
  CHECK (ended.status == 1);
  CHECK (ended.output == containing{ "device type radeon not supported" });
}
