/* Checks a launch, and puts it in its stream.  */

#include "emulator/nvptx/driver/module.h"

#include <algorithm>
#include <cstring>

namespace emulator::nvptx
{

/* Copies the arguments of L, which are given one by one in EACH, or together by
   the list of options EXTRA.  */
static CUresult
take_arguments (launch &l, void **each, void **extra)
{
  enum : uintptr_t
  {
    buffer_pointer = 1,
    buffer_size
  };
  const char *buffer = nullptr;
  size_t size = 0;
  REFUSE_IF (each && extra, CUDA_ERROR_INVALID_VALUE);
  for (; extra && *extra; extra += 2)
    if (reinterpret_cast<uintptr_t> (*extra) == buffer_pointer)
      buffer = static_cast<char *> (extra[1]);
    else if (reinterpret_cast<uintptr_t> (*extra) == buffer_size)
      size = *static_cast<size_t *> (extra[1]);
    else
      return CUDA_ERROR_INVALID_VALUE;

  for (const variable &v : l.entry->source->parameters)
    {
      const size_t offset = align_up (l.arguments.size (), v.alignment);
      REFUSE_IF (!each && (!buffer || offset + v.size () > size),
                 CUDA_ERROR_INVALID_VALUE);
      l.arguments.resize (offset + v.size ());
      memcpy (l.arguments.data () + offset, each ? *each++ : buffer + offset,
              v.size ());
    }
  return CUDA_SUCCESS;
}

CUresult
cuLaunchKernel (CUfunction function, unsigned grid_x, unsigned grid_y,
                unsigned grid_z, unsigned block_x, unsigned block_y,
                unsigned block_z, unsigned shared_bytes, CUstream on,
                void **arguments, void **extra)
{
  ENTER (context);
  context *current = this_call.current;
  state ().progress.wait (this_call.lock, [=] { return !current->quiescing; });
  stream *s = stream_for_work (this_call, on);
  linked_symbol *entry = find_function (current, function);
  REFUSE_IF (!s || !entry || entry->source->kind != declaration::entry,
             invalid_handle);

  launch l{ { { grid_x, grid_y, grid_z },
              { block_x, block_y, block_z },
              shared_bytes,
              current->device,
              reinterpret_cast<CUcontext> (current),
              on,
              s->blocking },
            current,
            entry,
            {} };
  const u64 threads = u64{ block_x } * block_y * block_z;
  const u64 (&required)[3] = entry->source->required_block;
  const u64 most = entry->source->max_threads;
  REFUSE_IF (
      !grid_x || !grid_y || !grid_z || grid_x > INT32_MAX || grid_y > 65535
          || grid_z > 65535 || !threads || threads > 1024 || block_z > 64
          || shared_bytes > entry->dynamic_shared_limit
          || (most && threads > most)
          || (required[0] && !std::ranges::equal (required, l.shape.block)),
      CUDA_ERROR_INVALID_VALUE);
  REFUSE_IF (int (threads) > max_threads (*entry), launch_out_of_resources);
  CUresult error = take_arguments (l, arguments, extra);
  REFUSE_IF (error, error);

  submit (*s, [l = std::move (l), code = entry->home->shared_from_this ()] {
    run_kernel (l);
  });
  return CUDA_SUCCESS;
}

} // namespace emulator::nvptx
