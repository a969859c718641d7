/* Device memory: the policy of the cache.

   Whole allocations.  A block is never split, so IPC handles and network
   registrations of the program's data stay valid.

   Freed is not idle.  libgomp frees memory that queued work still uses, and
   counts on the driver's free to wait.  Ours does not wait; it holds the block
   back until all work submitted during the block's life is known to be done.
   If the driver's free also waits for the program's own streams, the block is
   held back until those have passed too; see device-fence.h.

   Private blocks.  libgomp-target knows when one construct alone has had a
   block's address.  If that has ended, the block is idle.  If it is on an async
   queue, which keeps order, the queue's next construct can have the block.
   Such blocks are small, and do not count toward the limit: to release them is
   to wait for all queues, and one queue's kernel may be waiting for another's.

   Invisible.  Bounds and frees are checked against the sizes asked for.  Sizes
   are rounded up so that blocks can be reused, but only while the total waste
   is under 1/2048 of the device's memory.

   Bounded.  Beyond the limit the least recently used blocks go back to the
   driver, and then a free waits as the driver's would.  Only two things put
   that off: a running kernel that can call the host, and being called from a
   completion action.  Other libraries cannot make us empty the cache.  So
   unless a setting fixes the limit, it falls with the device's free memory, and
   a block that is unused for about a second goes back.

   Holds up nobody.  CUDA's free waits for every kernel, and keeps all threads
   from launching one meanwhile, though a library's kernel may be waiting for
   just that.  So we call it where the program frees memory, as stock does.
   Elsewhere blocks go back once they are known to be idle, without that wait,
   unless the fence cannot show that.

   Gives way.  All is released before free memory is reported.  An allocation
   fails only after that, and after waiting for the memory that is about to come
   back.  The same goes for what is set aside for kernels; see reserves.h.  */

#ifndef GOMP_PLUGIN_MEMORY_MEMORY_H
#define GOMP_PLUGIN_MEMORY_MEMORY_H

#include "base/periodic-thread.h"
#include "plugin/launch/host-calls.h"
#include "plugin/memory/block-cache.h"
#include "plugin/memory/device-fence.h"
#include "plugin/memory/gauge.h"
#include "plugin/queue/progress.h"

namespace gomp::plugin
{

/* Any thread may call any member.  M_LOCK guards M_CACHE, and is not held
   while calling the driver or a queue.  */
class device_memory
{
public:
  /* A launch's stacks and arenas.  It must outlive the launch.  */
  struct scratch
  {
    scratch (device_memory &owner, void *address, size_t size)
        : owner (owner), address (address), size (size)
    {
    }
    scratch (const scratch &) = delete;
    ~scratch ();

    device_memory &owner;
    void *const address;
    const size_t size;
  };

  device_memory (queue_set &, host_callers &, progress_engine &,
                 const settings &);

  /* Releases everything.  The device must be idle.  */
  ~device_memory ();

  result<void *> allocate (size_t size, purpose = purpose::data);
  status free (void *address);

  /* As in gomp_offload_extension.  */
  status expect_frees ();

  /* Likewise.  Every region calls these, so they bind the device only if they
     need the driver.  */
  result<void *> allocate_private (size_t size, const goacc_asyncqueue *);
  status free_private (void *address, const goacc_asyncqueue *);

  result<std::unique_ptr<scratch>> lease_scratch (size_t size);

  /* The launches of one QUEUE never overlap, so they can share their scratch
     for as long as any of them holds it.  */
  result<std::shared_ptr<scratch>>
  share_scratch (size_t size, const goacc_asyncqueue &queue);

  /* Puts a launch on QUEUE, with the reserves that it needs.  */
  status launch (goacc_asyncqueue &queue, const launch_request &);

  /* Takes the reserve that waits for an OpenMP launch of CODE that will be in
     no position to: that of a job, or of a kernel that can call the host.  It
     stays while the result is held.  This binds the device only if it needs to.
   */
  result<std::shared_lock<std::shared_mutex>> expect_launch (kernel &code,
                                                             bool calls_host);

  /* Fails unless SIZE bytes at ADDRESS lie within one of our blocks, or are all
     memory that others have got from the driver.  */
  status check (const void *address, size_t size);

  /* The bytes asked for of the live block at ADDRESS, or an empty range.  */
  addr_pair block_holding (const void *address);

  /* Whether ADDRESS lies in none of our blocks.  */
  bool is_foreign (const void *address);

  /* Whether some of those bytes are in a cached block, or in the padding of a
     live one.  The driver would take them for allocated.  */
  bool is_unallocated (const void *address, size_t size);

