/* The emulator's libcuda.so.1 as the tests of the plugin have it: with all its
   controls, and with kernels that are host functions, each called once for
   a launch.  Device memory is host memory.  */

#ifndef GOMP_TESTSUITE_FAKE_CUDA_H
#define GOMP_TESTSUITE_FAKE_CUDA_H

#include "emulator/nvptx/driver/driver.h"

namespace emulator::nvptx
{

/* Makes BODY the code of every entry called NAME.  It is called with the
   parameter list that the entry has in the PTX.  */
void define_kernel (const char *name, void (*body) ());

template <typename... Parameters>
void
define_kernel (const char *name, void (*body) (Parameters...))
{
  define_kernel (name, reinterpret_cast<void (*) ()> (body));
}

/* The rest is for kernels to call.  */

const launch_shape &this_launch ();

/* The address of a variable or function in the kernel's module, or null.  */
void *symbol (const char *name);

/* Loses the context with RESULT.  The kernel should then return.  */
void fault (CUresult result);

/* Lets other threads run, and tells whether the context is still sound.  A
   kernel that waits for something calls this in its loop.  */
bool keep_waiting ();

/* Does what a reverse-offload region does: posts a request in the module's
   mailbox and awaits the answer.  Gives false if there was none.  */
bool call_host (uint64_t fn, uint64_t count, const void *addrs,
                const void *sizes, const void *kinds);

} // namespace emulator::nvptx

namespace fake_cuda = emulator::nvptx;

#endif
