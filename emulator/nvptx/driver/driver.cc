/* What all calls share, the controls over it, and the facts about devices.  */

#include "emulator/nvptx/driver/state.h"

#include <atomic>
#include <cstdio>
#include <unistd.h>

namespace emulator::nvptx
{

namespace
{

struct call_state
{
  std::map<std::string_view, size_t> counts;
  size_t total = 0;
  bool shut_down = false;
};

call_state &
call_log ()
{
  static auto *log = new call_state;
  return *log;
}

/* The process that has called cuInit, or zero.  */
std::atomic<pid_t> initialized_by;

} // namespace

/* Taking each function's address makes the link fail if one is missing.  */
extern const void *const checklist[];
const void *const checklist[] = {
#define CUDA_FUNCTION(NAME, SYMBOL, PARAMETERS)                                \
  reinterpret_cast<const void *> (&(SYMBOL)),
#include "include/cuda.def"
#undef CUDA_FUNCTION
};

std::vector<const char *>
plugin_functions ()
{
  return {
#define CUDA_FUNCTION(NAME, SYMBOL, PARAMETERS) #NAME,
#include "include/cuda.def"
#undef CUDA_FUNCTION
  };
}

thread_local bool in_callback;

driver_state &
state ()
{
  static driver_state *const the_state = [] {
    auto *fresh = new driver_state;
    configure (*fresh);
    return fresh;
  }();
  return *the_state;
}

call::call (std::string_view symbol, need needed)
{
  std::string_view name = symbol.substr (0, symbol.find ('_'));

  /* A thread that the child lacks may hold the lock.  */
  if (pid_t owner = initialized_by; owner && owner != getpid ())
    {
      report (std::string (name) + " was called in a forked child");
      refusal = not_initialized;
      return;
    }

  lock = std::unique_lock (state ().lock);
  current = current_context ();
  call_state &log = call_log ();
  log.counts[name]++;
  log.total++;

  injected_failure &failing = state ().failing;
  const bool counts = failing.calls_to_go && name == failing.function;
  failing.calls_to_go -= counts;
  if (counts && !failing.calls_to_go)
    {
      failing.calls_to_go = failing.onward;
      refusal = failing.result;
    }
  else if (needed == need::nothing)
    return;
  else if (in_callback)
    refusal = not_permitted;
  else if (log.shut_down)
    refusal = CUDA_ERROR_DEINITIALIZED;
  else if (!initialized_by)
    refusal = not_initialized;
  else if (needed == need::context)
    refusal = !current               ? invalid_context
              : !current->references ? CUDA_ERROR_CONTEXT_IS_DESTROYED
                                     : current->error;
}

hardware &
machine ()
{
  return state ().machine;
}

size_t
calls (std::string_view function)
{
  std::lock_guard guard (state ().lock);
  if (function.empty ())
    return call_log ().total;
  auto found = call_log ().counts.find (function);
  return found == call_log ().counts.end () ? 0 : found->second;
}

void
fail_call (std::string_view function, size_t nth, CUresult result)
{
  std::lock_guard guard (state ().lock);
  state ().failing = { std::string (function), nth, result };
}

bool
failure_pending ()
{
  std::lock_guard guard (state ().lock);
  return state ().failing.calls_to_go;
}

void
shut_down ()
{
  std::lock_guard guard (state ().lock);
  call_log ().shut_down = true;
}

handle_counts
live ()
{
  std::lock_guard guard (state ().lock);
  return state ().live;
}

std::string
leaks ()
{
  handle_counts counts = live ();
  std::string text;
  auto add = [&] (int count, const char *what) {
    if (count)
      text += std::to_string (count) + what;
  };
  add (counts.contexts, " contexts; ");
  add (counts.allocations, " allocations; ");
  add (counts.pinned, " pinned allocations; ");
  add (counts.streams, " streams; ");
  add (counts.events, " events; ");
  add (counts.links, " links; ");
  add (counts.modules, " modules; ");
  return text;
}

copy_counts
copies ()
{
  std::lock_guard guard (state ().lock);
  return state ().copies;
}

CUresult
cuInit (unsigned flags)
{
  ENTER (nothing);
  REFUSE_IF (flags, CUDA_ERROR_INVALID_VALUE);
  REFUSE_IF (!machine ().devices, CUDA_ERROR_NO_DEVICE);
  initialized_by = getpid ();
  return CUDA_SUCCESS;
}

CUresult
cuDriverGetVersion (int *version)
{
  ENTER (nothing);
  *version = 12040;
  return CUDA_SUCCESS;
}

CUresult
cuGetErrorString (CUresult result, const char **text)
{
  static constexpr std::pair<CUresult, const char *> texts[] = {
    { CUDA_SUCCESS, "no error" },
    { CUDA_ERROR_INVALID_VALUE, "invalid argument" },
    { CUDA_ERROR_OUT_OF_MEMORY, "out of memory" },
    { not_initialized, "initialization error" },
    { CUDA_ERROR_DEINITIALIZED, "driver shutting down" },
    { CUDA_ERROR_STUB_LIBRARY, "CUDA driver is a stub library" },
    { CUDA_ERROR_NO_DEVICE, "no CUDA-capable device is detected" },
    { invalid_device, "invalid device ordinal" },
    { invalid_image, "device kernel image is invalid" },
    { invalid_context, "invalid device context" },
    { invalid_ptx, "a PTX JIT compilation failed" },
    { file_not_found, "file not found" },
    { invalid_handle, "invalid resource handle" },
    { CUDA_ERROR_NOT_FOUND, "named symbol not found" },
    { CUDA_ERROR_NOT_READY, "device not ready" },
    { CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered" },
    { launch_out_of_resources, "too many resources requested for launch" },
    { CUDA_ERROR_CONTEXT_IS_DESTROYED, "context is destroyed" },
    { CUDA_ERROR_ILLEGAL_INSTRUCTION,
      "an illegal instruction was encountered" },
    { CUDA_ERROR_LAUNCH_TIMEOUT, "the launch timed out and was terminated" },
    { CUDA_ERROR_ASSERT, "device-side assert triggered" },
    { CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address" },
    { CUDA_ERROR_INVALID_ADDRESS_SPACE,
      "operation not supported on global/shared address space" },
    { CUDA_ERROR_INVALID_PC, "invalid program counter" },
    { not_permitted, "operation not permitted" },
    { CUDA_ERROR_LAUNCH_FAILED, "unspecified launch failure" },
    { unknown_error, "unknown error" },
  };
  *text = nullptr;
  ENTER (nothing);
  for (auto [code, words] : texts)
    if (code == result)
      *text = words;
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult
cuDeviceGetCount (int *count)
{
  ENTER (driver);
  *count = machine ().devices;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGet (CUdevice *device, int ordinal)
{
  ENTER (driver);
  REFUSE_IF (!exists (ordinal), invalid_device);
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetAttribute (int *value, CUdevice_attribute attribute, CUdevice device)
{
  ENTER (driver);
  REFUSE_IF (!exists (device), invalid_device);
  const hardware &gpu = machine ();
  const std::pair<unsigned, int> answers[] = {
    { 1, 1024 },                          /* Threads in a block.  */
    { 8, 48 << 10 },                      /* Shared memory of a block.  */
    { 10, 32 },                           /* Threads in a warp.  */
    { 11, INT32_MAX },                    /* The largest pitch.  */
    { 12, registers_per_multiprocessor }, /* Registers of a block.  */
    { CU_DEVICE_ATTRIBUTE_CLOCK_RATE, gpu.clock_khz },
    { 15, true }, /* Whether copies overlap kernels.  */
    { CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu.multiprocessors },
    { 18, false }, /* Whether it is integrated with the host's memory.  */
    { 19, true },  /* Whether it can map the host's memory.  */
    { 20, 0 },     /* The compute mode.  */
    { 31, true },  /* Whether kernels run at the same time.  */
    { CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
      threads_per_multiprocessor },
    { 40, 2 },    /* Copy engines.  */
    { 41, true }, /* Whether addressing is unified.  */
    { CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu.sm / 10 },
    { CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu.sm % 10 },
    { CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
      shared_bytes_per_multiprocessor },
    { CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR,
      registers_per_multiprocessor },
    { 83, true }, /* Whether it has managed memory.  */
    { CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, gpu.reaches_pageable_memory },
    { CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, true },
    { 97, shared_bytes_per_multiprocessor }, /* A block's, on request.  */
    { 106, 32 },                             /* Blocks on a multiprocessor.  */
  };
  for (auto [known, answer] : answers)
    if (known == attribute)
      {
        *value = answer;
        return CUDA_SUCCESS;
      }
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult
cuDeviceGetName (char *name, int size, CUdevice device)
{
  ENTER (driver);
  REFUSE_IF (!exists (device), invalid_device);
  snprintf (name, size, "%s %d", machine ().name, device);
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetUuid_v2 (CUuuid *id, CUdevice device)
{
  ENTER (driver);
  REFUSE_IF (!exists (device), invalid_device);
  for (size_t i = 0; i < sizeof id->bytes; i++)
    id->bytes[i] = static_cast<char> (0x10 * i + device);
  return CUDA_SUCCESS;
}

CUresult
cuDeviceTotalMem_v2 (size_t *size, CUdevice device)
{
  ENTER (driver);
  REFUSE_IF (!exists (device), invalid_device);
  *size = machine ().memory;
  return CUDA_SUCCESS;
}

} // namespace emulator::nvptx
