/* The CUDA driver as another library in the process would use it.  It is
   loaded at run time, so that the tests compile without a toolkit.  */

#ifndef GOMP_TEST_CUDA_DRIVER_H
#define GOMP_TEST_CUDA_DRIVER_H

#include "check.h"
#include <dlfcn.h>
#include <unistd.h>

enum
{
  CU_LIMIT_STACK_SIZE = 0,
  CU_STREAM_NON_BLOCKING = 1,
  CU_POINTER_ATTRIBUTE_CONTEXT = 1,
  CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS = 1,
  MIB = 1 << 20
};

struct ipc_handle
{
  char bytes[64];
};

/* Handles and device addresses are all pointers here.  */
struct cuda_signatures
{
  int (*cuCtxCreate_v2) (void **, unsigned, int);
  int (*cuCtxGetCurrent) (void **);
  int (*cuCtxGetLimit) (size_t *, int);
  int (*cuCtxSetCurrent) (void *);
  int (*cuCtxSetLimit) (int, size_t);
  int (*cuCtxSynchronize) (void);
  int (*cuDevicePrimaryCtxReset_v2) (int);
  int (*cuDevicePrimaryCtxRetain) (void **, int);
  int (*cuInit) (unsigned);
  int (*cuIpcCloseMemHandle) (void *);
  int (*cuIpcGetMemHandle) (struct ipc_handle *, void *);
  int (*cuIpcOpenMemHandle_v2) (void **, struct ipc_handle, unsigned);
  int (*cuLaunchHostFunc) (void *, void (*) (void *), void *);
  int (*cuLaunchKernel) (void *, unsigned, unsigned, unsigned, unsigned,
                         unsigned, unsigned, unsigned, void *, void **,
                         void **);
  int (*cuMemAddressReserve) (char **, size_t, size_t, void *, size_t);
  int (*cuMemAlloc_v2) (void **, size_t);
  int (*cuMemCreate) (void **, size_t, const void *, size_t);
  int (*cuMemFree_v2) (void *);
  int (*cuMemGetInfo_v2) (size_t *, size_t *);
  int (*cuMemHostAlloc) (int **, size_t, unsigned);
  int (*cuMemMap) (void *, size_t, size_t, void *, size_t);
  int (*cuMemSetAccess) (void *, size_t, const void *, size_t);
  int (*cuMemcpyDtoHAsync_v2) (void *, const void *, size_t, void *);
  int (*cuMemcpyDtoH_v2) (void *, const void *, size_t);
  int (*cuMemsetD32Async) (void *, unsigned, size_t, void *);
  int (*cuModuleGetFunction) (void **, void *, const char *);
  int (*cuModuleLoadData) (void **, const void *);
  int (*cuPointerGetAttribute) (void *, int, void *);
  int (*cuStreamBeginCapture_v2) (void *, int);
  int (*cuStreamCreate) (void **, unsigned);
  int (*cuStreamDestroy_v2) (void *);
  int (*cuStreamEndCapture) (void *, void **);
  int (*cuStreamSynchronize) (void *);
};

static inline void *
cuda_symbol (const char *name)
{
  void *driver = dlopen ("libcuda.so.1", RTLD_NOW);
  CHECK (driver);
  void *symbol = dlsym (driver, name);
  CHECK (symbol);
  return symbol;
}

/* Calls the driver's function NAME, which must succeed.  */
#define CUDA(name, ...)                                                        \
  CHECK (((typeof (((struct cuda_signatures *)0)->name))cuda_symbol (#name)) ( \
             __VA_ARGS__)                                                      \
         == 0)

/* Makes the primary context current, as the CUDA runtime does.  */
static inline void *
use_primary_context (void)
{
  void *context;
  CUDA (cuInit, 0);
  CUDA (cuDevicePrimaryCtxRetain, &context, 0);
  CUDA (cuCtxSetCurrent, context);
  return context;
}

static inline size_t
free_memory (void)
{
  size_t available, total;
  CUDA (cuMemGetInfo_v2, &available, &total);
  return available;
}

/* The context's limit, in bytes for each lane.  */
static inline size_t
native_stack (void)
{
  size_t bytes;
  CUDA (cuCtxGetLimit, &bytes, CU_LIMIT_STACK_SIZE);
  return bytes;
}

static inline void
pause_stream (void *unused)
{
  (void)unused;
  usleep (200000);
}

/* Has the default stream set COUNT words at ADDRESS to VALUE, but only after a
   while, as a library's slow kernel would.  */
static inline void
fill_later (void *address, int value, size_t count)
{
  CUDA (cuLaunchHostFunc, NULL, pause_stream, NULL);
  CUDA (cuMemsetD32Async, address, value, count, NULL);
}

/* Returns the word at ADDRESS, read in the order of STREAM.  */
static inline int
read_word (const void *address, void *stream)
{
  int word;
  CUDA (cuMemcpyDtoHAsync_v2, &word, address, sizeof word, stream);
  CUDA (cuStreamSynchronize, stream);
  return word;
}

#endif
