# The benchmarks, which need a GPU to run.  They are for NVIDIA's, or with
# GCN_ARCH for that processor of AMD's.

bench_names = omp-overheads acc-overheads reverse-overheads map-overheads soak \
  solver bitonic
EXTRA_DIST += $(bench_names:%=bench/%.c) \
  $(addprefix bench/,bitonic.cu bitonic.h combustion.f90 count-calls \
  cuda-floor.cu device-memory.c device-memory-amd.c \
  euler.f90 euler-gas.f90 figures.awk idioms.awk idioms.c \
  idioms.cu idioms.def idioms.F90 idioms.h probe.h run stencil.f90 table.awk \
  targets.txt)

NVCC = $(or $(wildcard $(CUDA_HOME)/bin/nvcc),$(shell command -v nvcc))
bench_out = bench$(gcc_suffix)$(arch_suffix)
bench_in_c = $(bench_names:%=$(bench_out)/%)
bench_helper = $(bench_out)/device-memory.o
bench_in_cuda = $(addprefix $(bench_out)/,cuda-floor idioms-cuda bitonic-cuda)
bench_programs = $(bench_in_c) $(if $(GCN_ARCH),,$(if $(NVCC),$(bench_in_cuda))) \
  $(addprefix $(bench_out)/,stencil euler combustion idioms-omp-c idioms-acc-c \
  idioms-omp-fortran idioms-acc-fortran) $(if $(CLANG),$(bench_out)/idioms-clang)
CLEANFILES += $(bench_programs) $(bench_out)/*.mod $(bench_out)/*/*.mod \
  $(bench_helper)

# The commands of GCC 17, a snapshot, have no suffix.
bench_suffix = $(filter-out -17,$(gcc_suffix))
bench_cc = $(if $(with_gcc),$(with_gcc) gcc$(bench_suffix),$(OFFLOAD_CC))
bench_fc = $(if $(with_gcc),$(with_gcc) gfortran$(bench_suffix),$(OFFLOAD_FC))
# Each version of GCC has warnings of its own.
bench_flags = -O2 $(if $(gcc_suffix),-w,-Wall -Wextra $(WERROR)) \
  $(if $(GCN_ARCH),$(bench_for_amd),$(bench_for_nvidia))
bench_for_nvidia = -foffload=nvptx-none \
  -foffload-options=nvptx-none='-march=sm_80 -Wa,--no-verify'
bench_for_amd = -foffload=amdgcn-amdhsa \
  -foffload-options=amdgcn-amdhsa=-march=$(GCN_ARCH)

# Only the project's own toolchain has the headers of HSA.
$(bench_helper): bench/device-memory$(if $(GCN_ARCH),-amd).c bench/probe.h
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(OFFLOAD_CC) $(CPPFLAGS) -O2 -Wall -Wextra $(WERROR) -c $< -o $@

$(bench_in_c): $(bench_out)/%: bench/%.c bench/probe.h $(bench_helper)
	$(AM_V_CCLD)$(bench_cc) $(bench_flags) \
	  $(if $(filter acc-%,$*),-fopenacc,-fopenmp) $< $(bench_helper) -o $@

$(bench_out)/stencil: bench/stencil.f90 $(bench_helper)
	$(AM_V_GEN)$(bench_fc) $(bench_flags) -fopenmp -J$(@D) $^ -o $@

$(bench_out)/bitonic: bench/bitonic.h

$(bench_out)/euler: bench/euler-gas.f90 bench/euler.f90
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(bench_fc) $(bench_flags) -fopenmp -J$(@D) $^ -o $@

$(bench_out)/combustion: bench/combustion.f90
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(bench_fc) $(bench_flags) -fopenacc -J$(@D) $< -o $@

# Each source has the directives of both models, and is built once for each.
idioms_headers = $(addprefix bench/,idioms.h idioms.def probe.h)
idioms_flags = $(bench_flags) $(if $(filter acc,$*),-fopenacc,-fopenmp) \
  -foffload-options=-lm -foffload-options=nvptx-none=-latomic \
  $(if $(filter acc,$*),-foffload-options=amdgcn-amdhsa=-mgang-private-size=8704)

$(bench_out)/idioms-%-c: bench/idioms.c $(idioms_headers)
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(bench_cc) $(idioms_flags) -Wno-unknown-pragmas $< -lm -o $@

$(bench_out)/idioms-%-fortran: bench/idioms.F90
	@$(MKDIR_P) $(@D)/$*
	$(AM_V_GEN)$(bench_fc) $(idioms_flags) -J$(@D)/$* $< -o $@

# CLANG may name that compiler, with its flags for the GPU.
$(bench_out)/idioms-clang: bench/idioms.c $(idioms_headers)
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CLANG) -O2 -fopenmp -w $< -lm -o $@

$(bench_out)/cuda-floor: bench/cuda-floor.cu bench/probe.h
$(bench_out)/idioms-cuda: bench/idioms.cu $(idioms_headers)
$(bench_out)/bitonic-cuda: bench/bitonic.cu bench/bitonic.h bench/probe.h
$(bench_in_cuda):
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(NVCC) -ccbin $(lastword $(CXX)) -O2 -arch=sm_80 \
	  -gencode arch=compute_90,code=sm_90 -Xcompiler -fopenmp \
	  --extended-lambda $(filter %.cu,$^) -o $@

bench: all $(bench_programs)
	@$(test_environment) $(with_gcc) $(srcdir)/bench/run \
	  $(our_runtimes:%=--runtime=%) $(if $(GCN_ARCH),--amd) $(bench_out) $(BENCH_FLAGS)

count-calls: all testsuite/gcn/libhsa-spy.so \
    $(patsubst %,$(bench_out)/%-overheads,omp acc reverse)
	@$(test_environment) $(with_gcc) $(srcdir)/bench/count-calls \
	  '$(abs_builddir)/testsuite/gcn/libhsa-spy.so' $(bench_out)

.PHONY: bench count-calls
