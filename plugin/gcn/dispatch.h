/* Running a kernel.  */

#ifndef GOMP_PLUGIN_GCN_DISPATCH_H
#define GOMP_PLUGIN_GCN_DISPATCH_H

#include "plugin/gcn/console.h"
#include "plugin/gcn/memory.h"
#include "plugin/gcn/object-pool.h"
#include "plugin/gcn/operation.h"
#include "plugin/gcn/stack-guard.h"

#include <chrono>

namespace gomp::plugin::gcn
{

class hsa_device;
struct hsa_kernel;

/* What a kernel shares with no other while it is on the GPU: a signal, an
   argument block and a console.  One thread at a time may use it.  */
struct launcher
{
  /* How many kernels may be on a GPU at once; others wait for a launcher.  */
  static constexpr size_t most = 64;

  /* OPENED counts the device's launchers.  */
  status open (const gpu &, std::atomic<size_t> &opened);
  bool
  busy () const
  {
    return done.busy ();
  }

  size_t number = 0;
  completion done;
  pool_block memory;
  console output;
};

/* Comes before each transfer.  In a kernel's call to the host, the first one
   makes the kernel's data visible to the copy engines.  */
status fence_for_host_call ();

class dispatch final : public operation
{
public:
  dispatch (hsa_device &, const launch_request &);

  result<headway> step () override;
  result<bool> start_after (const chain_link &) override;
  std::optional<chain_link> link () const override;
  std::optional<host_call> waiting_call () const override;
  status run_call (const host_call &) const override;
  void acknowledge_call () override;

private:
  using clock = std::chrono::steady_clock;

  result<bool> start (const chain_link &after);
  aql_packet prepare (launcher &) const;
  result<headway> look ();
  status look_for_overflow (stack_guard &);
  status with_advice (const status &fault) const;

  hsa_device &m_device;
  const launch_request m_request;
  const hsa_kernel &m_code;
  const stack_layout m_stack;
  char *const m_stacks;

  /* Set once the kernel is on the GPU.  */
  std::shared_ptr<launcher> m_launcher;
  queue_pool::lease m_queue;
  chain_link m_after;

  std::optional<stack_guard> m_guard;
  clock::time_point m_started, m_next_check;
};

} // namespace gomp::plugin::gcn

#endif
