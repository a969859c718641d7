/* What kernels need of the hardware, and how many blocks it holds at once.  */

#include "emulator/nvptx/driver/module.h"

#include <algorithm>

namespace emulator::nvptx
{

/* The attributes that the plugin has no name for.  */
static constexpr CUfunction_attribute static_shared_size{ 1 },
    constant_size{ 2 }, local_size{ 3 }, max_dynamic_shared_size{ 8 },
    preferred_shared_carveout{ 9 };

/* The lesser of two limits, of which OWN is zero if there is none.  */
static u64
tighter (u64 most, u64 own)
{
  return own ? std::min (own, most) : most;
}

int
max_threads (const linked_symbol &f)
{
  return int (tighter (machine ().kernel_max_threads, f.source->max_threads));
}

/* A kernel's .maxnreg wins over the option.  */
int
register_count (const linked_symbol &f)
{
  const u64 own = f.source->max_registers;
  return int (
      tighter (machine ().kernel_registers, own ? own : f.home->max_registers));
}

int
blocks_per_multiprocessor (const linked_symbol &f, int threads,
                           size_t dynamic_shared_bytes)
{
  const int lanes = (threads + 31) & -32;
  const int room = std::min (threads_per_multiprocessor,
                             registers_per_multiprocessor / register_count (f));
  const u64 shared_bytes = f.static_shared_bytes + dynamic_shared_bytes;
  return std::clamp (
      std::min (room / lanes, int (shared_bytes_per_multiprocessor
                                   / std::max<u64> (shared_bytes, 1))),
      1, 32);
}

CUresult
cuFuncGetAttribute (int *value, CUfunction_attribute attribute,
                    CUfunction function)
{
  ENTER (context);
  const linked_symbol *f = find_function (this_call.current, function);
  REFUSE_IF (!f, invalid_handle);
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
    *value = max_threads (*f);
  else if (attribute == CU_FUNC_ATTRIBUTE_NUM_REGS)
    *value = register_count (*f);
  else if (attribute == static_shared_size)
    *value = int (f->static_shared_bytes);
  else if (attribute == max_dynamic_shared_size)
    *value = int (f->dynamic_shared_limit);
  else if (attribute == constant_size || attribute == local_size)
    *value = 0;
  else
    return CUDA_ERROR_INVALID_VALUE;
  return CUDA_SUCCESS;
}

CUresult
cuFuncSetAttribute (CUfunction function, CUfunction_attribute attribute,
                    int value)
{
  ENTER (context);
  linked_symbol *f = find_function (this_call.current, function);
  REFUSE_IF (!f, invalid_handle);
  if (attribute == preferred_shared_carveout && value >= -1 && value <= 100)
    return CUDA_SUCCESS;
  REFUSE_IF (attribute != max_dynamic_shared_size || value < 0
                 || f->static_shared_bytes + value
                        > shared_bytes_per_multiprocessor,
             CUDA_ERROR_INVALID_VALUE);
  f->dynamic_shared_limit = value;
  return CUDA_SUCCESS;
}

CUresult
cuOccupancyMaxPotentialBlockSize (int *grid, int *block, CUfunction function,
                                  CUoccupancyB2DSize, size_t shared_bytes,
                                  int block_limit)
{
  ENTER (context);
  const linked_symbol *f = find_function (this_call.current, function);
  REFUSE_IF (!f, invalid_handle);
  *block = int (tighter (max_threads (*f), std::max (block_limit, 0)));
  *grid = machine ().multiprocessors
          * blocks_per_multiprocessor (*f, *block, shared_bytes);
  return CUDA_SUCCESS;
}

CUresult
cuOccupancyMaxActiveBlocksPerMultiprocessor (int *blocks, CUfunction function,
                                             int threads, size_t shared_bytes)
{
  ENTER (context);
  const linked_symbol *f = find_function (this_call.current, function);
  REFUSE_IF (!f, invalid_handle);
  REFUSE_IF (threads <= 0, CUDA_ERROR_INVALID_VALUE);
  *blocks = threads > max_threads (*f) || shared_bytes > f->dynamic_shared_limit
                ? 0
                : blocks_per_multiprocessor (*f, threads, shared_bytes);
  return CUDA_SUCCESS;
}

} // namespace emulator::nvptx
