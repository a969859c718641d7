# One non-recursive build.  Each folder adds to it from its own local.mk.
#
# The build tree mirrors the installed one (bin/, lib/gomp-offload/), so that
# gomp-run finds the libraries in the same way in both.  They are only ever
# loaded by name on GNU/Linux, so they are linked as programs, without libtool.

AM_CPPFLAGS = -I$(srcdir)
AM_CXXFLAGS = -std=c++20 -fPIC -pthread -Wall -Wextra $(WERROR)

# Their many small functions are worth inlining into each other.
base/%.o plugin/%.o target/%.o: CXXFLAGS += -fno-semantic-interposition

# libgomp-target has such a variable anyway, so its own all get a fixed place.
target.o target/%.o: CXXFLAGS += -ftls-model=initial-exec

# PRECOMPILE=yes saves a third of a full build, but hides a missing #include.
# The compiler takes whichever of the two suits its flags.
precompiled = $(addprefix scripts/precompiled.h.gch/,optimized quick)
BUILT_SOURCES = $(if $(PRECOMPILE),$(precompiled))
AM_CXXFLAGS += $(if $(and $(PRECOMPILE),$(filter %.o,$@),$(filter %.cc,$<),\
  $(filter-out asan/% tsan/%,$@)),-include scripts/precompiled.h)
$(precompiled): scripts/precompiled.h
	@$(MKDIR_P) $(@D)
	$(AM_V_CXX)$(CXX) $(AM_CXXFLAGS) $(CXXFLAGS) \
	  $(if $(filter %/quick,$@),$(quick_compile)) -x c++-header $< -o $@

# C and Fortran programs load our libraries, so these need only the C library.
link_shared = -shared -static-libstdc++ -static-libgcc \
  -Wl,--gc-sections,--exclude-libs,ALL,-z,nodelete,-soname,$(@F)

runtimeexecdir = $(pkglibdir)

bin_PROGRAMS =
runtimeexec_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES =
check_LIBRARIES =
# The doctest programs, among check_PROGRAMS, whose cases "make check" runs.
doctest_programs =
noinst_HEADERS = libgomp-plugin.h libgomp-plugin-extension.h \
  libgomp-plugin-info.h libgomp-trace.h libgomp-check.h \
  include/cuda-types.h include/cuda.def include/gcn-processors.h
CLEANFILES = $(precompiled)
EXTRA_DIST = README.md dev scripts docs

include testsuite/host/local.mk
include base/local.mk
include emulator/local.mk
include emulator/gcn/local.mk
include emulator/nvptx/local.mk
include plugin/local.mk
include plugin/gcn/local.mk
include target/local.mk
include trace/local.mk
include check/local.mk
include tools/local.mk
include bench/local.mk
include examples/local.mk
include testsuite/conformance/local.mk
include testsuite/fake-cuda/local.mk
include testsuite/gcn/local.mk
include testsuite/generator/local.mk
include testsuite/nvptx/local.mk
include testsuite/plugin/local.mk
include testsuite/target/local.mk
include testsuite/trace/local.mk
include testsuite/local.mk
include testsuite/emulator/gcn/local.mk
include testsuite/emulator/nvptx/local.mk
include packaging/local.mk

-include $(srcdir)/scripts/unity.make
