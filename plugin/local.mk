# The plugins.

plugin_common_sources = \
  plugin/common/backend.h \
  plugin/common/backoff.cc \
  plugin/common/backoff.h \
  plugin/common/block-cache.cc \
  plugin/common/block-cache.h \
  plugin/common/bulk-copy.cc \
  plugin/common/bulk-copy.h \
  plugin/common/client.cc \
  plugin/common/client.h \
  plugin/common/copy.cc \
  plugin/common/copy.h \
  plugin/common/device-fence.cc \
  plugin/common/device-fence.h \
  plugin/common/device.cc \
  plugin/common/device.h \
  plugin/common/entry-interop.cc \
  plugin/common/entry-openacc.cc \
  plugin/common/entry-versions.cc \
  plugin/common/entry.cc \
  plugin/common/entry.h \
  plugin/common/extension.cc \
  plugin/common/facilities.h \
  plugin/common/fatal-exit.cc \
  plugin/common/fatal-exit.h \
  plugin/common/fault-report.cc \
  plugin/common/fp-environment.h \
  plugin/common/host-calls.cc \
  plugin/common/host-calls.h \
  plugin/common/host-output.cc \
  plugin/common/host-output.h \
  plugin/common/icvs.cc \
  plugin/common/icvs.h \
  plugin/common/images.cc \
  plugin/common/images.h \
  plugin/common/indirect.cc \
  plugin/common/indirect.h \
  plugin/common/kernel-names.cc \
  plugin/common/kernel-names.h \
  plugin/common/lane-use.h \
  plugin/common/launch-args.h \
  plugin/common/launch-gate.cc \
  plugin/common/launch-gate.h \
  plugin/common/launch.cc \
  plugin/common/launch.h \
  plugin/common/libgomp-version.cc \
  plugin/common/libgomp-version.h \
  plugin/common/memory-gauge.h \
  plugin/common/memory-shortage.cc \
  plugin/common/memory.cc \
  plugin/common/memory.h \
  plugin/common/process.cc \
  plugin/common/process.h \
  plugin/common/profiling.cc \
  plugin/common/profiling.h \
  plugin/common/progress.cc \
  plugin/common/progress.h \
  plugin/common/queue-set.cc \
  plugin/common/queue-set.h \
  plugin/common/queue.cc \
  plugin/common/queue.h \
  plugin/common/readable.cc \
  plugin/common/readable.h \
  plugin/common/recent-launches.h \
  plugin/common/settings.cc \
  plugin/common/settings.def \
  plugin/common/settings.h \
  plugin/common/staging.cc \
  plugin/common/staging.h \
  plugin/common/status.cc \
  plugin/common/status.h \
  plugin/common/survey.cc \
  plugin/common/survey.h \
  plugin/common/symbols.h \
  plugin/common/threads.cc \
  plugin/common/threads.h \
  plugin/common/ticker.cc \
  plugin/common/ticker.h \
  plugin/common/ticket.h \
  plugin/common/trace.cc \
  plugin/common/trace.h \
  plugin/common/traced-work.cc \
  plugin/common/traced-work.h \
  plugin/common/units.h \
  plugin/common/workers.cc \
  plugin/common/workers.h

plugin_ptx_sources = \
  plugin/nvptx/ptx/atomics.cc \
  plugin/nvptx/ptx/atomics.h \
  plugin/nvptx/ptx/call-graph.cc \
  plugin/nvptx/ptx/call-graph.h \
  plugin/nvptx/ptx/inliner.cc \
  plugin/nvptx/ptx/inliner.h \
  plugin/nvptx/ptx/lanes.cc \
  plugin/nvptx/ptx/lanes.h \
  plugin/nvptx/ptx/lean-kernels.cc \
  plugin/nvptx/ptx/lean-kernels.h \
  plugin/nvptx/ptx/lean-runtime.cc \
  plugin/nvptx/ptx/lean-runtime.h \
  plugin/nvptx/ptx/program.cc \
  plugin/nvptx/ptx/program.h \
  plugin/nvptx/ptx/prune.cc \
  plugin/nvptx/ptx/prune.h \
  plugin/nvptx/ptx/rewrite.cc \
  plugin/nvptx/ptx/rewrite.h \
  plugin/nvptx/ptx/syntax.cc \
  plugin/nvptx/ptx/syntax.h \
  plugin/nvptx/ptx/team-exit.cc \
  plugin/nvptx/ptx/team-exit.h \
  plugin/nvptx/ptx/team-heap.cc \
  plugin/nvptx/ptx/team-heap.h

plugin_nvptx_sources = \
  plugin/nvptx/backend.cc \
  plugin/nvptx/console-message.cc \
  plugin/nvptx/console-message.h \
  plugin/nvptx/console.cc \
  plugin/nvptx/console.h \
  plugin/nvptx/console.ptx \
  plugin/nvptx/context.cc \
  plugin/nvptx/context.h \
  plugin/nvptx/cuda-types.h \
  plugin/nvptx/cuda.def \
  plugin/nvptx/descriptor.cc \
  plugin/nvptx/descriptor.h \
  plugin/nvptx/device.cc \
  plugin/nvptx/device.h \
  plugin/nvptx/driver.cc \
  plugin/nvptx/driver.h \
  plugin/nvptx/entry-cuda.cc \
  plugin/nvptx/facilities.cc \
  plugin/nvptx/geometry.cc \
  plugin/nvptx/geometry.h \
  plugin/nvptx/image.cc \
  plugin/nvptx/image.h \
  plugin/nvptx/kernel.cc \
  plugin/nvptx/kernel.h \
  plugin/nvptx/link-advice.cc \
  plugin/nvptx/link-advice.h \
  plugin/nvptx/link.cc \
  plugin/nvptx/link.h \
  plugin/nvptx/mailbox.cc \
  plugin/nvptx/mailbox.h \
  plugin/nvptx/stopwatch.cc \
  plugin/nvptx/stopwatch.h \
  plugin/nvptx/stream.cc \
  plugin/nvptx/stream.h \
  plugin/nvptx/survey.cc \
  $(plugin_ptx_sources)

# The assembler reads this, so the compiler does not list it.
plugin/nvptx/console.$(OBJEXT): plugin/nvptx/console.ptx

# A plugin must name libgomp, which is not in the global scope if dlopen has
# loaded it.  An empty stand-in keeps any one release's symbol versions out.
empty_libgomp = plugin/empty-libgomp.so
CLEANFILES += $(empty_libgomp)
$(empty_libgomp):
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	  $(CXX) -shared -nostdlib -Wl,-soname,libgomp.so.1 -x c++ /dev/null -o $@

link_plugin = $(link_shared) -Wl,--version-script=$(srcdir)/plugin/exports.map \
  -Wl,--push-state,--no-as-needed,$(empty_libgomp),--pop-state
EXTRA_DIST += plugin/exports.map

runtimeexec_PROGRAMS += lib/gomp-offload/libgomp-plugin-nvptx.so.1
lib_gomp_offload_libgomp_plugin_nvptx_so_1_SOURCES = \
  $(plugin_common_sources) $(plugin_nvptx_sources)
lib_gomp_offload_libgomp_plugin_nvptx_so_1_LDFLAGS = $(link_plugin)
EXTRA_lib_gomp_offload_libgomp_plugin_nvptx_so_1_DEPENDENCIES = $(empty_libgomp)
