/* The conformance suite's view of the nvptx plugin on the stand-in driver.  */

#include "testsuite/nvptx/program.h"

#include <cstring>
#include <list>

namespace test::fixture
{

const char *const plugin_name = "nvptx";

const bool has_own_counts = false;

void
prepare ()
{
  fake_cuda::machine ().memory = 512 * mib;
}

/* Steps 2 to 4 of job.h.  Gives false if the context is lost.  */
static bool
wait_and_write (job *j)
{
  __atomic_store_n (&j->started, 1, __ATOMIC_RELEASE);
  while (__atomic_load_n (&j->held, __ATOMIC_ACQUIRE))
    if (!fake_cuda::keep_waiting ())
      return false;
  if (j->aborts)
    {
      fake_cuda::fault (fake_cuda::CUDA_ERROR_LAUNCH_FAILED);
      return false;
    }
  if (j->src)
    memcpy (j->dst, j->src, j->size);
  else if (j->size)
    memset (j->dst, j->fill, j->size);
  return true;
}

static void
openacc_job (job **arguments)
{
  if (wait_and_write (*arguments))
    __atomic_store_n (&(*arguments)->finished, 1, __ATOMIC_RELEASE);
}

static void
openmp_job (job **arguments, char *stacks, size_t bytes_per_warp)
{
  struct frame
  {
    unsigned mark;
    long *address;
    uint64_t size;
    uint16_t kind;
  };
  constexpr uint16_t map_tofrom = 3;

  /* Stacks grow down; this is the top of the last warp's.  */
  const fake_cuda::launch_shape &shape = fake_cuda::this_launch ();
  char *top = stacks + shape.grid[0] * shape.block[1] * bytes_per_warp;
  frame *local = reinterpret_cast<frame *> (top) - 1;
  job *j = *arguments;
  *local = { j->fill, j->counter, sizeof *j->counter, map_tofrom };
  if (!wait_and_write (j))
    return;

  auto region = reinterpret_cast<uint64_t> (fake_cuda::symbol ("job$nohost"));
  for (unsigned i = 0; i < j->host_calls; i++)
    fake_cuda::call_host (region, 1, &local->address, &local->size,
                          &local->kind);
  if (local->mark != j->fill)
    j->stack_damaged = 1;
  __atomic_store_n (&j->finished, 1, __ATOMIC_RELEASE);
}

job_image
make_image (model kind)
{
  if (kind == model::openacc)
    {
      fake_cuda::define_kernel ("job$openacc", openacc_job);
      program source{ { ptx_piece (R"(
.visible .entry job$openacc (.param .u64 %in_ar0) {}
.visible .global .align 8 .u64 $offload_func_table[] = { 0 };
)") },
                      { { "job$openacc" } } };
      return { source.pack (), 0, 0 };
    }

  fake_cuda::define_kernel ("job$openmp", openmp_job);
  program source{ device_library (), { { "job$nohost" }, { "job$openmp" } } };
  source.pieces.push_back (ptx_piece (R"(
.visible .func job$nohost (.param .u64 %in_ar0) {}
.extern .func gomp_nvptx_main (.param .u64 %in_ar0, .param .u64 %in_ar1);
.visible .entry job$openmp (.param .u64 %arg, .param .u64 %stack, .param .u64 %sz)
{
call gomp_nvptx_main;
}
.visible .global .align 8 .u64 $offload_func_table[] = { job$nohost, 0 };
)"));
  return { source.pack (), 1, 0 };
}

job *
allocate_job ()
{
  static std::mutex lock;
  static auto *jobs = new std::list<job>;
  std::lock_guard guard (lock);
  return &jobs->emplace_back ();
}

size_t
driver_allocations ()
{
  return fake_cuda::calls ("cuMemAlloc") + fake_cuda::calls ("cuMemHostAlloc");
}

size_t
driver_free_memory ()
{
  size_t available = 0, total = 0;
  CHECK_CUDA (cuMemGetInfo_v2 (&available, &total));
  return available;
}

size_t
pageable_copies ()
{
  return fake_cuda::copies ().pageable;
}

std::string
leaks ()
{
  return fake_cuda::leaks ();
}

} // namespace test::fixture
