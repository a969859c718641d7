/* Primary and user contexts, and each thread's stack of current ones.  */

#include "emulator/nvptx/driver/state.h"

namespace emulator::nvptx
{

static constexpr unsigned context_stack_limit = 16;
static thread_local context *context_stack[context_stack_limit];
static thread_local unsigned context_depth;

context *
current_context ()
{
  return context_depth ? context_stack[context_depth - 1] : nullptr;
}

context *
find_context (CUcontext handle)
{
  return state ().contexts.find (handle);
}

static context &
make_context (CUdevice device, bool primary)
{
  return state ().contexts.add ()
         = context{ device, primary, 0, CUDA_SUCCESS, nullptr };
}

/* Its handle is the same each time that it comes to life.  */
static context &
primary_context (CUdevice device)
{
  for (context &c : state ().contexts)
    if (c.primary && c.device == device)
      return c;
  return make_context (device, true);
}

static void
bring_to_life (context &c)
{
  static unsigned long long last_id;
  c.id = ++last_id;
  c.default_stream = make_stream (&c, true);
}

static CUcontext
retain (context &c)
{
  if (c.references++ == 0)
    bring_to_life (c);
  state ().live.contexts++;
  return reinterpret_cast<CUcontext> (&c);
}

/* Destroys all that C holds.  */
static void
empty_context (call &this_call, context &c)
{
  drain (this_call, c);
  destroy_streams (&c);
  destroy_modules (&c);
  destroy_allocations (&c);
  c.error = CUDA_SUCCESS;
}

static CUresult
drop (call &this_call, context &c)
{
  REFUSE_IF (!c.references, invalid_context);
  state ().live.contexts--;
  if (--c.references == 0)
    empty_context (this_call, c);
  return CUDA_SUCCESS;
}

static CUresult
push (CUcontext handle)
{
  context *c = find_context (handle);
  REFUSE_IF (!c, invalid_context);
  REFUSE_IF (context_depth == context_stack_limit, CUDA_ERROR_OUT_OF_MEMORY);
  context_stack[context_depth++] = c;
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxGetState (CUdevice device, unsigned *flags, int *active)
{
  ENTER (driver);
  REFUSE_IF (!exists (device), invalid_device);
  *flags = 0;
  *active = primary_context (device).references != 0;
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxRetain (CUcontext *handle, CUdevice device)
{
  ENTER (driver);
  REFUSE_IF (!exists (device), invalid_device);
  *handle = retain (primary_context (device));
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxRelease_v2 (CUdevice device)
{
  ENTER (driver);
  REFUSE_IF (!exists (device), invalid_device);
  return drop (this_call, primary_context (device));
}

CUresult
cuDevicePrimaryCtxReset_v2 (CUdevice device)
{
  ENTER (driver);
  REFUSE_IF (!exists (device), invalid_device);
  context &c = primary_context (device);
  empty_context (this_call, c);
  if (c.references)
    bring_to_life (c);
  return CUDA_SUCCESS;
}

CUresult
cuCtxCreate_v2 (CUcontext *handle, unsigned, CUdevice device)
{
  ENTER (driver);
  REFUSE_IF (!exists (device), invalid_device);
  *handle = retain (make_context (device, false));
  return push (*handle);
}

CUresult
cuCtxDestroy_v2 (CUcontext handle)
{
  ENTER (driver);
  context *c = find_context (handle);
  REFUSE_IF (!c || c->primary, invalid_context);
  if (c == this_call.current)
    context_depth--;
  return drop (this_call, *c);
}

CUresult
cuCtxPushCurrent_v2 (CUcontext handle)
{
  ENTER (driver);
  return push (handle);
}

CUresult
cuCtxPopCurrent_v2 (CUcontext *handle)
{
  ENTER (driver);
  REFUSE_IF (!this_call.current, invalid_context);
  if (handle)
    *handle = reinterpret_cast<CUcontext> (this_call.current);
  context_depth--;
  return CUDA_SUCCESS;
}

/* Replaces the top of the stack, or pops it if HANDLE is null.  */
CUresult
cuCtxSetCurrent (CUcontext handle)
{
  ENTER (driver);
  REFUSE_IF (handle && !find_context (handle), invalid_context);
  if (this_call.current)
    context_depth--;
  return handle ? push (handle) : CUDA_SUCCESS;
}

CUresult
cuCtxGetCurrent (CUcontext *handle)
{
  ENTER (driver);
  *handle = reinterpret_cast<CUcontext> (this_call.current);
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetDevice (CUdevice *device)
{
  ENTER (driver);
  REFUSE_IF (!this_call.current, invalid_context);
  REFUSE_IF (!this_call.current->references, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  *device = this_call.current->device;
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetId (CUcontext handle, unsigned long long *id)
{
  ENTER (driver);
  const context *c = handle ? find_context (handle) : this_call.current;
  REFUSE_IF (!c, invalid_context);
  REFUSE_IF (!c->references, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  *id = c->id;
  return CUDA_SUCCESS;
}

CUresult
cuCtxSetLimit (CUlimit limit, size_t value)
{
  ENTER (context);
  REFUSE_IF (limit > CU_LIMIT_MALLOC_HEAP_SIZE
                 || value > (limit == CU_LIMIT_STACK_SIZE ? 512 << 10
                                                          : machine ().memory),
             CUDA_ERROR_INVALID_VALUE);
  if (limit == CU_LIMIT_STACK_SIZE && value != this_call.current->limits[limit])
    if (const CUresult error = quiesce (this_call, *this_call.current))
      return error;
  this_call.current->limits[limit] = value;
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetLimit (size_t *value, CUlimit limit)
{
  ENTER (context);
  REFUSE_IF (limit > CU_LIMIT_MALLOC_HEAP_SIZE, CUDA_ERROR_INVALID_VALUE);
  *value = this_call.current->limits[limit];
  return CUDA_SUCCESS;
}

/* Nothing is ever captured, so the mode has no effect.  */
CUresult
cuThreadExchangeStreamCaptureMode (CUstreamCaptureMode *mode)
{
  ENTER (driver);
  static thread_local CUstreamCaptureMode current;
  std::swap (*mode, current);
  return CUDA_SUCCESS;
}

CUresult
cuCtxSynchronize ()
{
  ENTER (context);
  return drain (this_call, *this_call.current);
}

void
lose_context (context &c, CUresult result)
{
  std::lock_guard guard (state ().lock);
  if (!c.error)
    c.error = result;
  state ().generation++;
}

} // namespace emulator::nvptx
