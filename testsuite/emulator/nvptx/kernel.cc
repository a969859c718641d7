#include "testsuite/emulator/nvptx/kernel.h"

namespace test
{

void
open_gpu ()
{
  CUcontext context;
  REQUIRE (cuInit (0) == CUDA_SUCCESS);
  REQUIRE (cuDevicePrimaryCtxRetain (&context, 0) == CUDA_SUCCESS);
  REQUIRE (cuCtxSetCurrent (context) == CUDA_SUCCESS);
}

words
tabulate (unsigned count, const std::function<unsigned (unsigned)> &value)
{
  words all;
  for (unsigned n = 0; n < count; n++)
    all.push_back (value (n));
  return all;
}

std::string
kernel::text () const
{
  return ".version 7.0\n.target sm_70\n.address_size 64\n" + declarations + R"(
.visible .entry probe (.param .u64 results)
{
  .reg .b32 %r<8>, %id;
  .reg .b64 %d<8>, %out, %mine;
  .reg .pred %p<4>;
  ld.param.u64 %out, [results];
  mov.u32 %r0, %ctaid.x;
  mov.u32 %r1, %ntid.x;
  mov.u32 %r2, %tid.x;
  mad.lo.u32 %id, %r0, %r1, %r2;
  mad.wide.u32 %mine, %id, 4, %out;
)" + body + "\n}\n";
}

CUfunction
kernel::load () const
{
  open_gpu ();
  CUmodule module;
  CUfunction function;
  REQUIRE (cuModuleLoadData (&module, text ().c_str ()) == CUDA_SUCCESS);
  REQUIRE (cuModuleGetFunction (&function, module, "probe") == CUDA_SUCCESS);
  return function;
}

CUresult
kernel::launch (CUfunction function, words &out) const
{
  out.resize (size_t (blocks) * threads);
  const size_t size = out.size () * sizeof out[0];
  CUdeviceptr results;
  REQUIRE (cuMemAlloc_v2 (&results, size) == CUDA_SUCCESS);
  REQUIRE (cuMemsetD8_v2 (results, 0, size) == CUDA_SUCCESS);
  void *arguments[] = { &results };
  const CUresult result
      = cuLaunchKernel (function, blocks, 1, 1, threads, 1, 1, shared_bytes,
                        nullptr, arguments, nullptr);
  return result ? result : cuMemcpyDtoH_v2 (out.data (), results, size);
}

words
kernel::run (CUfunction function) const
{
  words out;
  REQUIRE (launch (function, out) == CUDA_SUCCESS);
  return out;
}

words
kernel::run () const
{
  return run (load ());
}

std::string
kernel::fault (CUresult expected) const
{
  const outcome child = in_child ([&] {
    words out;
    CHECK (launch (load (), out) == expected);
  });
  INFO (child.output);
  CHECK (child.status == 0);
  return child.output;
}

} // namespace test
