# The test drivers; docs/testing.md describes them.

EXTRA_DIST += testsuite/gcc testsuite/harness testsuite/lib testsuite/programs

# Everything that the tests run, apart from the whole programs.
test-programs: $(PROGRAMS) $(LIBRARIES) $(check_LIBRARIES) $(check_PROGRAMS)

# Those of our runtimes that this tree builds.
our_runtimes = plugins \
  $(if $(filter %/libgomp-target.so.1,$(runtimeexec_PROGRAMS)),full)

test_environment = GOMP_RUN='$(abs_builddir)/bin/gomp-run' WERROR='$(WERROR)'

# NVIDIA's where there is such a GPU; the emulator runs the other anywhere.
OFFLOAD_TARGET = $(if $(wildcard /dev/nvidiactl /dev/dxg),nvptx,amdgcn)
GCC_TESTS_DIR = $(abs_builddir)/testsuite/out/gcc-$(OFFLOAD_TARGET)

check-gcc: all
	@$(test_environment) $(srcdir)/testsuite/gcc/check \
	  --compile=$(OFFLOAD_TARGET) $(our_runtimes:%=--runtime=%) \
	  $(GCC_TESTS_FLAGS) '$(GCC_TESTS_DIR)' $(GCC_TESTS)

clean-local:
	rm -rf testsuite/out

.PHONY: test-programs check-gcc
