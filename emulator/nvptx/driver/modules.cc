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
  u64 max_registers = options.max_registers ();
  sscanf (text.substr (0, 64).c_str (), image_heading, &max_registers);
  std::shared_ptr<program> code;
  try
    {
      code = std::make_shared<program> (std::move (text));
      code->max_registers = max_registers;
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

} // namespace emulator::nvptx
