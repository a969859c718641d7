# The plugins.

plugin_common_sources = \
  plugin/abi/client.cc \
  plugin/abi/client.h \
  plugin/abi/entry.cc \
  plugin/abi/entry.h \
  plugin/abi/extension.cc \
  plugin/abi/info.cc \
  plugin/abi/info.h \
  plugin/abi/interop.cc \
  plugin/abi/memory.cc \
  plugin/abi/openacc.cc \
  plugin/abi/profiling.cc \
  plugin/abi/profiling.h \
  plugin/abi/sessions.cc \
  plugin/backend.h \
  plugin/device/device.cc \
  plugin/device/device.h \
  plugin/device/fault-report.cc \
  plugin/device/fp-environment.h \
  plugin/device/last-thread.cc \
  plugin/device/last-thread.h \
  plugin/device/report.cc \
  plugin/device/report.h \
  plugin/device/signal-mask.h \
  plugin/device/stock-threads.cc \
  plugin/device/stock-threads.h \
  plugin/device/symbols.h \
  plugin/device/traced-work.cc \
  plugin/device/traced-work.h \
  plugin/image/icvs.cc \
  plugin/image/icvs.h \
  plugin/image/images.cc \
  plugin/image/images.h \
  plugin/image/indirect.cc \
  plugin/image/indirect.h \
  plugin/image/readable.cc \
  plugin/image/readable.h \
  plugin/launch/gate.cc \
  plugin/launch/gate.h \
  plugin/launch/host-calls.cc \
  plugin/launch/host-calls.h \
  plugin/launch/launch.cc \
  plugin/launch/launch.h \
  plugin/memory/block-cache.cc \
  plugin/memory/block-cache.h \
  plugin/memory/device-fence.cc \
  plugin/memory/device-fence.h \
  plugin/memory/eviction.cc \
  plugin/memory/gauge.h \
  plugin/memory/launches.cc \
  plugin/memory/memory.cc \
  plugin/memory/memory.h \
  plugin/memory/reserves.cc \
  plugin/memory/reserves.h \
  plugin/memory/shortage.cc \
  plugin/queue/bulk-copy.cc \
  plugin/queue/bulk-copy.h \
  plugin/queue/copy-threads.cc \
  plugin/queue/copy-threads.h \
  plugin/queue/copy.cc \
  plugin/queue/copy.h \
  plugin/queue/overlapped-downloads.cc \
  plugin/queue/overlapped-downloads.h \
  plugin/queue/progress.cc \
  plugin/queue/progress.h \
  plugin/queue/queue-set.cc \
  plugin/queue/queue-set.h \
  plugin/queue/queue.cc \
  plugin/queue/queue.h \
  plugin/queue/recent-launches.h \
  plugin/queue/staging.cc \
  plugin/queue/staging.h \
  plugin/queue/streaming-copy.cc \
  plugin/queue/streaming-copy.h \
  plugin/queue/ticket.h

