# libgomp-target, the device runtime of OpenMP and OpenACC.

# The parts, which the unit tests link too.
target_sources = \
  target/check/checker.cc \
  target/check/checker.h \
  target/check/device-access.cc \
  target/check/device-access.h \
  target/check/ledger.cc \
  target/check/ledger.h \
  target/check/replica.cc \
  target/check/replica.h \
  target/check/reports.cc \
  target/check/reports.h \
  target/compat/host-runtime.cc \
  target/compat/host-runtime.h \
  target/compat/late-exit.cc \
  target/compat/late-exit.h \
  target/compat/later-libgomp.cc \
  target/compat/later-libgomp.h \
  target/device/device.cc \
  target/device/device.h \
  target/device/environment.cc \
  target/device/environment.h \
  target/device/fallback.cc \
  target/device/fallback.h \
  target/device/plugin.cc \
  target/device/plugin.h \
  target/device/registry.cc \
  target/device/registry.h \
  target/device/runtime.cc \
  target/device/runtime.h \
  target/diagnosis.cc \
  target/diagnosis.h \
  target/dispatch.h \
  target/errors.cc \
  target/errors.h \
  target/map/allocatables.cc \
  target/map/allocatables.h \
  target/map/arguments.cc \
  target/map/arguments.h \
  target/host-pointers.cc \
  target/host-pointers.h \
  target/map/array-descriptor.h \
  target/map/blocks.cc \
  target/map/blocks.h \
  target/map/by-value.cc \
  target/map/by-value.h \
  target/map/collisions.cc \
  target/map/collisions.h \
  target/map/counts.cc \
  target/map/data-environment.h \
  target/map/enter.cc \
  target/map/enter.h \
  target/map/exit.cc \
  target/map/forecast.cc \
  target/map/forecast.h \
  target/map/in-place.cc \
  target/map/in-place.h \
  target/map/kinds.cc \
  target/map/kinds.h \
  target/map/lone-update.cc \
  target/map/plan.cc \
  target/map/plan.h \
  target/map/pointers.cc \
  target/map/stack-slots.cc \
  target/map/stack-slots.h \
  target/map/steps.h \
  target/map/structures.cc \
  target/map/table.cc \
  target/map/table.h \
  target/observers/helper-threads.cc \
  target/observers/helper-threads.h \
  target/observers/observer.cc \
  target/observers/observer.h \
  target/observers/ompt-tracing.cc \
  target/observers/ompt-tracing.h \
  target/observers/ompt.cc \
  target/observers/ompt.h \
  target/observers/openacc-tools.cc \
  target/observers/openacc-tools.h \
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
  target/openacc/dropped-update.cc \
  target/openacc/dropped-update.h \
  target/openacc/entry-points.h \
  target/openacc/memory.cc \
  target/openacc/memory.h \
  target/openacc/profiling.cc \
  target/openacc/profiling.h \
  target/openacc/queues.cc \
  target/openacc/queues.h \
  target/openmp/construct-jobs.cc \
  target/openmp/construct-jobs.h \
  target/openmp/constructs.cc \
  target/openmp/constructs.h \
  target/openmp/entry-points.h \
  target/openmp/deferral.cc \
  target/openmp/deferral.h \
  target/openmp/execution.cc \
  target/openmp/execution.h \
  target/openmp/map-rules.cc \
  target/openmp/map-rules.h \
  target/openmp/memcpy.cc \
  target/openmp/memcpy.h \
  target/openmp/memory-routines.cc \
  target/openmp/memory-routines.h \
  target/openmp/reverse-copies.cc \
  target/openmp/reverse-copies.h \
  target/openmp/reverse.cc \
  target/openmp/reverse.h \
  target/program-call.h \
  target/stock.cc \
  target/stock.def \
  target/stock.h \
  target/tasks/address-log.cc \
  target/tasks/address-log.h \
  target/tasks/capture.cc \
  target/tasks/capture.h \
  target/tasks/dependences.cc \
  target/tasks/dependences.h \
  target/tasks/detached-tasks.cc \
  target/tasks/detached-tasks.h \
  target/tasks/events.cc \
  target/tasks/events.h \
  target/tasks/fortran-code.cc \
  target/tasks/fortran-code.h \
  target/tasks/graph.cc \
  target/tasks/graph.h \
  target/tasks/host-tasks.cc \
  target/tasks/host-tasks.h \
  target/tasks/job.cc \
  target/tasks/job.h \
  target/tasks/scheduling.cc \
  target/tasks/scheduling.h \
  target/tasks/target-tasks.cc \
  target/tasks/target-tasks.h \
  target/tasks/task-groups.cc \
  target/tasks/task-groups.h \
  target/tasks/task-history.cc \
  target/tasks/task-history.h \
  target/tasks/team.cc \
  target/tasks/team.h \
  target/tasks/teamless.cc \
  target/tasks/teamless.h \
  target/transfer/async-queue.cc \
  target/transfer/async-queue.h \
  target/transfer/copy-list.cc \
  target/transfer/copy-list.h \
  target/transfer/transfer.cc \
  target/transfer/transfer.h

noinst_LIBRARIES += target/libparts.a
target_libparts_a_SOURCES = $(target_sources)

target_library = lib/gomp-offload/libgomp-target.so.1
runtimeexec_PROGRAMS += lib/gomp-offload/libgomp-target.so.1
lib_gomp_offload_libgomp_target_so_1_SOURCES = target.cc \
  target/compat/aliases.cc \
  target/compat/exit-entries.cc \
  target/compat/private-runtime.cc \
  target/compat/private-runtime.h \
  target/compat/relays.cc \
  target/compat/relays.h \
  target/compat/sanitizer-entry.cc \
  target/compat/waits.cc \
  target/compat/waits.def \
  target/openmp/device-limits.cc \
  target/openmp/interop.cc \
  target/openacc/directives.cc \
  target/openacc/fortran.cc \
  target/openacc/routines.cc
lib_gomp_offload_libgomp_target_so_1_LDADD = target/libparts.a base/libbase.a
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
