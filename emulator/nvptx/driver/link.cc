/* The linker.  It checks that each symbol is defined once, and its output is
   the pieces of PTX one after another.  */

#include "emulator/nvptx/driver/module.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace emulator::nvptx
{

namespace
{

struct link
{
  bool destroyed = false;
  /* The caller's arrays, which must live as long as the link.  */
  jit_options options;

  link_record record;
  std::unique_ptr<std::string> output;
};

struct linker_state
{
  handle_list<link> links;
  link_record latest;
};

linker_state &
linker ()
{
  static auto *the_state = new linker_state;
  return *the_state;
}

link *
find_link (CUlinkState handle)
{
  link *l = linker ().links.find (handle);
  return l && !l->destroyed ? l : nullptr;
}

} // namespace

jit_options::jit_options (unsigned count, CUjit_option *options, void **values)
    : m_options (options, count), m_values (values)
{
  /* The logs of information and of errors start empty.  */
  for (CUjit_option log : { CUjit_option{ 3 }, CU_JIT_ERROR_LOG_BUFFER })
    if (void **buffer = find (log); buffer && *buffer)
      *static_cast<char *> (*buffer) = 0;
}

void **
jit_options::find (CUjit_option which) const
{
  auto found = std::ranges::find (m_options, which);
  return found == m_options.end () ? nullptr
                                   : m_values + (found - m_options.begin ());
}

u64
jit_options::max_registers () const
{
  void **value = find (CUjit_option{ 0 });
  return value ? u32 (reinterpret_cast<uintptr_t> (*value)) : 0;
}

void
jit_options::complain (const std::string &message) const
{
  void **buffer = find (CU_JIT_ERROR_LOG_BUFFER);
  void **size = find (CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
  if (!buffer || !size)
    return report (message);
  char *log = static_cast<char *> (*buffer);
  snprintf (log, reinterpret_cast<uintptr_t> (*size), "error   : %s",
            message.c_str ());
  *size = reinterpret_cast<void *> (strlen (log));
}

void
check_targets (std::span<const piece> pieces)
{
  for (const piece &p : pieces)
    if (int (p.target) > machine ().sm)
      throw syntax_error{ "SM version specified by .target is higher than "
                          "default SM version assumed" };
}

link_record
last_link ()
{
  std::lock_guard guard (state ().lock);
  return linker ().latest;
}

CUresult
cuLinkCreate_v2 (unsigned count, CUjit_option *options, void **values,
                 CUlinkState *handle)
{
  ENTER (context);
  link &l = linker ().links.add ();
  l.options = { count, options, values };
  if (void **level = l.options.find (CU_JIT_OPTIMIZATION_LEVEL))
    l.record.optimization_level = reinterpret_cast<uintptr_t> (*level);
  l.record.max_registers = l.options.max_registers ();
  *handle = reinterpret_cast<CUlinkState> (&l);
  state ().live.links++;
  return CUDA_SUCCESS;
}

CUresult
cuLinkAddData_v2 (CUlinkState handle, CUjitInputType type, void *data,
                  size_t size, const char *, unsigned count,
                  CUjit_option *options, void **values)
{
  ENTER (context);
  link *l = find_link (handle);
  REFUSE_IF (!l, invalid_handle);

  /* PTX must be terminated within its size.  */
  const char *text = static_cast<const char *> (data);
  REFUSE_IF (type != CU_JIT_INPUT_PTX || !memchr (text, 0, size),
             CUDA_ERROR_INVALID_VALUE);
  try
    {
      check_targets (read_pieces (text));
    }
  catch (const syntax_error &error)
    {
      l->options.complain (error.message);
      return invalid_ptx;
    }
  if (u64 most = jit_options (count, options, values).max_registers ())
    l->record.max_registers = most;
  l->record.pieces.emplace_back (text);
  return CUDA_SUCCESS;
}

CUresult
cuLinkCreate (unsigned count, CUjit_option *options, void **values,
              CUlinkState *handle)
{
  return cuLinkCreate_v2 (count, options, values, handle);
}

CUresult
cuLinkAddData (CUlinkState handle, CUjitInputType type, void *data, size_t size,
               const char *name, unsigned count, CUjit_option *options,
               void **values)
{
  return cuLinkAddData_v2 (handle, type, data, size, name, count, options,
                           values);
}

CUresult
cuLinkComplete (CUlinkState handle, void **image, size_t *size)
{
  ENTER (context);
  link *l = find_link (handle);
  REFUSE_IF (!l, invalid_handle);
  linker ().latest = l->record;
  l->output = std::make_unique<std::string> (
      format (image_heading, l->record.max_registers));
  for (const std::string &piece : l->record.pieces)
    *l->output += piece + '\n';
  try
    {
      program linked (*l->output);
      check_functions (linked);
    }
  catch (const syntax_error &error)
    {
      l->options.complain (error.message);
      return unknown_error;
    }
  *image = l->output->data ();
  if (size)
    *size = l->output->size () + 1;
  return CUDA_SUCCESS;
}

CUresult
cuLinkDestroy (CUlinkState handle)
{
  ENTER (driver);
  link *l = find_link (handle);
  REFUSE_IF (!l, invalid_handle);
  *l = {};
  l->destroyed = true;
  state ().live.links--;
  return CUDA_SUCCESS;
}

} // namespace emulator::nvptx
