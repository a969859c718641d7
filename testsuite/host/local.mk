# What the doctest programs share: their main, and a stand-in for libgomp.

# The files to build under the sanitizers too; see testsuite/sanitizers.make.
sanitized =

# Tests are compiled far more often than they run for long.
quick_compile = -O0 -g1

doctest_main = testsuite/host/libdoctest-main.a
check_LIBRARIES += testsuite/host/libdoctest-main.a
testsuite_host_libdoctest_main_a_SOURCES = \
  testsuite/host/main.cc \
  testsuite/host/testing.cc \
  testsuite/host/testing.h

test_host_sources = \
  testsuite/host/device.cc \
  testsuite/host/device.h \
  testsuite/host/libgomp.cc \
  testsuite/host/libgomp.h
test_host_flags = '-Wl,--export-dynamic-symbol=GOMP_PLUGIN_*' \
  -Wl,--export-dynamic-symbol=omp_get_level

testsuite/host/%.o: CXXFLAGS += $(quick_compile)

-include $(srcdir)/testsuite/sanitizers.make
EXTRA_DIST += testsuite/sanitizers.make