  /* The bytes that are free or cached.  */
  size_t
  room ()
  {
    return m_gauge.free_bytes () + cached_bytes ();
  }

  /* A kernel has ended, so this is the time for what needs an idle device.  */
  status catch_up ();

  /* Likewise, and brings the cache within its limit.  */
  status tidy_up ();

  /* Empties the cache, and gives back the reserves if the device is idle.  */
  status trim ();

  /* Likewise for want of memory, and so waits as long as it takes.  */
  status make_room ();

  void
  stop_threads ()
  {
    m_sweeper.stop ();
  }

  /* How much memory it is reasonable to tie up on this device.  */
  static size_t default_limit (const native_device &);

private:
  /* A cache of this size is not worth giving back to the driver unasked.  */
  static constexpr size_t negligible = 2 << 20;

  /* A mark on an idle device passes well within this time.  */
  static constexpr std::chrono::microseconds moment{ 50 };

  size_t cached_bytes ();
  size_t limit ();

  size_t within_waste_limit (size_t size, size_t capacity, purpose) const;
  size_t largest_fit (size_t size, purpose) const;
  result<void *> reuse (size_t size, purpose);
  void *take (size_t size, size_t most, purpose);
  status note_held_back (size_t size);
  result<void *> allocate_anew (size_t size, size_t capacity, purpose);

  bool put (void *address, purpose, block_cache::last_use,
            const goacc_asyncqueue * = nullptr);
  result<size_t> foreign_room (const void *address, size_t size);

  /* In eviction.cc.  */
  result<bool> mark_fence ();
  status cover_frees (size_t bytes);
  bool needs_waiting_free () const;
  bool exceeds (size_t max_bytes);
  status evict (bool waiting, const auto &choose);
  status evict_oldest (size_t max_bytes, bool waiting);
  status shrink_to (size_t max_bytes);
  status shrink_for_free ();
  bool sweep ();

  /* In shortage.cc.  */
  class stall;
  bool may_wait (purpose) const;
  bool is_tight (size_t size);
  status hold_back (size_t size);
  result<void *> allocate_from_reserves (size_t size, purpose, status failure);
  result<void *> allocate_when_short (size_t size, purpose);
  status explain_shortage (const status &, size_t wanted, purpose);

  /* In launches.cc.  */
  reserve_set::offer reserve_offer ();
  result<bool> has_finite_work (goacc_asyncqueue *);
  result<bool> await_other_kernels (const reserve &, bool is_used,
                                    goacc_asyncqueue *);
  result<bool> may_resize (const reserve &, bool is_used, goacc_asyncqueue *);
  status take_reserve (reserve &, bool is_used, goacc_asyncqueue *);
  result<bool> is_quiet ();
  status tend_waiting_reserve ();
  status release_idle_reserves (reserve_set::choice);
  result<std::unique_lock<std::shared_mutex>> reclaim_reserves (size_t size);

  queue_set &m_queues;
  native_device &m_device;
  host_callers &m_host_callers;
  progress_engine &m_engine;
  const std::optional<size_t> m_chosen_limit;
  memory_gauge m_gauge;
  device_fence m_fence;

  std::mutex m_lock;
  block_cache m_cache;
  std::map<const goacc_asyncqueue *, std::weak_ptr<scratch>> m_shared_scratch;

  /* Allocations that found only busy blocks since the standard stream was
     last marked, and their bytes.  */
  size_t m_held_back = 0, m_held_back_bytes = 0;

  std::atomic<unsigned> m_fence_waits = 0;
  /* When expect_frees was last called.  M_LOCK guards this too.  */
  ticket m_frees_expected = 0;
  /* What has been freed and needs another mark of the fence.  The second is of
     frees that stock would have done by now, and that may never get one.  */
  std::atomic<size_t> m_uncovered_bytes = 0, m_stranded_bytes = 0;
  std::atomic<uint64_t> m_leases_begun = 0, m_leases_ended = 0;
  /* How many blocks have come back to the cache or to the driver, and how many
     are on their way from the one to the other.  */
  std::atomic<uint64_t> m_returns = 0, m_leaving = 0;
  std::atomic<size_t> m_stalled_jobs = 0;

  /* Where the fence stood when a wait to release blocks last gave up.  */
  std::atomic<ticket> m_fence_stuck_at = never;
  /* How often a launch has given up waiting for another library's kernel, and
     whether any has looked for one.  */
  std::atomic<unsigned> m_vain_waits = 0;
  std::atomic<bool> m_has_looked = false;

  std::atomic<bool> m_sweep_is_due = false;
  periodic_thread m_sweeper;
};

} // namespace gomp::plugin

#endif
