# The stand-in for NVIDIA's driver.  It is never installed.

fake_cuda = testsuite/fake-cuda/libcuda.so.1
fake_cuda_sources = \
  emulator/nvptx/driver/contexts.cc \
  emulator/nvptx/driver/copies.cc \
  emulator/nvptx/driver/driver.cc \
  testsuite/fake-cuda/fake-cuda.h \
  testsuite/fake-cuda/kernels.cc \
  emulator/nvptx/driver/link.cc \
  emulator/nvptx/driver/memory.cc \
  emulator/nvptx/driver/module.h \
  emulator/nvptx/driver/modules.cc \
  testsuite/fake-cuda/ptx.cc \
  testsuite/fake-cuda/ptx.h \
  emulator/nvptx/driver/state.h \
  emulator/nvptx/driver/streams.cc \
  emulator/nvptx/driver/driver.h \
  emulator/nvptx/driver/entries.def

check_PROGRAMS += testsuite/fake-cuda/libcuda.so.1
testsuite_fake_cuda_libcuda_so_1_SOURCES = $(fake_cuda_sources)
testsuite_fake_cuda_libcuda_so_1_LDFLAGS = -shared -Wl,-z,defs,-soname,$(@F)
testsuite_fake_cuda_libcuda_so_1_LDADD = -lffi

sanitized += $(fake_cuda)
testsuite_fake_cuda_libcuda_so_1_parts = fake_cuda_sources

testsuite/fake-cuda/%.o: CXXFLAGS += $(quick_compile)
