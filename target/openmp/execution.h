/* One construct on one device, from its map list to its last copy.  A failure
   ends the process.  */

#ifndef GOMP_TARGET_OPENMP_EXECUTION_H
#define GOMP_TARGET_OPENMP_EXECUTION_H

#include "target/device/device.h"
#include "target/map/steps.h"

namespace gomp::target
{

/* Memory for a construct's lists and buffers.  A thread may have a stack of
   only 16 KiB, most of which the driver needs, so larger ones come from the
   heap.  */
class arena : public std::pmr::monotonic_buffer_resource
{
public:
  arena ()
      : monotonic_buffer_resource (m_bytes, sizeof m_bytes,
                                   std::pmr::new_delete_resource ())
  {
  }

private:
  alignas (std::max_align_t) char m_bytes[1024];
};

struct construct
{
  construct_kind kind;
  map_list maps;
  /* For a region.  */
  host_function fn = nullptr;
  void *kernel = nullptr;
  launch_args launch{};
  bool nowait = false;
};

class execution
{
public:
  /* Edits the map table, and waits for nothing.  If the construct is DEFERRED,
     another thread may finish it.  */
  execution (device &, const construct &, bool deferred,
             std::pmr::memory_resource &memory);

  /* Reads a deferred construct's small inputs now.  Tells whether finish would
     do anything.  */
  bool offer ();

  void finish ();

  /* For a region, these three can stand in place of finish.  A job of the
     progress thread calls the second, and DONE tells when the third is due.
     Nothing is copied back to DEAD memory.  */
  void before_kernel ();
  void launch (void (*done) (void *data, bool ok), void *data);
  void after_kernel (range dead);

private:
  device &m_device;
  const construct m_construct;
  const bool m_deferred;
  launch_args m_counts;
  item_list m_items;
  entry m_entry;
  transfer m_first;
  launch_event m_seen;
};

/* A "target update" that is not deferred needs no more than this.  */
void update_data (device &, const map_list &maps, arena &memory);

/* Likewise for "enter data" and "exit data", if this gives true.  */
bool only_counts (device &, const construct &, arena &memory);

/* As put_off_if_colliding.  */
bool put_off (device &, const construct &, bool returning,
              const std::function<void ()> &retry);

/* The two ends of "target data".  The first translates the use_device_ptr
   entries of MAPS, and gives the items for the second.  */
std::vector<map_item> begin_data_region (device &, const map_list &maps);
void end_data_region (device &, std::span<const map_item>);

} // namespace gomp::target

#endif
