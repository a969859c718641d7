/* Copies.  A copy engine reaches only memory that its GPU has been granted, so
   each copy takes one of three routes:

   Direct, if both ends are such memory.
   Pinned, if one end is a large range of ordinary host memory.
   Staged, a chunk at a time, if it is a small one or cannot be pinned; and
   between two GPUs that cannot reach each other.  */

#ifndef GOMP_PLUGIN_GCN_TRANSFER_H
#define GOMP_PLUGIN_GCN_TRANSFER_H

#include "plugin/gcn/object-pool.h"
#include "plugin/gcn/operation.h"
#include "plugin/gcn/pin.h"

namespace gomp::plugin::gcn
{

class hsa_device;

class transfer final : public operation
{
public:
  /* OWNER's stream carries it, and lends the signal and the chunk.  */
  static result<std::unique_ptr<transfer>> make (hsa_device &owner,
                                                 const copy_request &);
  ~transfer () override;

  /* For a copy that may start after its caller has returned.  libgomp queues
     uploads of firstprivate values straight from its caller's stack, so a small
     upload takes its data now, unless a queued download has yet to write it.
     This tells whether the caller must have it do that, by take_snapshot.  */
  result<bool> defer ();
  void take_snapshot ();

  /* Whether the host's end may be gone or reused once the caller has returned.
     GCC copies scalars and local arrays both ways though no clause names them,
     so a program cannot know that it should wait.  */
  result<bool> is_fleeting ();

  result<headway> step () override;
  result<bool> start_after (const chain_link &) override;
  std::optional<chain_link> link () const override;

private:
  enum class route
  {
    undecided,
    direct,
    staged
  };

  using end = copy_engines::end;

  transfer (hsa_device &owner, const copy_request &);

  status classify_host_end ();
  result<bool> mutually_reachable () const;
  result<route> choose_route ();
  result<headway> step_staged ();
  status fence (hsa_device &) const;
  status send (end to, end from, size_t size);

  hsa_device &m_device;
  /* The devices of the two ends, which are M_DEVICE for the host.  */
  hsa_device &m_receiver, &m_sender;
  end m_dst, m_src;
  const size_t m_size;
  /* Whether a kernel that is still running reads or wrote the data.  */
  const bool m_mid_kernel;

  /* Whether the GPU reaches the host's end as it is, once that is known.  */
  std::optional<bool> m_host_end_open;
  std::vector<char> m_snapshot;
  std::optional<range_set::claim> m_will_write;

  route m_route = route::undecided;
  std::shared_ptr<completion> m_done;
  chain_link m_after;
  bool m_behind_kernel = false;
  std::unique_ptr<pin> m_pin;
  char *m_chunk = nullptr;
  /* The bytes that have been sent on, and those after them in the chunk.  */
  size_t m_sent = 0, m_staged = 0;
};

/* Copies a box and waits.  Gives false if the copy engine cannot do it.  */
result<bool> copy_rectangle (hsa_device &, const rect_request &);

} // namespace gomp::plugin::gcn

#endif
