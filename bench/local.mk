# The benchmarks, which need an NVIDIA GPU to run.

bench_names = omp-overheads acc-overheads reverse-overheads map-overheads soak \
  solver
EXTRA_DIST += $(bench_names:%=bench/%.c) \
  $(addprefix bench/,cuda-floor.cu device-memory.c probe.h run stencil.f90 \
  table.awk targets.txt)

NVCC = $(or $(wildcard $(CUDA_HOME)/bin/nvcc),$(shell command -v nvcc))
bench_out = bench$(gcc_suffix)
bench_in_c = $(bench_names:%=$(bench_out)/%)
bench_helper = $(bench_out)/device-memory.o
bench_programs = $(bench_in_c) $(bench_out)/stencil \
  $(if $(NVCC),$(bench_out)/cuda-floor)
CLEANFILES += $(bench_programs) $(bench_out)/waves.mod $(bench_helper)

bench_cc = $(if $(with_gcc),$(with_gcc) gcc$(gcc_suffix),$(OFFLOAD_CC))
bench_fc = $(if $(with_gcc),$(with_gcc) gfortran$(gcc_suffix),$(OFFLOAD_FC))
# Each version of GCC has warnings of its own.
bench_flags = -O2 $(if $(gcc_suffix),-w,-Wall -Wextra $(WERROR)) \
  -foffload=nvptx-none \
  -foffload-options=nvptx-none='-march=sm_80 -Wa,--no-verify'

$(bench_helper): bench/device-memory.c bench/probe.h
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(bench_cc) $(bench_flags) -c $< -o $@

$(bench_in_c): $(bench_out)/%: bench/%.c bench/probe.h $(bench_helper)
	$(AM_V_CCLD)$(bench_cc) $(bench_flags) \
	  $(if $(filter acc-%,$*),-fopenacc,-fopenmp) $< $(bench_helper) -o $@

$(bench_out)/stencil: bench/stencil.f90 $(bench_helper)
	$(AM_V_GEN)$(bench_fc) $(bench_flags) -fopenmp -J$(@D) $^ -o $@

$(bench_out)/cuda-floor: bench/cuda-floor.cu bench/probe.h
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(NVCC) -ccbin $(lastword $(CXX)) -O2 -arch=sm_80 \
	  -gencode arch=compute_90,code=sm_90 -Xcompiler -fopenmp $< -o $@

bench: all $(bench_programs)
	@$(test_environment) $(with_gcc) $(srcdir)/bench/run \
	  $(our_runtimes:%=--runtime=%) $(bench_out) $(BENCH_FLAGS)

.PHONY: bench
