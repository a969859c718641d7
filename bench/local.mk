# The benchmarks, which need an NVIDIA GPU to run.

EXTRA_DIST += $(addprefix bench/,acc-overheads.c cuda-floor.cu map-overheads.c \
  omp-overheads.c probe.h reverse-overheads.c run soak.c table.awk targets.txt)

NVCC = $(or $(wildcard $(CUDA_HOME)/bin/nvcc),$(shell command -v nvcc))
bench_programs = $(addprefix bench/,omp-overheads acc-overheads \
  reverse-overheads map-overheads soak $(if $(NVCC),cuda-floor))
CLEANFILES += $(bench_programs)

$(filter-out %/cuda-floor,$(bench_programs)): bench/%: bench/%.c bench/probe.h
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(OFFLOAD_CC) -O2 -Wall -Wextra $(WERROR) \
	  $(if $(filter acc-%,$*),-fopenacc,-fopenmp) -foffload=nvptx-none \
	  -foffload-options=nvptx-none='-march=sm_80 -Wa,--no-verify' $< -o $@

bench/cuda-floor: bench/cuda-floor.cu bench/probe.h
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(NVCC) -ccbin $(CXX) -O2 -arch=sm_80 \
	  -gencode arch=compute_90,code=sm_90 -Xcompiler -fopenmp $< -o $@

bench: all $(bench_programs)
	@$(test_environment) $(srcdir)/bench/run $(our_runtimes:%=--runtime=%) \
	  bench $(BENCH_FLAGS)

.PHONY: bench
