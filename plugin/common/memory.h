/* Device memory: the policy of the cache.

   Whole allocations.  A block is never split, so IPC handles and network
   registrations of the program's data stay valid.

   Freed is not idle.  libgomp frees memory that queued work still uses, and
   counts on the driver's free to wait.  Ours does not wait; it holds the block
   back until all work submitted during the block's life is known to be done.
   That includes the program's own work on the standard stream, and on the
   streams ordered with it.

   Invisible.  Bounds and frees are checked against the sizes asked for.

   Bounded.  Beyond the limit the least recently used blocks go back to the
   driver, and then a free waits as the driver's would.  Only two things put
   that off: a running kernel that can call the host, and being called from a
   completion action.

   Gives way.  All is released before an allocation is allowed to fail, and
   before free memory is reported.  */

#ifndef GOMP_PLUGIN_MEMORY_H
#define GOMP_PLUGIN_MEMORY_H

#include "plugin/common/block-cache.h"
#include "plugin/common/host-calls.h"
#include "plugin/common/queue-set.h"

namespace gomp::plugin
{

/* Any thread may call any member.  M_LOCK guards the books, and is not held
   while calling the driver or a queue.  */
class device_memory
{
public:
  /* A launch's stacks and arenas.  It must outlive the launch.  */
  class scratch
  {
  public:
    scratch (device_memory &owner, void *address, size_t size)
        : m_owner (owner), m_address (address), m_size (size)
    {
    }
    scratch (const scratch &) = delete;
    ~scratch ();

    void *
    address () const
    {
      return m_address;
    }
    size_t
    size () const
    {
      return m_size;
    }

  private:
    device_memory &m_owner;
    void *m_address;
    size_t m_size;
  };

  device_memory (queue_set &, host_callers &, const settings &);

  /* Releases everything.  The device must be idle.  */
  ~device_memory ();

  result<void *> allocate (size_t size);
  status free (void *address);
  result<std::unique_ptr<scratch>> lease_scratch (size_t size);

  /* The launches of one QUEUE never overlap, so they can share their scratch
     for as long as any of them holds it.  */
  result<std::shared_ptr<scratch>>
  share_scratch (size_t size, const goacc_asyncqueue &queue);

  /* Fails unless SIZE bytes at ADDRESS lie within one of our blocks, or are all
     memory that others have got from the driver.  */
  status check (const void *address, size_t size);

  /* Whether ADDRESS lies in none of our blocks.  */
  bool is_foreign (const void *address);

  /* Whether some of those bytes are the cache's, though the driver would take
     them for the program's.  */
  bool withholds (const void *address, size_t size);

  /* Brings the cache within its limit, or empties it.  */
  status
  shrink ()
  {
    return shrink_to (m_limit);
  }
  status
  trim ()
  {
    return shrink_to (0);
  }

  /* How much memory it is reasonable to tie up on this device.  */
  static size_t default_limit (const native_device &);

private:
  result<void *> obtain (size_t size, purpose);
  result<void *> reuse (size_t size, purpose);
  void *take (size_t size, purpose);
  status note_held_back (size_t size);
  result<void *> allocate_anew (size_t size, size_t capacity, purpose);
  result<void *> allocate_when_short (size_t size, purpose);
  result<size_t> foreign_room (const void *address, size_t size);
  bool exceeds (size_t max_bytes);
  status evict (size_t max_bytes);
  status shrink_to (size_t max_bytes);

  queue_set &m_queues;
  native_device &m_device;
  host_callers &m_host_callers;
  const size_t m_limit;

  std::mutex m_lock;
  block_cache m_cache;
  std::map<const goacc_asyncqueue *, std::weak_ptr<scratch>> m_shared_scratch;

  /* Allocations that found only busy blocks since the standard stream was
     last marked, and their bytes.  */
  size_t m_held_back = 0, m_held_back_bytes = 0;

  std::atomic<uint64_t> m_leases_begun = 0, m_leases_ended = 0;
};

} // namespace gomp::plugin

#endif
