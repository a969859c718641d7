/* One device's map table, with what is on its way to or from the device.

   Threads: any.  LOCK guards every member.  It is held only to consult and
   edit the table, and for update_alone; never while the plugin allocates,
   launches or waits for a queue, so reverse offload can always take it.  Since
   copies happen outside it, a mapping can be in the table before its data has
   arrived, and be erased before its data has been copied back; transfer.h
   orders that. */

#ifndef GOMP_TARGET_MAP_DATA_ENVIRONMENT_H
#define GOMP_TARGET_MAP_DATA_ENVIRONMENT_H

#include "base/settings.h"
#include "target/device/plugin.h"
#include "target/map/arguments.h"
#include "target/map/forecast.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace gomp::target
{

class transfer;

struct data_environment
{
  data_environment (const plugin_calls &calls, int ord,
                    const gomp::settings &settings)
      : calls (calls), ord (ord), settings (settings)
  {
  }

  const plugin_calls &calls;
  const int ord;
  const gomp::settings &settings;

  /* The version of libgomp, whose rules we follow where versions differ, and
     whether the device uses the host's memory.  Both are set before any use. */
  unsigned gcc = 14;
  bool shares_memory = false;
  /* Likewise, whether it is an APU on which in-place.h may save copies.  */
  bool may_keep_in_place = false;
  /* Likewise, whether libgomp's own plugin defers "nowait" regions, as AMD's
     does. NVIDIA's runs them at once.  */
  bool stock_defers_regions = false;

  /* Whether the device reaches ADDRESS as ordinary memory of the host's.  */
  bool
  is_host_memory (uintptr_t address) const
  {
    return shares_memory
           && calls.is_accessible_ptr (ord, as_pointer (address), 1)
                  == gomp_access_host_memory;
  }

  /* How many deferred jobs exist.  This needs no lock.  */
  std::atomic<size_t> jobs = 0;

  /* A construct that is not deferred is about to drop references, and may leave
     the last to a job.  If this fails, so will the next call of the plugin.  */
  void
  before_unmapping () const
  {
    if (jobs > 0)
      calls.expect_frees (ord);
  }

  std::mutex lock;
  map_table table;
  serial last_step = 0;

  /* The transfers that others may have to await, in the order of their steps.
     PROGRESS is notified when one advances.  */
  std::vector<transfer *> in_flight;
  std::condition_variable progress;

  /* The regions that have mapped their data and not yet unmapped it.  */
  size_t running_regions = 0;
  std::condition_variable region_ended;
  /* The constructs that wait for one of them; see collisions.h.  */
  size_t colliding_threads = 0;
  std::deque<std::function<void ()>> put_off;

  /* The data of which regions work on a copy; see transfer::lend.  */
  std::vector<range> on_loan;
  /* The last step that brought back such data, and its OpenACC queue, if any.
   */
  serial last_return = 0;
  async_queue *returned_on = nullptr;
  /* All of OpenACC's queues, and null for synchronous work.  Each has the last
     such step that it has followed.  */
  std::map<async_queue *, serial> queues;

  /* What pending jobs will map, by "enter data" and by regions.  */
  range_counts to_be_entered, to_be_mapped;
  /* How many of them will map or unmap anything, and the size of those ranges.
     These need no lock.  */
  std::atomic<size_t> pending_changes = 0, forecast_bytes = 0;

  /* Host memory that is no longer mapped, but has yet to receive its data.  */
  struct copy_back
  {
    range host;
    serial step;
  };
  std::vector<copy_back> copies_back;

  /* What a running region uses in place, the first thread that mapped data, and
     whether another has.  PROGRESS is notified when that region ends.  */
  struct
  {
    std::vector<range> ranges;
    pthread_t first = {};
    bool several = false;
  } in_place;

  /* For each async queue, a range that covers what its downloads may have yet
     to write.  */
  std::map<const async_queue *, range> awaited_downloads;

  /* A C++ inline or template variable is one object on the host, but each image
     that uses it has its own.  The table has the first image's.  These are the
     others, by the kernels that use them.  */
  struct duplicate
  {
    range host;
    uintptr_t device;
    bool writable;
  };
  std::map<const void *, std::shared_ptr<const std::vector<duplicate>>>
      duplicates;
  /* Whether there have ever been duplicates, and possible_allocatables in the
     table.  These need no lock.  */
  std::atomic<bool> has_duplicates = false, may_have_allocatables = false;
  bool has_writable_duplicates = false;

  /* How many blocks the program has allocated itself and not freed, and whether
     it has ever had any, or managed ones.  These need no lock.  */
  std::atomic<ptrdiff_t> programs_blocks = 0;
  std::atomic<bool> has_had_blocks = false, has_had_managed_blocks = false;
  std::set<range, wholly_below> managed_blocks;

  /* The plugin's allocation that holds ADDRESS, or an empty range.  */
  range
  block_holding (uintptr_t address) const
  {
    const addr_pair block = calls.block_holding (ord, as_pointer (address));
    return { block.start, block.end };
  }

  /* Whether the program has asked for the device address of mapped data.  */
  bool has_revealed_addresses = false;
  /* Likewise, or OpenACC has returned one unasked.  Until then only our own
     work can read mapped data, so an update need not wait for its upload.  */
  bool may_know_addresses = false;
  /* Whether one has not waited.  */
  bool has_unlanded_update = false;

  /* What the last call of each "ancestor" construct has shown; see
     openmp/reverse-copies.h.  It needed the stack from BELOW bytes before its
     array of addresses to ABOVE bytes after the start of that.  */
  struct reverse_call
  {
    std::vector<size_t> sizes;
    std::vector<unsigned short> kinds;
    size_t below = 0, above = 0;
  };
  std::map<std::tuple<size_t, uintptr_t, uintptr_t>, reverse_call>
      reverse_calls;

  /* For launches that are not on an OpenACC queue.  This has its own lock.  */
  argument_cache arguments{ *this };
};

} // namespace gomp::target

#endif
