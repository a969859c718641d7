# The emulator's tests.

if HAVE_HSA
check_PROGRAMS += testsuite/emulator/tests
doctest_programs += testsuite/emulator/tests
endif

testsuite_emulator_tests_SOURCES = \
  testsuite/emulator/bench.cc testsuite/emulator/bench.h \
  testsuite/emulator/decoder.cc \
  testsuite/emulator/load-store.cc \
  testsuite/emulator/main.cc \
  testsuite/emulator/model.cc \
  testsuite/emulator/programs.cc \
  testsuite/emulator/runtime.cc \
  testsuite/emulator/scalar.cc \
  testsuite/emulator/session.cc testsuite/emulator/session.h \
  testsuite/emulator/tools.cc testsuite/emulator/tools.h \
  testsuite/emulator/vector.cc
EXTRA_DIST += testsuite/emulator/sample.c

emulator_folder = $(abs_builddir)/lib/gomp-offload/emulator
testsuite_emulator_tests_CPPFLAGS = $(AM_CPPFLAGS) \
  -DLLVM_MC='"$(LLVM_MC)"' -DOFFLOAD_CC='"$(OFFLOAD_CC)"' \
  -DSOURCE_FOLDER='"$(abs_srcdir)/testsuite/emulator"' \
  -DEMULATOR_FOLDER='"$(emulator_folder)"'

# Naming the emulator here makes ROCr take it for the real library.
testsuite_emulator_tests_LDFLAGS = -Wl,--no-as-needed,-rpath,$(emulator_folder)
testsuite_emulator_tests_LDADD = emulator/libmachine.a \
  lib/gomp-offload/emulator/libhsakmt.so.1 -lhsa-runtime64

# Optimising these would take longer than running them.
$(filter-out %decoder.o %tools.o,$(testsuite_emulator_tests_OBJECTS)): \
  CXXFLAGS += -O0

# A GPU machine need not have ROCr or the toolchain, so its kit goes without.
gpu-kit: check_PROGRAMS := $(filter-out testsuite/emulator/%,$(check_PROGRAMS))
gpu-kit: doctest_programs := \
  $(filter-out testsuite/emulator/%,$(doctest_programs))
