/* Loaded modules, and the launches of their kernels.  */

#pragma once

#include "emulator/nvptx/driver/state.h"
#include "emulator/nvptx/ptx/program.h"

#include <span>

#pragma GCC visibility push(hidden)

namespace emulator::nvptx
{

/* The options of a link or a load.  */
class jit_options
{
public:
  jit_options () = default;
  jit_options (unsigned count, CUjit_option *options, void **values);

  /* The place of an option's value, or null.  */
  void **find (CUjit_option) const;

  /* The value of CU_JIT_MAX_REGISTERS, or zero.  */
  u64 max_registers () const;

  /* Puts MESSAGE in the error log, whose size then says how much is used.  */
  void complain (const std::string &message) const;

private:
  std::span<CUjit_option> m_options;
  void **m_values = nullptr;
};

/* The first line of the linker's output, which carries its options on.  */
inline constexpr char image_heading[] = "// Linked for %lu registers\n";

/* Throws syntax_error if one of PIECES is for a later GPU.  */
void check_targets (std::span<const piece> pieces);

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
int blocks_per_multiprocessor (const linked_symbol &, int threads,
                               size_t dynamic_shared_bytes);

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

/* Throws syntax_error for a fault in the body of a function.  The build for the
   plugin's tests reads no bodies.  */
void check_functions (program &);

} // namespace emulator::nvptx

#pragma GCC visibility pop
