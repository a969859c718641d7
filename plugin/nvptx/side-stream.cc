#include "plugin/nvptx/side-stream.h"

#include "plugin/nvptx/context.h"

namespace gomp::plugin::nvptx
{

side_stream::~side_stream ()
{
  if (m_handle)
    driver.cuStreamDestroy (m_handle);
}

result<CUstream>
side_stream::handle ()
{
  std::lock_guard guard (m_lock);
  if (!m_handle)
    GOMP_CHECK (CUDA (cuStreamCreate, &m_handle, CU_STREAM_NON_BLOCKING));
  return m_handle;
}

/* The driver frees a block of cuMemAlloc's at the wait for the stream.  It has
   no such free before CUDA 11.2, and refuses it on some virtual GPUs.  */
status
side_stream::release (CUdeviceptr block)
{
  const relaxed_capture meanwhile;
  result<CUstream> stream = handle ();
  return stream.ok () && later.cuMemFreeAsync.address
                 && later.cuMemFreeAsync (block, *stream) == CUDA_SUCCESS
             ? CUDA (cuStreamSynchronize, *stream)
             : CUDA (cuMemFree, block);
}

} // namespace gomp::plugin::nvptx
