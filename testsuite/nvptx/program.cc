#include "testsuite/nvptx/program.h"

#include <list>

namespace test
{

namespace
{

struct packed_program
{
  struct piece
  {
    const char *text;
    size_t size;
  };

  program source;
  std::vector<piece> pieces = {};
  struct
  {
    const piece *pieces;
    unsigned piece_count;
    const char *const *variables;
    unsigned variable_count;
    const program::function *functions;
    unsigned function_count, indirect_count;
  } header = {};
};

void
run_openmp_probe (probe *body, char *stacks, size_t bytes_per_warp)
{
  (*body) (stacks, bytes_per_warp);
}

void
run_openacc_probe (probe *body)
{
  (*body) (nullptr, 0);
}

} // namespace

image
program::pack () const
{
  static auto *all = new std::list<packed_program>;
  packed_program &packed = all->emplace_back (packed_program{ *this });
  const program &copy = packed.source;
  for (const std::string &text : copy.pieces)
    packed.pieces.push_back ({ text.c_str (), text.size () + 1 });
  packed.header
      = { packed.pieces.data (),           unsigned (pieces.size ()),
          copy.variables.data (),          unsigned (variables.size ()),
          copy.functions.data (),          unsigned (functions.size ()),
          unsigned (host_indirect.size ()) };
  return { GOMP_VERSION << 16 | 1, &packed.header, host_indirect };
}

program
probe_program ()
{
  fake_cuda::define_kernel ("probe$openmp", run_openmp_probe);
  fake_cuda::define_kernel ("probe$openacc", run_openacc_probe);
  program result{ device_library (),
                  { { "probe$openmp" }, { "probe$openacc" } },
                  { "seven" } };
  result.pieces.push_back (ptx_piece (R"(
.extern .func gomp_nvptx_main (.param .u64 %in_ar0, .param .u64 %in_ar1);
.visible .global .align 4 .u32 seven[1] = { 7 };
.visible .global .align 4 .u32 gomp_num_teams_var[1];
.visible .entry probe$openmp (.param .u64 %arg, .param .u64 %stack, .param .u64 %sz)
{
.reg .u32 %r1;
ld.global.u32 %r1,[gomp_num_teams_var];
call gomp_nvptx_main;
}
.visible .entry probe$openacc (.param .u64 %in_ar0) {}
.visible .global .align 8 .u64 $offload_func_table[] = { 0, 0 };
)"));
  return result;
}

probing::probing (int ord, const program &source)
    : device ("nvptx", ord), code (source.pack ()), loaded (load (code))
{
  if (loaded.table.empty ())
    GOMP_PLUGIN_fatal ("load_image failed");
}

void
probing::run (probe body, launch_arguments arguments)
{
  run (loaded.function (openmp_probe), &body, arguments);
}

fake_cuda::launch_shape
probing::openmp_shape (launch_arguments arguments)
{
  fake_cuda::launch_shape shape{};
  run ([&] (char *, size_t) { shape = fake_cuda::this_launch (); }, arguments);
  return shape;
}

fake_cuda::launch_shape
probing::openacc_shape (openacc_dims dims, queue on)
{
  fake_cuda::launch_shape shape{};
  probe body = [&] (char *, size_t) { shape = fake_cuda::this_launch (); };
  exec (on, loaded.function (openacc_probe), &body, dims);
  if (on)
    synchronize (on);
  return shape;
}

} // namespace test
