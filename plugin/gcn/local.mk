# The GCN plugin.

plugin_gcn_sources = \
  plugin/gcn/backend.cc \
  plugin/gcn/completion.cc \
  plugin/gcn/completion.h \
  plugin/gcn/console.cc \
  plugin/gcn/console.h \
  plugin/gcn/copy-engines.cc \
  plugin/gcn/copy-engines.h \
  plugin/gcn/device.cc \
  plugin/gcn/device.h \
  plugin/gcn/dispatch.cc \
  plugin/gcn/dispatch.h \
  plugin/gcn/fault.cc \
  plugin/gcn/fault.h \
  plugin/gcn/geometry.cc \
  plugin/gcn/geometry.h \
  plugin/gcn/hardware-queues.cc \
  plugin/gcn/hardware-queues.h \
  plugin/gcn/heap.cc \
  plugin/gcn/heap.h \
  plugin/gcn/host-ranges.cc \
  plugin/gcn/host-ranges.h \
  plugin/gcn/hsa.def \
  plugin/gcn/image/call-graph.cc \
  plugin/gcn/image/call-graph.h \
  plugin/gcn/image/code-object.cc \
  plugin/gcn/image/code-object.h \
  plugin/gcn/image/descriptor.cc \
  plugin/gcn/image/descriptor.h \
  plugin/gcn/image/elf-check.cc \
  plugin/gcn/image/image.cc \
  plugin/gcn/image/image.h \
  plugin/gcn/image/isa.cc \
  plugin/gcn/image/isa.h \
  plugin/gcn/image/lane-use.h \
  plugin/gcn/image/lanes.cc \
  plugin/gcn/image/lanes.h \
  plugin/gcn/image/team-counts.cc \
  plugin/gcn/image/team-counts.h \
  plugin/gcn/image/team-size.cc \
  plugin/gcn/image/team-size.h \
  plugin/gcn/interop.cc \
  plugin/gcn/kernel.h \
  plugin/gcn/managed-memory.cc \
  plugin/gcn/memory.cc \
  plugin/gcn/memory.h \
  plugin/gcn/object-pool.h \
  plugin/gcn/operation.h \
  plugin/gcn/pending-work.cc \
  plugin/gcn/pending-work.h \
  plugin/gcn/pin.cc \
  plugin/gcn/pin.h \
  plugin/gcn/rectangle.cc \
  plugin/gcn/runtime.cc \
  plugin/gcn/runtime.h \
  plugin/gcn/stack-guard.cc \
  plugin/gcn/stack-guard.h \
  plugin/gcn/stopwatch.cc \
  plugin/gcn/stream.cc \
  plugin/gcn/stream.h \
  plugin/gcn/topology.cc \
  plugin/gcn/topology.h \
  plugin/gcn/transfer.cc \
  plugin/gcn/transfer.h

if HAVE_HSA
runtimeexec_PROGRAMS += lib/gomp-offload/libgomp-plugin-gcn.so.1
endif
lib_gomp_offload_libgomp_plugin_gcn_so_1_SOURCES = \
  $(plugin_common_sources) $(plugin_gcn_sources)
lib_gomp_offload_libgomp_plugin_gcn_so_1_LDADD = base/libbase.a
lib_gomp_offload_libgomp_plugin_gcn_so_1_LDFLAGS = $(link_plugin)
EXTRA_lib_gomp_offload_libgomp_plugin_gcn_so_1_DEPENDENCIES = $(empty_libgomp)