plugin_ptx_sources = \
  plugin/nvptx/ptx/analysis/addresses.cc \
  plugin/nvptx/ptx/analysis/addresses.h \
  plugin/nvptx/ptx/analysis/atomic-lock.cc \
  plugin/nvptx/ptx/analysis/atomic-lock.h \
  plugin/nvptx/ptx/analysis/call-graph.cc \
  plugin/nvptx/ptx/analysis/call-graph.h \
  plugin/nvptx/ptx/analysis/control-flow.cc \
  plugin/nvptx/ptx/analysis/control-flow.h \
  plugin/nvptx/ptx/analysis/definitions.cc \
  plugin/nvptx/ptx/analysis/definitions.h \
  plugin/nvptx/ptx/analysis/divergence.cc \
  plugin/nvptx/ptx/analysis/divergence.h \
  plugin/nvptx/ptx/analysis/dominators.cc \
  plugin/nvptx/ptx/analysis/dominators.h \
  plugin/nvptx/ptx/analysis/expressions.cc \
  plugin/nvptx/ptx/analysis/expressions.h \
  plugin/nvptx/ptx/analysis/folding.cc \
  plugin/nvptx/ptx/analysis/folding.h \
  plugin/nvptx/ptx/analysis/pointer-arguments.cc \
  plugin/nvptx/ptx/analysis/pointer-arguments.h \
  plugin/nvptx/ptx/analysis/schedules.cc \
  plugin/nvptx/ptx/analysis/schedules.h \
  plugin/nvptx/ptx/analysis/trip-count.cc \
  plugin/nvptx/ptx/analysis/trip-count.h \
  plugin/nvptx/ptx/analysis/value-numbers.cc \
  plugin/nvptx/ptx/analysis/value-numbers.h \
  plugin/nvptx/ptx/analysis/waiting.cc \
  plugin/nvptx/ptx/analysis/waiting.h \
  plugin/nvptx/ptx/base-module.cc \
  plugin/nvptx/ptx/base-module.h \
  plugin/nvptx/ptx/image-code.cc \
  plugin/nvptx/ptx/image-code.h \
  plugin/nvptx/ptx/ir/builder.cc \
  plugin/nvptx/ptx/ir/builder.h \
  plugin/nvptx/ptx/ir/decode.cc \
  plugin/nvptx/ptx/ir/decode.h \
  plugin/nvptx/ptx/ir/function.cc \
  plugin/nvptx/ptx/ir/function.h \
  plugin/nvptx/ptx/ir/instruction.h \
  plugin/nvptx/ptx/ir/lexer.cc \
  plugin/nvptx/ptx/ir/lexer.h \
  plugin/nvptx/ptx/ir/module.cc \
  plugin/nvptx/ptx/ir/module.h \
  plugin/nvptx/ptx/ir/opcodes.def \
  plugin/nvptx/ptx/ir/parse.cc \
  plugin/nvptx/ptx/ir/print.cc \
  plugin/nvptx/ptx/ir/scopes.cc \
  plugin/nvptx/ptx/ir/scopes.h \
  plugin/nvptx/ptx/ir/text.h \
  plugin/nvptx/ptx/ir/verify.cc \
  plugin/nvptx/ptx/kernel-traits.h \
  plugin/nvptx/ptx/libm/angles.cc \
  plugin/nvptx/ptx/libm/arithmetic.h \
  plugin/nvptx/ptx/libm/elementary.cc \
  plugin/nvptx/ptx/libm/elementary.h \
  plugin/nvptx/ptx/libm/exponentials.cc \
  plugin/nvptx/ptx/libm/precisions.h \
  plugin/nvptx/ptx/lowering/allocations.cc \
  plugin/nvptx/ptx/lowering/atomics.cc \
  plugin/nvptx/ptx/lowering/block-updates.cc \
  plugin/nvptx/ptx/lowering/fork-join.cc \
  plugin/nvptx/ptx/lowering/frames.cc \
  plugin/nvptx/ptx/lowering/pairs.cc \
  plugin/nvptx/ptx/lowering/teams.cc \
  plugin/nvptx/ptx/mending.cc \
  plugin/nvptx/ptx/mending.h \
  plugin/nvptx/ptx/options.cc \
  plugin/nvptx/ptx/options.h \
  plugin/nvptx/ptx/passes/address-spaces.cc \
  plugin/nvptx/ptx/passes/admission.cc \
  plugin/nvptx/ptx/passes/arguments.cc \
  plugin/nvptx/ptx/passes/blocks.cc \
  plugin/nvptx/ptx/passes/broadcasts.cc \
  plugin/nvptx/ptx/passes/check-accesses.cc \
  plugin/nvptx/ptx/passes/check-accesses.h \
  plugin/nvptx/ptx/passes/combine.cc \
  plugin/nvptx/ptx/passes/dead-code.cc \
  plugin/nvptx/ptx/passes/divisions.cc \
  plugin/nvptx/ptx/passes/empty-rows.cc \
  plugin/nvptx/ptx/passes/flat-teams.cc \
  plugin/nvptx/ptx/passes/fork-sites.cc \
  plugin/nvptx/ptx/passes/frame-pointers.cc \
  plugin/nvptx/ptx/passes/gangs.cc \
  plugin/nvptx/ptx/passes/hoist.cc \
  plugin/nvptx/ptx/passes/host-call.cc \
  plugin/nvptx/ptx/passes/idle.cc \
  plugin/nvptx/ptx/passes/inliner.cc \
  plugin/nvptx/ptx/passes/invariant-loads.cc \
  plugin/nvptx/ptx/passes/lock-regions.cc \
  plugin/nvptx/ptx/passes/memory-order.cc \
  plugin/nvptx/ptx/passes/narrow-atomics.cc \
  plugin/nvptx/ptx/passes/passes.def \
  plugin/nvptx/ptx/passes/passes.h \
  plugin/nvptx/ptx/passes/promote.cc \
  plugin/nvptx/ptx/passes/results.cc \
  plugin/nvptx/ptx/passes/self-calls.cc \
  plugin/nvptx/ptx/passes/serial-simd.cc \
  plugin/nvptx/ptx/passes/shared-data.cc \
  plugin/nvptx/ptx/passes/simd-width.cc \
  plugin/nvptx/ptx/passes/simplify.cc \
  plugin/nvptx/ptx/passes/spin-locks.cc \
  plugin/nvptx/ptx/passes/ssa.cc \
  plugin/nvptx/ptx/passes/stack-checks.cc \
  plugin/nvptx/ptx/passes/static-frames.cc \
  plugin/nvptx/ptx/passes/swap-loops.cc \
  plugin/nvptx/ptx/passes/team-counts.cc \
  plugin/nvptx/ptx/passes/team-exit.cc \
  plugin/nvptx/ptx/passes/team-locks.cc \
  plugin/nvptx/ptx/passes/turns.cc \
  plugin/nvptx/ptx/passes/uniform-simt.cc \
  plugin/nvptx/ptx/passes/variables.cc \
  plugin/nvptx/ptx/pipeline.cc \
  plugin/nvptx/ptx/pipeline.h \
  plugin/nvptx/ptx/runtime.cc \
  plugin/nvptx/ptx/runtime.h \
  plugin/nvptx/ptx/runtime/admission.ptx \
  plugin/nvptx/ptx/runtime/answer.ptx \
  plugin/nvptx/ptx/runtime/check.ptx \
  plugin/nvptx/ptx/runtime/console.ptx \
  plugin/nvptx/ptx/runtime/download.ptx \
  plugin/nvptx/ptx/runtime/ended-blocks.ptx \
  plugin/nvptx/ptx/runtime/heap.ptx \
  plugin/nvptx/ptx/runtime/indirect-table.ptx \
  plugin/nvptx/ptx/runtime/libm.ptx \
  plugin/nvptx/ptx/runtime/loops.ptx \
  plugin/nvptx/ptx/runtime/replies.ptx \
  plugin/nvptx/ptx/runtime/stack-limits.ptx \
  plugin/nvptx/ptx/runtime/team-counts.ptx \
  plugin/nvptx/ptx/runtime/team.ptx

