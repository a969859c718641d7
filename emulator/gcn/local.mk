# The software AMD GPU: a model of the machine, and a libhsakmt that leads to it.

if HAVE_HSA
noinst_LIBRARIES += emulator/gcn/libmachine.a
emulatorexec_PROGRAMS = lib/gomp-offload/emulator/libhsakmt.so.1
endif

emulator_gcn_libmachine_a_SOURCES = \
  emulator/gcn/address-space.cc emulator/gcn/address-space.h \
  emulator/gcn/aql.cc \
  emulator/gcn/base.h \
  emulator/gcn/doorbells.cc emulator/gcn/doorbells.h \
  emulator/gcn/events.cc emulator/gcn/events.h \
  emulator/gcn/machine.h \
  emulator/gcn/memory.cc emulator/gcn/memory.h \
  emulator/gcn/queue.cc emulator/gcn/queue.h \
  emulator/gcn/sdma.cc \
  emulator/gcn/symbols.cc emulator/gcn/symbols.h \
  emulator/gcn/isa/arithmetic.h \
  emulator/gcn/isa/comparison.cc \
  emulator/gcn/isa/compute-unit.cc emulator/gcn/isa/compute-unit.h \
  emulator/gcn/isa/control.cc \
  emulator/gcn/isa/cross-lane.cc \
  emulator/gcn/isa/decode.cc \
  emulator/gcn/isa/division.cc \
  emulator/gcn/isa/floating.cc \
  emulator/gcn/isa/instruction.h \
  emulator/gcn/isa/integer.cc \
  emulator/gcn/isa/interpreter.cc emulator/gcn/isa/interpreter.h \
  emulator/gcn/isa/lanes.cc emulator/gcn/isa/lanes.h \
  emulator/gcn/isa/load-store.cc \
  emulator/gcn/isa/opcodes.cc \
  emulator/gcn/isa/scalar.cc \
  emulator/gcn/isa/values.h \
  emulator/gcn/isa/wave.h

lib_gomp_offload_emulator_libhsakmt_so_1_SOURCES = \
  emulator/gcn/thunk/driver.cc emulator/gcn/thunk/driver.h \
  emulator/gcn/thunk/events.cc \
  emulator/gcn/thunk/fixed-answers.cc \
  emulator/gcn/thunk/memory.cc \
  emulator/gcn/thunk/queues.cc \
  emulator/gcn/thunk/topology.cc
lib_gomp_offload_emulator_libhsakmt_so_1_LDADD = \
  emulator/gcn/libmachine.a emulator/libcommon.a
lib_gomp_offload_emulator_libhsakmt_so_1_LDFLAGS = $(link_shared) \
  -Wl,--no-undefined,--version-script,$(srcdir)/emulator/gcn/thunk/exports.map
EXTRA_lib_gomp_offload_emulator_libhsakmt_so_1_DEPENDENCIES = \
  emulator/gcn/thunk/exports.map
EXTRA_DIST += emulator/gcn/thunk/exports.map
