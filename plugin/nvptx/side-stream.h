/* A stream for our own upkeep of the device's memory.  Its work waits for no
   other, and holds none up.  */

#ifndef GOMP_PLUGIN_NVPTX_SIDE_STREAM_H
#define GOMP_PLUGIN_NVPTX_SIDE_STREAM_H

#include "plugin/nvptx/driver.h"

#include <mutex>

namespace gomp::plugin::nvptx
{

/* Any thread may call any member.  */
class side_stream
{
public:
  side_stream () = default;
  side_stream (const side_stream &) = delete;
  ~side_stream ();

  /* It is made when it is first wanted.  */
  result<CUstream> handle ();

  /* Frees a BLOCK that no work uses.  */
  status release (CUdeviceptr block);

private:
  std::mutex m_lock;
  CUstream m_handle = nullptr;
};

} // namespace gomp::plugin::nvptx

#endif
