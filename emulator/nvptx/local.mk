# The software NVIDIA GPU: a libcuda.so.1, and the interpreter of PTX behind it.
# The tests of the plugin use the driver alone.

nvptx_driver_sources = \
  emulator/nvptx/driver/contexts.cc \
  emulator/nvptx/driver/copies.cc \
  emulator/nvptx/driver/driver.cc emulator/nvptx/driver/driver.h \
  emulator/nvptx/driver/entries.def \
  emulator/nvptx/driver/functions.cc \
  emulator/nvptx/driver/launch.cc \
  emulator/nvptx/driver/link.cc \
  emulator/nvptx/driver/memory.cc \
  emulator/nvptx/driver/module.h emulator/nvptx/driver/modules.cc \
  emulator/nvptx/driver/state.h \
  emulator/nvptx/driver/streams.cc \
  emulator/nvptx/ptx/declarations.cc emulator/nvptx/ptx/declarations.h \
  emulator/nvptx/ptx/program.cc emulator/nvptx/ptx/program.h \
  emulator/nvptx/ptx/shared-sizes.cc \
  emulator/nvptx/ptx/tokens.cc emulator/nvptx/ptx/tokens.h

nvptxemulatorexecdir = $(emulatorexecdir)/nvptx
nvptxemulatorexec_PROGRAMS = lib/gomp-offload/emulator/nvptx/libcuda.so.1

lib_gomp_offload_emulator_nvptx_libcuda_so_1_SOURCES = $(nvptx_driver_sources) \
  emulator/nvptx/gpu.cc \
  emulator/nvptx/ptx/address-space.cc emulator/nvptx/ptx/address-space.h \
  emulator/nvptx/ptx/code.h \
  emulator/nvptx/ptx/control.cc \
  emulator/nvptx/ptx/conversion.cc emulator/nvptx/ptx/conversion.h \
  emulator/nvptx/ptx/cross-lane.cc \
  emulator/nvptx/ptx/decoder.cc emulator/nvptx/ptx/decoder.h \
  emulator/nvptx/ptx/floating.cc emulator/nvptx/ptx/floating.h \
  emulator/nvptx/ptx/grid.cc emulator/nvptx/ptx/grid.h \
  emulator/nvptx/ptx/integer.cc \
  emulator/nvptx/ptx/lanes.h \
  emulator/nvptx/ptx/load-store.cc \
  emulator/nvptx/ptx/logic.cc \
  emulator/nvptx/ptx/operands.cc \
  emulator/nvptx/ptx/order.cc \
  emulator/nvptx/ptx/registers.cc emulator/nvptx/ptx/registers.h \
  emulator/nvptx/ptx/special-registers.cc \
  emulator/nvptx/ptx/statement.cc emulator/nvptx/ptx/statement.h \
  emulator/nvptx/ptx/system.cc \
  emulator/nvptx/ptx/warp.cc emulator/nvptx/ptx/warp.h
lib_gomp_offload_emulator_nvptx_libcuda_so_1_LDADD = emulator/libcommon.a
lib_gomp_offload_emulator_nvptx_libcuda_so_1_LDFLAGS = $(link_shared) \
  -Wl,--no-undefined,--version-script,$(srcdir)/emulator/nvptx/exports.map
EXTRA_lib_gomp_offload_emulator_nvptx_libcuda_so_1_DEPENDENCIES = \
  emulator/nvptx/exports.map
EXTRA_DIST += emulator/nvptx/exports.map

# The interpreter's functions call one another directly.
emulator/nvptx/ptx/%.o: CXXFLAGS += -fvisibility=hidden
