# The test drivers; docs/testing.md describes them.

EXTRA_DIST += $(addprefix testsuite/,config gcc harness lib offload programs)

# Everything that the tests run, apart from the whole programs.
test-programs: $(PROGRAMS) $(LIBRARIES) $(check_LIBRARIES) $(check_PROGRAMS)

# Those of our runtimes that this tree builds.
our_runtimes = plugins \
  $(if $(filter %/libgomp-target.so.1,$(runtimeexec_PROGRAMS)),full)

OFFLOAD_CC ?= gcc-14
OFFLOAD_CXX ?= g++-14
OFFLOAD_FC ?= gfortran-14
test_environment = GOMP_RUN='$(abs_builddir)/bin/gomp-run' WERROR='$(WERROR)' \
  OFFLOAD_CC='$(OFFLOAD_CC)' OFFLOAD_CXX='$(OFFLOAD_CXX)' \
  OFFLOAD_FC='$(OFFLOAD_FC)'

nvidia_gpu = $(wildcard /dev/nvidiactl /dev/dxg)
tests_out = $(abs_builddir)/testsuite/out

# The totals come last, and decide the exit status.
check-local: test-programs
	@$(MKDIR_P) '$(tests_out)' && rm -f '$(tests_out)/offload.sum'
	@$(test_environment) DEJAGNU=/dev/null runtest --tool offload \
	  --srcdir '$(abs_srcdir)/testsuite' --outdir '$(tests_out)' \
	  BUILD='$(abs_builddir)' RUNTIMES='$(strip $(our_runtimes))' \
	  NVIDIA_GPU=$(if $(nvidia_gpu),1,0) \
	  DOCTESTS='$(doctest_programs)' $(RUNTESTFLAGS); \
	$(srcdir)/testsuite/harness/summarize '$(tests_out)/offload.sum'

# NVIDIA's where there is such a GPU; the emulator runs the other anywhere.
OFFLOAD_TARGET = $(if $(nvidia_gpu),nvptx,amdgcn)
GCC_TESTS_CACHE ?= $(tests_out)

check-gcc: all
	@$(test_environment) $(srcdir)/testsuite/gcc/check \
	  --compile=$(OFFLOAD_TARGET) $(our_runtimes:%=--runtime=%) \
	  '$(GCC_TESTS_CACHE)/gcc-$(OFFLOAD_TARGET)' $(GCC_TESTS_FLAGS)

# The kit leaves out the sanitizers' builds, which are slow to remake, and the
# emulator's tests, which need ROCr and the toolchain.  With KIT_DOCTESTS=no it
# has no doctest program at all.
KIT_DOCTESTS = yes
kit_pick = $(if $(filter yes,$(KIT_DOCTESTS)),$(foreach name,\
  $(filter-out testsuite/emulator/% testsuite/gcn/%,$(1)),$(if $(findstring san,$(name)),,$(name))))
kit_files = $(bin_PROGRAMS) $(runtimeexec_PROGRAMS) $(bench_programs) \
  $(call kit_pick,$(check_PROGRAMS))

gpu-kit: $(kit_files)
	@export $(test_environment) && \
	$(srcdir)/testsuite/harness/compile gcc nvptx '$(GCC_TESTS_CACHE)/gcc-nvptx' && \
	$(srcdir)/testsuite/harness/compile programs nvptx '$(tests_out)/programs-nvptx' && \
	KIT_RUNTIMES='$(our_runtimes)' \
	KIT_DOCTESTS='$(call kit_pick,$(doctest_programs))' \
	$(srcdir)/scripts/pack-kit '$(abs_srcdir)/kit' '$(GCC_TESTS_CACHE)/gcc-nvptx' \
	  '$(tests_out)/programs-nvptx' $(kit_files)

clean-local:
	rm -rf '$(tests_out)'

.PHONY: test-programs check-gcc gpu-kit
