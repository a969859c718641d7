# What the two software GPUs share.

emulatorexecdir = $(pkglibdir)/emulator

noinst_LIBRARIES += emulator/libcommon.a
emulator_libcommon_a_SOURCES = \
  emulator/base.cc emulator/base.h \
  emulator/settings.cc emulator/settings.h
