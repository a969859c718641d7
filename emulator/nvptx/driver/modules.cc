/* Loads modules, and answers questions about their symbols.  */

#include "emulator/nvptx/driver/module.h"

#include <cstdlib>
#include <cstring>

namespace emulator::nvptx
{

static std::list<loaded_module> &
modules ()
{
  static auto *all = new std::list<loaded_module>;
  return *all;
}

static loaded_module *
find_module (const call &this_call, CUmodule handle)
{
  loaded_module *m = find_handle (modules (), handle);
  return m && m->owner == this_call.current ? m : nullptr;
}

definition *
find_function (CUfunction handle)
{
  for (loaded_module &m : modules ())
    if (m.owner)
      for (auto &[name, d] : m.symbols)
        if (&d == static_cast<void *> (handle))
          return &d;
  return nullptr;
}

void
destroy_modules (context *owner)
{
  for (loaded_module &m : modules ())
    if (m.owner == owner)
      m.owner = nullptr;
}

static size_t
size_of (const declaration &variable)
{
  return variable.element_size * variable.elements;
}

static void
initialize (const definition &variable)
{
  const auto &symbols = variable.home->symbols;
  char *element = variable.address;
  memset (element, 0, size_of (variable.source));
  for (const std::string &text : variable.source.initial_values)
    {
      auto named = symbols.find (text);
      uint64_t value
          = named == symbols.end ()
                ? strtoull (text.c_str (), nullptr, 0)
                : reinterpret_cast<uintptr_t> (named->second.address);
      memcpy (element, &value, variable.source.element_size);
      element += variable.source.element_size;
    }
}

CUresult
cuModuleLoadData (CUmodule *handle, const void *image)
{
  ENTER (context);
  std::vector<declaration> declarations;
  REFUSE_IF (
      !read_ptx (static_cast<const char *> (image), declarations).empty (),
      invalid_image);

  loaded_module &m = modules ().emplace_back ();
  m.owner = this_call.current;
  for (const declaration &source : declarations)
    if (source.linkage == declaration::visible
        || (source.linkage != declaration::external
            && !m.symbols.contains (source.name)))
      m.symbols[source.name] = { source, &m, nullptr };

  for (auto &[name, d] : m.symbols)
    d.address
        = d.source.kind == declaration::variable
              ? allocate (m.owner, size_of (d.source), memory_kind::variable)
              : reinterpret_cast<char *> (&d);
  for (auto &[name, d] : m.symbols)
    if (d.source.kind == declaration::variable)
      initialize (d);

  *handle = reinterpret_cast<CUmodule> (&m);
  state ().live.modules++;
  return CUDA_SUCCESS;
}

CUresult
cuModuleUnload (CUmodule handle)
{
  ENTER (context);
  CUresult error = drain (this_call, *this_call.current);
  REFUSE_IF (error, error);
  loaded_module *m = find_module (this_call, handle);
  REFUSE_IF (!m, invalid_handle);
  for (auto &[name, d] : m->symbols)
    if (d.source.kind == declaration::variable)
      deallocate (d.address);
  m->owner = nullptr;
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
  auto found = m->symbols.find (name);
  REFUSE_IF (found == m->symbols.end ()
                 || found->second.source.kind == declaration::variable,
             CUDA_ERROR_NOT_FOUND);
  *function = reinterpret_cast<CUfunction> (&found->second);
  return CUDA_SUCCESS;
}

CUresult
cuModuleGetGlobal_v2 (CUdeviceptr *address, size_t *size, CUmodule handle,
                      const char *name)
{
  ENTER (context);
  loaded_module *m = find_module (this_call, handle);
  REFUSE_IF (!m, invalid_handle);
  auto found = m->symbols.find (name);
  REFUSE_IF (found == m->symbols.end ()
                 || found->second.source.kind != declaration::variable,
             CUDA_ERROR_NOT_FOUND);
  if (address)
    *address = reinterpret_cast<CUdeviceptr> (found->second.address);
  if (size)
    *size = size_of (found->second.source);
  return CUDA_SUCCESS;
}

CUresult
cuFuncGetAttribute (int *value, CUfunction_attribute attribute,
                    CUfunction function)
{
  ENTER (context);
  REFUSE_IF (!find_function (function), invalid_handle);
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
    *value = machine ().kernel_max_threads;
  else if (attribute == CU_FUNC_ATTRIBUTE_NUM_REGS)
    *value = machine ().kernel_registers;
  else
    return CUDA_ERROR_INVALID_VALUE;
  return CUDA_SUCCESS;
}

CUresult
cuOccupancyMaxPotentialBlockSize (int *grid, int *block, CUfunction function,
                                  CUoccupancyB2DSize, size_t, int block_limit)
{
  ENTER (context);
  REFUSE_IF (!find_function (function), invalid_handle);
  const hardware &gpu = machine ();
  *block = block_limit ? std::min (block_limit, gpu.kernel_max_threads)
                       : gpu.kernel_max_threads;
  *grid = gpu.multiprocessors
          * std::max (1, 65536 / (gpu.kernel_registers * *block));
  return CUDA_SUCCESS;
}

} // namespace emulator::nvptx
