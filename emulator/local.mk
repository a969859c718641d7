# The software GPU: a model of the machine, and a libhsakmt that leads to it.

if HAVE_HSA
noinst_LIBRARIES += emulator/libmachine.a
emulatorexecdir = $(pkglibdir)/emulator
emulatorexec_PROGRAMS = lib/gomp-offload/emulator/libhsakmt.so.1
endif

emulator_libmachine_a_SOURCES = \
  emulator/address-space.cc emulator/address-space.h \
  emulator/aql.cc \
  emulator/base.cc emulator/base.h \
  emulator/doorbells.cc emulator/doorbells.h \
  emulator/events.cc emulator/events.h \
  emulator/machine.h \
  emulator/memory.cc emulator/memory.h \
  emulator/queue.cc emulator/queue.h \
  emulator/sdma.cc \
  emulator/settings.cc emulator/settings.h \
  emulator/symbols.cc emulator/symbols.h \
  emulator/isa/arithmetic.h \
  emulator/isa/comparison.cc \
  emulator/isa/compute-unit.cc emulator/isa/compute-unit.h \
  emulator/isa/control.cc \
  emulator/isa/cross-lane.cc \
  emulator/isa/decode.cc \
  emulator/isa/division.cc \
  emulator/isa/floating.cc \
  emulator/isa/instruction.h \
  emulator/isa/integer.cc \
  emulator/isa/interpreter.cc emulator/isa/interpreter.h \
  emulator/isa/lanes.cc emulator/isa/lanes.h \
  emulator/isa/load-store.cc \
  emulator/isa/opcodes.cc \
  emulator/isa/scalar.cc \
  emulator/isa/values.h \
  emulator/isa/wave.h

lib_gomp_offload_emulator_libhsakmt_so_1_SOURCES = \
  emulator/thunk/driver.cc emulator/thunk/driver.h \
  emulator/thunk/events.cc \
  emulator/thunk/fixed-answers.cc \
  emulator/thunk/memory.cc \
  emulator/thunk/queues.cc \
  emulator/thunk/topology.cc
lib_gomp_offload_emulator_libhsakmt_so_1_LDADD = emulator/libmachine.a
lib_gomp_offload_emulator_libhsakmt_so_1_LDFLAGS = $(link_shared) \
  -Wl,--no-undefined,--version-script,$(srcdir)/emulator/thunk/exports.map
EXTRA_lib_gomp_offload_emulator_libhsakmt_so_1_DEPENDENCIES = \
  emulator/thunk/exports.map
EXTRA_DIST += emulator/thunk/exports.map
