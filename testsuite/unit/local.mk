# Unit and property tests, linked with the plugin's own objects.

unit_test_sources = \
  testsuite/unit/block-cache.cc \
  testsuite/unit/common.cc \
  testsuite/unit/dice.h \
  testsuite/unit/model-device.h \
  testsuite/unit/nvptx-geometry.cc \
  testsuite/unit/ptx-libraries.cc \
  testsuite/unit/ptx-modules.cc \
  testsuite/unit/ptx-passes.cc \
  testsuite/unit/ptx-round-trip.h \
  testsuite/unit/ptx-samples.h \
  testsuite/unit/ptx-values.cc \
  testsuite/unit/queue.cc

check_PROGRAMS += testsuite/unit/tests
doctest_programs += testsuite/unit/tests
testsuite_unit_tests_SOURCES = $(unit_test_sources) $(test_host_sources) \
  $(plugin_common_sources) $(plugin_nvptx_sources)
testsuite_unit_tests_LDADD = $(doctest_main)

# The assembler reads this, so the compiler does not list it.
testsuite/unit/ptx-passes.$(OBJEXT): testsuite/fuzz/sum.ptx

sanitized += testsuite/unit/tests
testsuite_unit_tests_parts = unit_test_sources test_host_sources \
  plugin_common_sources plugin_nvptx_sources

testsuite/unit/%.o: CXXFLAGS += $(quick_compile)
