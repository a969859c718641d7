/* CUDA streams.  */

#ifndef GOMP_PLUGIN_NVPTX_STREAM_H
#define GOMP_PLUGIN_NVPTX_STREAM_H

#include "plugin/backend.h"
#include "plugin/nvptx/context.h"
#include "plugin/nvptx/stopwatch.h"

#include <atomic>
#include <deque>
#include <mutex>

namespace gomp::plugin::nvptx
{

class console;
class mailbox;

/* Work goes to the driver at once, since the program may add its own.

   Any thread may call any member.  M_LOCK guards the events, and is not held
   during a wait.  */
class cuda_stream final : public stream
{
public:
  static result<std::unique_ptr<stream>> make (const context &, console &,
                                               stream_kind);

  cuda_stream (const context &home, console &output)
      : m_context (home), m_console (output)
  {
  }
  ~cuda_stream () override;

  CUstream
  handle () const
  {
    return m_handle;
  }

  /* Sends later work to the program's stream, which stays the program's.  */
  status borrow (CUstream handle);

  status launch (const launch_request &) override;
  bool can_carry (const launch_request &, const copy_request &) const override;
  bool signal (carried_word &) override;
  void note_arrival (ticket) override;
  status copy (const copy_request &) override;
  status call_on_host (void (*) (void *), void *) override;
  status follow (stream &first) override;
  status mark (ticket) override;
  result<ticket> progress () override;
  result<bool> idle () override;
  status drain () override;
  result<bool> serve () override;
  result<std::unique_ptr<stopwatch>>
  start_stopwatch () override
  {
    return nvptx::start_stopwatch (m_handle, m_anchor);
  }

private:
  struct marker
  {
    ticket point;
    CUevent event;
  };

  result<CUevent> spare_event ();
  status poll_markers ();
  void recycle_up_to (ticket);
  void note_idle (ticket last_marked);

  const context &m_context;
  /* Read before any work is reported complete.  */
  console &m_console;
  /* Both are null for the legacy default stream.  */
  CUstream m_own = nullptr;
  std::atomic<CUstream> m_handle = nullptr;
  bool m_whole_context = false;

  /* Of the last launch.  Only the holder of a leased stream uses these.  */
  mailbox *m_mailbox = nullptr;
  goacc_asyncqueue *m_service = nullptr;

  clock_anchor m_anchor;

  std::mutex m_lock;
  std::deque<marker> m_markers;
  std::vector<CUevent> m_spare_events;
  std::atomic<ticket> m_marked = 0, m_reached = 0;
};

} // namespace gomp::plugin::nvptx

#endif
