/* A loaded module.  Only its mailbox lock changes while kernels run.  */

#pragma once

#include "emulator/nvptx/driver/state.h"
#include "testsuite/fake-cuda/ptx.h"

#pragma GCC visibility push(hidden)

namespace emulator::nvptx
{

struct loaded_module;

struct definition
{
  declaration source;
  loaded_module *home;
  /* A variable's storage.  A function's address is that of this record.  */
  char *address;
};

struct loaded_module
{
  /* Null once it has been unloaded.  */
  context *owner;
  std::map<std::string, definition> symbols;
  /* Held by the kernel that is calling the host.  */
  std::mutex mailbox_lock;
};

/* The function in a loaded module that HANDLE stands for, or null.  */
definition *find_function (CUfunction handle);

} // namespace emulator::nvptx

#pragma GCC visibility pop
