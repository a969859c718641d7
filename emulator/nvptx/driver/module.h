/* Loaded modules, and the launches of their kernels.  */

#pragma once

#include "emulator/nvptx/driver/state.h"
#include "emulator/nvptx/ptx/program.h"

#pragma GCC visibility push(hidden)

namespace emulator::nvptx
{

struct loaded_module
{
  /* Both are null once it has been unloaded.  */
  context *owner = nullptr;
  std::shared_ptr<program> code;
};

/* The function of a module in OWNER that HANDLE stands for, or null.  */
linked_symbol *find_function (const context *owner, CUfunction handle);

/* What the hardware allows a function, and what it needs.  */
int max_threads (const linked_symbol &);
int register_count (const linked_symbol &);
int blocks_per_multiprocessor (const linked_symbol &, int threads);

struct launch
{
  launch_shape shape;
  context *owner;
  linked_symbol *entry;
  /* Laid out as the entry's parameters are.  */
  std::vector<char> arguments;
};

/* Runs a launch on its stream's thread, without the lock.  The emulator
   interprets the kernel; the build for the plugin's tests calls a function of
   the host.  */
void run_kernel (const launch &);

} // namespace emulator::nvptx

#pragma GCC visibility pop
