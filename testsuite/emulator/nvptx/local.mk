# The NVIDIA emulator's tests.

nvptx_emulator = lib/gomp-offload/emulator/nvptx/libcuda.so.1

check_PROGRAMS += testsuite/emulator/nvptx/tests
doctest_programs += testsuite/emulator/nvptx/tests
testsuite_emulator_nvptx_tests_SOURCES = \
  testsuite/emulator/nvptx/faults.cc \
  testsuite/emulator/nvptx/kernel.cc testsuite/emulator/nvptx/kernel.h \
  testsuite/emulator/nvptx/modules.cc \
  testsuite/emulator/nvptx/threads.cc
testsuite_emulator_nvptx_tests_LDADD = $(doctest_main) $(nvptx_emulator)
testsuite_emulator_nvptx_tests_LDFLAGS = \
  -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../../../$(dir $(nvptx_emulator))'

# This one takes whichever driver the loader finds.
check_PROGRAMS += testsuite/emulator/nvptx/edge-values
testsuite_emulator_nvptx_edge_values_SOURCES = \
  testsuite/emulator/nvptx/edge-values.cc
testsuite_emulator_nvptx_edge_values_LDADD = $(nvptx_emulator)
EXTRA_DIST += testsuite/emulator/nvptx/edge-values.txt

testsuite/emulator/nvptx/%.o: CXXFLAGS += $(quick_compile)
