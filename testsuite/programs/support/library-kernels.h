/* Another library's kernel that waits for a later launch, as those of a
   communication library do.  */

#ifndef GOMP_TEST_LIBRARY_KERNELS_H
#define GOMP_TEST_LIBRARY_KERNELS_H

#include "cuda-driver.h"
#include "openmp.h"

static const char code[]
    = ".version 6.0\n.target sm_53\n.address_size 64\n"
      ".visible .entry receive (.param .u64 flag) {\n"
      "  .reg .u64 %flag; .reg .u32 %value; .reg .pred %unset;\n"
      "  ld.param.u64 %flag, [flag];\n"
      "again:\n"
      "  ld.volatile.global.u32 %value, [%flag];\n"
      "  setp.eq.u32 %unset, %value, 0;\n"
      "  @%unset bra again;\n"
      "  st.volatile.global.u32 [%flag], 0;\n"
      "  ret;\n}\n"
      ".visible .entry send (.param .u64 flag) {\n"
      "  .reg .u64 %flag;\n"
      "  ld.param.u64 %flag, [flag];\n"
      "  st.volatile.global.u32 [%flag], 1;\n"
      "  ret;\n}\n";

static struct
{
  void *kernel, *stream;
} receiver, sender;
static int *flag;

static inline void
start_receiving (void)
{
  CUDA (cuLaunchKernel, receiver.kernel, 1, 1, 1, 1, 1, 1, 0, receiver.stream,
        (void *[]){ &flag }, NULL);
}

static inline void
finish_receiving (void)
{
  CUDA (cuLaunchKernel, sender.kernel, 1, 1, 1, 1, 1, 1, 0, sender.stream,
        (void *[]){ &flag }, NULL);
  CUDA (cuStreamSynchronize, receiver.stream);
}

/* Gives the free memory.  */
static inline size_t
start_library (void)
{
  void *module;
  CHECK (increment (0) == 1);
  CUDA (cuModuleLoadData, &module, code);
  CUDA (cuModuleGetFunction, &receiver.kernel, module, "receive");
  CUDA (cuModuleGetFunction, &sender.kernel, module, "send");
  CUDA (cuStreamCreate, &receiver.stream, CU_STREAM_NON_BLOCKING);
  CUDA (cuStreamCreate, &sender.stream, CU_STREAM_NON_BLOCKING);
  CUDA (cuMemAlloc_v2, (void **)&flag, sizeof *flag);
  CUDA (cuMemsetD32Async, flag, 0, 1, NULL);
  CUDA (cuCtxSynchronize);
  return free_memory ();
}

#endif
