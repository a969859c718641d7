/* Offload images for the stand-in driver, laid out as GCC's mkoffload does.  */

#ifndef GOMP_TESTSUITE_NVPTX_PROGRAM_H
#define GOMP_TESTSUITE_NVPTX_PROGRAM_H

#include "testsuite/conformance/session.h"
#include "testsuite/fake-cuda/fake-cuda.h"
#include "testsuite/nvptx/device-library.h"

namespace test
{

struct program
{
  struct function
  {
    const char *name;
    uint16_t dims[GOMP_DIM_MAX] = {};
  };

  std::vector<std::string> pieces;
  std::vector<function> functions = {};
  std::vector<const char *> variables = {};
  std::vector<uint64_t> host_indirect = {};

  /* A copy as an image, which is valid until exit.  */
  image pack () const;
};

/* What a kernel of probe_program does.  Its address is the launch's argument.
   An OpenACC kernel gets no stacks.  */
using probe = std::function<void (char *stacks, size_t bytes_per_warp)>;

/* The indices in the table of probe_program.  Its variable is an int, whose
   initial value is 7.  It is linked with device_library, and has no region
   that calls the host.  */
enum probe_index
{
  openmp_probe,
  openacc_probe,
  probe_variable,
  probe_icvs
};
program probe_program ();

/* A device with an image of probe_program.  */
class probing : public device
{
public:
  explicit probing (int ord = 0, const program & = probe_program ());

  void run (probe, launch_arguments = launch_arguments ());
  using device::run;

  /* How such launches reach the driver.  */
  fake_cuda::launch_shape openmp_shape (launch_arguments = launch_arguments ());
  fake_cuda::launch_shape openacc_shape (openacc_dims = { 1, 1, 32 },
                                         queue on = nullptr);

  const image code;
  const loaded_image loaded;
};

inline fake_cuda::CUdeviceptr
device_address (const void *address)
{
  return reinterpret_cast<fake_cuda::CUdeviceptr> (address);
}

/* Asserts that a call to the driver succeeds.  */
#define CHECK_CUDA(CALL) CHECK (fake_cuda::CALL == fake_cuda::CUDA_SUCCESS)

} // namespace test

#endif
