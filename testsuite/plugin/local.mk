# Unit and property tests, linked with the objects of base/ and of the plugin.

unit_test_sources = \
  testsuite/base/parts.cc \
  testsuite/plugin/block-cache.cc \
  testsuite/plugin/dice.h \
  testsuite/plugin/launch.cc \
  testsuite/plugin/model-device.h \
  testsuite/plugin/nvptx-geometry.cc \
  testsuite/plugin/ptx/libraries.cc \
  testsuite/plugin/ptx/modules.cc \
  testsuite/plugin/ptx/passes.cc \
  testsuite/plugin/ptx/round-trip.h \
  testsuite/plugin/ptx/samples.h \
  testsuite/plugin/ptx/values.cc \
  testsuite/plugin/queue.cc \
  testsuite/plugin/streaming-copy.cc

check_PROGRAMS += testsuite/plugin/tests
doctest_programs += testsuite/plugin/tests
testsuite_plugin_tests_SOURCES = $(unit_test_sources) $(test_host_sources) \
  $(plugin_common_sources) $(plugin_nvptx_sources)
testsuite_plugin_tests_LDADD = $(doctest_main) base/libbase.a

# The assembler reads this, so the compiler does not list it.
testsuite/plugin/ptx/passes.$(OBJEXT): testsuite/fuzz/sum.ptx

sanitized += testsuite/plugin/tests
testsuite_plugin_tests_parts = unit_test_sources test_host_sources \
  base_sources plugin_common_sources plugin_nvptx_sources

testsuite/base/%.o: CXXFLAGS += $(quick_compile)
testsuite/plugin/%.o: CXXFLAGS += $(quick_compile)
