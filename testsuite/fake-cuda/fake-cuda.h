/* The emulator's libcuda.so.1 as the tests of the plugin have it: with all its
   controls, and with kernels that are host functions.  */

#ifndef GOMP_TESTSUITE_FAKE_CUDA_H
#define GOMP_TESTSUITE_FAKE_CUDA_H

#include "emulator/nvptx/driver/driver.h"

namespace fake_cuda = emulator::nvptx;

#endif
