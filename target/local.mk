# libgomp-target, the device runtime of OpenMP and OpenACC.

# The parts, which the unit tests link too.
target_sources = \
  plugin/common/backoff.cc \
  plugin/common/fatal-exit.cc \
  plugin/common/host-output.cc \
  plugin/common/libgomp-version.cc \
  plugin/common/obstacles.cc \
  plugin/common/obstacles.h \
  plugin/common/settings.cc \
  plugin/common/status.cc \
  plugin/common/threads.cc \
  plugin/common/trace.cc \
  target/array-descriptor.h \
  target/async-queue.cc \
  target/async-queue.h \
  target/blocks.cc \
  target/blocks.h \
  target/compat/host-runtime.cc \
  target/compat/host-runtime.h \
  target/compat/late-exit.cc \
  target/compat/late-exit.h \
  target/compat/loaded-object.cc \
  target/compat/loaded-object.h \
  target/constructs.cc \
  target/constructs.h \
  target/copy-list.cc \
  target/copy-list.h \
  target/data-environment.h \
  target/device.cc \
  target/device.h \
  target/diagnosis.cc \
  target/diagnosis.h \
  target/entry-points.h \
  target/environment.cc \
  target/environment.h \
  target/execution.cc \
  target/execution.h \
  target/fallback.cc \
  target/fallback.h \
  target/host-pages.cc \
  target/host-pages.h \
  target/imports.cc \
  target/imports.h \
  target/interop.cc \
  target/interop.h \
  target/later-maps.cc \
  target/later-maps.h \
  target/map-enter.cc \
  target/map-enter.h \
  target/map-exit.cc \
  target/map-kinds.cc \
  target/map-kinds.h \
  target/map-plan.cc \
  target/map-plan.h \
  target/map-pointers.cc \
  target/map-steps.h \
  target/map-structures.cc \
  target/map-table.cc \
  target/map-table.h \
  target/memcpy.cc \
  target/memcpy.h \
  target/memory-routines.cc \
  target/memory-routines.h \
  target/openacc/arguments.cc \
  target/openacc/arguments.h \
  target/openacc/async.cc \
  target/openacc/async.h \
  target/openacc/clauses.cc \
  target/openacc/clauses.h \
  target/openacc/compute.cc \
  target/openacc/compute.h \
  target/openacc/data.cc \
  target/openacc/data.h \
  target/openacc/devices.cc \
  target/openacc/devices.h \
  target/openacc/dispatch.cc \
  target/openacc/dispatch.h \
  target/openacc/entry-points.h \
  target/openacc/memory.cc \
  target/openacc/memory.h \
  target/openacc/profiling.cc \
  target/openacc/profiling.h \
  target/openacc/queues.cc \
  target/openacc/queues.h \
  target/plugin.cc \
  target/plugin.h \
  target/process.cc \
  target/process.h \
  target/program-call.h \
  target/range.h \
  target/registry.cc \
  target/registry.h \
  target/reverse.cc \
  target/reverse.h \
  target/runtime.cc \
  target/runtime.h \
  target/stack.h \
  target/stock.cc \
  target/stock.def \
  target/stock.h \
  target/tasks/capture.cc \
  target/tasks/capture.h \
  target/tasks/fortran-code.cc \
  target/tasks/fortran-code.h \
  target/tasks/job.cc \
  target/tasks/job.h \
  target/tasks/teamless.cc \
  target/tasks/teamless.h \
  target/transfer.cc \
  target/transfer.h

noinst_LIBRARIES += target/libparts.a
target_libparts_a_SOURCES = $(target_sources)

# Its many small functions are worth inlining into each other.
target/%.o: CXXFLAGS += -fno-semantic-interposition

target_library = lib/gomp-offload/libgomp-target.so.1
runtimeexec_PROGRAMS += lib/gomp-offload/libgomp-target.so.1
lib_gomp_offload_libgomp_target_so_1_SOURCES = target.cc \
  target/compat/aliases.cc \
  target/compat/exit-entries.cc \
  target/compat/sanitizer-entry.cc \
  target/compat/waits.cc \
  target/later-entries.cc \
  target/openacc/directives.cc \
  target/openacc/fortran.cc \
  target/openacc/routines.cc
lib_gomp_offload_libgomp_target_so_1_LDADD = target/libparts.a
lib_gomp_offload_libgomp_target_so_1_LDFLAGS = $(link_shared) \
  -Wl,-z,defs,--version-script=$(srcdir)/target/exports.map
EXTRA_DIST += target/exports.map

# The name that -lgomp-target looks for.
all-local: lib/gomp-offload/libgomp-target.so
CLEANFILES += lib/gomp-offload/libgomp-target.so

lib/gomp-offload/libgomp-target.so: $(target_library)
	$(AM_V_GEN)ln -sf $(<F) $@

install-exec-local: install-target-link
install-target-link:
	$(MKDIR_P) '$(DESTDIR)$(runtimeexecdir)'
	ln -sf libgomp-target.so.1 '$(DESTDIR)$(runtimeexecdir)/libgomp-target.so'

uninstall-local: uninstall-target-link
uninstall-target-link:
	rm -f '$(DESTDIR)$(runtimeexecdir)/libgomp-target.so'

.PHONY: install-target-link uninstall-target-link
