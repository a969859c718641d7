/* Loads modules, and answers questions about their symbols.  */

#include "emulator/nvptx/driver/module.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <iterator>

namespace emulator::nvptx
{

static handle_list<loaded_module> &
modules ()
{
  static auto *all = new handle_list<loaded_module>;
  return *all;
}

static loaded_module *
find_module (const call &this_call, CUmodule handle)
{
  loaded_module *m = modules ().find (handle);
  return m && m->owner == this_call.current ? m : nullptr;
}

linked_symbol *
find_function (const context *owner, CUfunction handle)
{
  for (loaded_module &m : modules ())
    if (m.owner == owner)
      if (auto *found = m.code->function_at (reinterpret_cast<u64> (handle)))
        return found;
  return nullptr;
}

void
destroy_modules (context *owner)
{
  for (loaded_module &m : modules ())
    if (m.owner == owner)
      m = {};
}

static void
free_variables (program &code)
{
  for (linked_symbol &s : code.symbols)
    if (s.needs_storage () && s.address)
      deallocate (pointer (s.address));
}

static CUresult
make_variables (context *owner, program &code)
{
  for (linked_symbol &s : code.symbols)
    if (s.needs_storage ())
      {
        const variable &shape = s.source->shape;
        s.address = reinterpret_cast<u64> (
            allocate (owner, std::max<size_t> (shape.size (), 1),
                      shape.where == space::constant ? memory_kind::constant
                                                     : memory_kind::variable,
                      shape.alignment));
        REFUSE_IF (!s.address, CUDA_ERROR_OUT_OF_MEMORY);
      }
  try
    {
      for (linked_symbol &s : code.symbols)
        if (s.needs_storage ())
          code.initialize (s, host_view (pointer (s.address)));
    }
  catch (const syntax_error &error)
    {
      report (error.message);
      return invalid_image;
    }
  return CUDA_SUCCESS;
}

static CUresult
load_module (const call &this_call, CUmodule *handle, std::string text,
             const jit_options &options = {})
{
  std::shared_ptr<program> code;
  try
    {
      code = std::make_shared<program> (std::move (text));
      check_targets (code->pieces ());
    }
  catch (const syntax_error &error)
    {
      options.complain (error.message);
      return invalid_ptx;
    }
  if (CUresult error = make_variables (this_call.current, *code))
    {
      free_variables (*code);
      return error;
    }

  loaded_module &m = modules ().add ();
  m = { this_call.current, code };
  *handle = reinterpret_cast<CUmodule> (&m);
  state ().live.modules++;
  return CUDA_SUCCESS;
}

CUresult
cuModuleLoadData (CUmodule *handle, const void *image)
{
  ENTER (context);
  return load_module (this_call, handle, static_cast<const char *> (image));
}

CUresult
cuModuleLoadDataEx (CUmodule *handle, const void *image, unsigned count,
                    CUjit_option *options, void **values)
{
  ENTER (context);
  return load_module (this_call, handle, static_cast<const char *> (image),
                      { count, options, values });
}

CUresult
cuModuleLoad (CUmodule *handle, const char *name)
{
  ENTER (context);
  std::ifstream file (name);
  REFUSE_IF (!file, file_not_found);
  return load_module (this_call, handle,
                      { std::istreambuf_iterator<char> (file), {} });
}

CUresult
cuModuleUnload (CUmodule handle)
{
  ENTER (context);
  CUresult error = drain (this_call, *this_call.current);
  REFUSE_IF (error, error);
  loaded_module *m = find_module (this_call, handle);
  REFUSE_IF (!m, invalid_handle);
  free_variables (*m->code);
  *m = {};
  state ().live.modules--;
  return CUDA_SUCCESS;
}

/* Like the real driver, this also finds a function that is not an entry.  GCC
   lists the targets of reverse offload, which are such, among its kernels.  */
CUresult
cuModuleGetFunction (CUfunction *function, CUmodule handle, const char *name)
{
  ENTER (context);
  loaded_module *m = find_module (this_call, handle);
  REFUSE_IF (!m, invalid_handle);
  linked_symbol *found = m->code->find (name);
  REFUSE_IF (!found || found->is_data (), CUDA_ERROR_NOT_FOUND);
  *function = reinterpret_cast<CUfunction> (found);
  return CUDA_SUCCESS;
}

CUresult
cuModuleGetGlobal_v2 (CUdeviceptr *address, size_t *size, CUmodule handle,
                      const char *name)
{
  ENTER (context);
  loaded_module *m = find_module (this_call, handle);
  REFUSE_IF (!m, invalid_handle);
  linked_symbol *found = m->code->find (name);
  REFUSE_IF (!found || !found->needs_storage (), CUDA_ERROR_NOT_FOUND);
  if (address)
    *address = found->address;
  if (size)
    *size = found->source->shape.size ();
  return CUDA_SUCCESS;
}

int
max_threads (const linked_symbol &f)
{
  const u64 most = machine ().kernel_max_threads, own = f.source->max_threads;
  return int (own ? std::min (own, most) : most);
}

int
register_count (const linked_symbol &f)
{
  const u64 most = machine ().kernel_registers, own = f.source->max_registers;
  return int (own ? std::min (own, most) : most);
}

int
blocks_per_multiprocessor (const linked_symbol &f, int threads)
{
  const int lanes = (threads + 31) & -32;
  return std::clamp (
      std::min (threads_per_multiprocessor,
                registers_per_multiprocessor / register_count (f))
          / lanes,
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
  /* The sizes of static shared, constant and local memory, which are not known
     before a kernel has run.  */
  else if (attribute < CU_FUNC_ATTRIBUTE_NUM_REGS)
    *value = 0;
  else
    return CUDA_ERROR_INVALID_VALUE;
  return CUDA_SUCCESS;
}

CUresult
cuOccupancyMaxPotentialBlockSize (int *grid, int *block, CUfunction function,
                                  CUoccupancyB2DSize, size_t, int block_limit)
{
  ENTER (context);
  const linked_symbol *f = find_function (this_call.current, function);
  REFUSE_IF (!f, invalid_handle);
  *block = block_limit > 0 ? std::min (block_limit, max_threads (*f))
                           : max_threads (*f);
  *grid = machine ().multiprocessors * blocks_per_multiprocessor (*f, *block);
  return CUDA_SUCCESS;
}

CUresult
cuOccupancyMaxActiveBlocksPerMultiprocessor (int *blocks, CUfunction function,
                                             int threads, size_t)
{
  ENTER (context);
  const linked_symbol *f = find_function (this_call.current, function);
  REFUSE_IF (!f, invalid_handle);
  REFUSE_IF (threads <= 0, CUDA_ERROR_INVALID_VALUE);
  *blocks = threads > max_threads (*f)
                ? 0
                : blocks_per_multiprocessor (*f, threads);
  return CUDA_SUCCESS;
}

} // namespace emulator::nvptx
