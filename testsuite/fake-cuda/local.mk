# The stand-in for NVIDIA's driver.  It is never installed.

fake_cuda = testsuite/fake-cuda/libcuda.so.1
fake_cuda_sources = \
  testsuite/fake-cuda/contexts.cc \
  testsuite/fake-cuda/copies.cc \
  testsuite/fake-cuda/driver.cc \
  testsuite/fake-cuda/fake-cuda.h \
  testsuite/fake-cuda/kernels.cc \
  testsuite/fake-cuda/link.cc \
  testsuite/fake-cuda/memory.cc \
  testsuite/fake-cuda/module.h \
  testsuite/fake-cuda/modules.cc \
  testsuite/fake-cuda/ptx.cc \
  testsuite/fake-cuda/ptx.h \
  testsuite/fake-cuda/state.h \
  testsuite/fake-cuda/streams.cc \
  testsuite/fake-cuda/user.def

check_PROGRAMS += testsuite/fake-cuda/libcuda.so.1
testsuite_fake_cuda_libcuda_so_1_SOURCES = $(fake_cuda_sources)
testsuite_fake_cuda_libcuda_so_1_LDFLAGS = -shared -Wl,-z,defs,-soname,$(@F)
testsuite_fake_cuda_libcuda_so_1_LDADD = -lffi

sanitized += $(fake_cuda)
testsuite_fake_cuda_libcuda_so_1_parts = fake_cuda_sources

testsuite/fake-cuda/%.o: CXXFLAGS += $(quick_compile)
