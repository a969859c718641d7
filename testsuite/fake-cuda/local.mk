# The emulator's driver, with kernels that are host functions.  It is never
# installed.

fake_cuda = testsuite/fake-cuda/libcuda.so.1
fake_cuda_sources = $(nvptx_driver_sources) \
  emulator/base.cc \
  testsuite/fake-cuda/fake-cuda.h \
  testsuite/fake-cuda/kernels.cc

check_PROGRAMS += testsuite/fake-cuda/libcuda.so.1
testsuite_fake_cuda_libcuda_so_1_SOURCES = $(fake_cuda_sources)
testsuite_fake_cuda_libcuda_so_1_LDFLAGS = -shared -Wl,-z,defs,-soname,$(@F)
testsuite_fake_cuda_libcuda_so_1_LDADD = -lffi

sanitized += $(fake_cuda)
testsuite_fake_cuda_libcuda_so_1_parts = fake_cuda_sources

testsuite/fake-cuda/%.o: CXXFLAGS += $(quick_compile)