plugin_nvptx_sources = \
  plugin/nvptx/backend.cc \
  plugin/nvptx/console-message.cc \
  plugin/nvptx/console-message.h \
  plugin/nvptx/console.cc \
  plugin/nvptx/console.h \
  plugin/nvptx/context.cc \
  plugin/nvptx/context.h \
  plugin/nvptx/descriptor.cc \
  plugin/nvptx/descriptor.h \
  plugin/nvptx/device.cc \
  plugin/nvptx/device.h \
  plugin/nvptx/driver.cc \
  plugin/nvptx/driver.h \
  plugin/nvptx/entry-cuda.cc \
  plugin/nvptx/geometry.cc \
  plugin/nvptx/geometry.h \
  plugin/nvptx/check-memory.cc \
  plugin/nvptx/check-memory.h \
  plugin/nvptx/heap.cc \
  plugin/nvptx/heap.h \
  plugin/nvptx/image.cc \
  plugin/nvptx/image.h \
  plugin/nvptx/interop.cc \
  plugin/nvptx/kernel.cc \
  plugin/nvptx/kernel.h \
  plugin/nvptx/link-advice.cc \
  plugin/nvptx/link-advice.h \
  plugin/nvptx/link.cc \
  plugin/nvptx/link.h \
  plugin/nvptx/mailbox.cc \
  plugin/nvptx/mailbox.h \
  plugin/nvptx/memory.cc \
  plugin/nvptx/modules.cc \
  plugin/nvptx/modules.h \
  plugin/nvptx/native-stack.cc \
  plugin/nvptx/native-stack.h \
  plugin/nvptx/side-stream.cc \
  plugin/nvptx/side-stream.h \
  plugin/nvptx/stopwatch.cc \
  plugin/nvptx/stopwatch.h \
  plugin/nvptx/stream.cc \
  plugin/nvptx/stream.h \
  $(plugin_ptx_sources)

# The assembler reads these, so the compiler does not list them.
plugin/nvptx/ptx/runtime.$(OBJEXT): $(filter %.ptx,$(plugin_ptx_sources))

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
lib_gomp_offload_libgomp_plugin_nvptx_so_1_LDADD = base/libbase.a
lib_gomp_offload_libgomp_plugin_nvptx_so_1_LDFLAGS = $(link_plugin)
EXTRA_lib_gomp_offload_libgomp_plugin_nvptx_so_1_DEPENDENCIES = $(empty_libgomp)
