/* Where an image's kernels leave their calls to the host.  */

#ifndef GOMP_PLUGIN_NVPTX_MAILBOX_H
#define GOMP_PLUGIN_NVPTX_MAILBOX_H

#include "plugin/backend.h"

#include <atomic>

namespace gomp::plugin::nvptx
{

class console;

/* One record in pinned memory.  A kernel fills it in under a lock that belongs
   to its image, so each image needs its own.  It sets FN last, and spins until
   the host has cleared that again.

   Every thread that awaits one of the image's kernels polls it, and the first
   to see a call answers it.  */
class mailbox
{
public:
  explicit mailbox (native_device &device) : m_device (device) {}
  mailbox (const mailbox &) = delete;
  ~mailbox ();

  /* Makes the record, and stores its address in the device's POINTER.  */
  status open (void *pointer, bool takes_replies);

  /* Answers the waiting call, if any, and tells whether it did.  What the
     kernel has written to OUTPUT is printed first.  */
  result<bool> serve (goacc_asyncqueue &service, console &output);

private:
  struct record
  {
    host_call call;
    /* For ptx/runtime/replies.ptx.  */
    alignas (64) std::array<gomp_offload_reply, 8> replies;
  };

  native_device &m_device;
  record *m_record = nullptr;
  bool m_takes_replies = false;
  std::atomic_flag m_serving;
};

} // namespace gomp::plugin::nvptx

#endif
