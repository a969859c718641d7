# What the plugins, libgomp-target, the trace and the tools all use.

base_sources = \
  base/backoff.cc \
  base/backoff.h \
  base/elf-file.cc \
  base/elf-file.h \
  base/host-output.cc \
  base/host-output.h \
  base/host-pages.cc \
  base/host-pages.h \
  base/inheritance.h \
  base/kernel-names.cc \
  base/kernel-names.h \
  base/launch-args.h \
  base/launchers.cc \
  base/launchers.h \
  base/libgomp-version.cc \
  base/libgomp-version.h \
  base/loaded-object.cc \
  base/loaded-object.h \
  base/misspellings.cc \
  base/misspellings.h \
  base/periodic-thread.cc \
  base/periodic-thread.h \
  base/plugin-probe.cc \
  base/plugin-probe.h \
  base/process.cc \
  base/process.h \
  base/processor.h \
  base/profilers.h \
  base/range.h \
  base/settings.cc \
  base/settings.def \
  base/settings.h \
  base/stack.cc \
  base/stack.h \
  base/status.cc \
  base/status.h \
  base/support-libraries.h \
  base/threads.cc \
  base/threads.h \
  base/trace.cc \
  base/trace.h \
  base/units.h

noinst_LIBRARIES += base/libbase.a
base_libbase_a_SOURCES = $(base_sources)
