/* Planning: which items are mapped already, and where the others will lie.  It
   changes nothing, so that the lock can be dropped to allocate, and the plan
   made again if the table has changed meanwhile.  */

#ifndef GOMP_TARGET_MAP_PLAN_H
#define GOMP_TARGET_MAP_PLAN_H

#include "target/map/data-environment.h"
#include "target/map/kinds.h"

#include <array>

namespace gomp::target
{

enum class purpose
{
  /* One block holds the arguments, the private copies and the new data.  */
  region,
  /* One block holds the new data.  */
  data_region,
  /* Each item has a block, since each can leave by itself.  */
  enter_data
};

/* What a construct asks of its plan.  */
struct plan_options
{
  /* The plugin's handle for a region's kernel.  */
  void *kernel = nullptr;
  /* A profiling tool is watching, and expects the allocations that libgomp
     makes: one for each region, and all with slack to align a pointer.  */
  bool observed = false;
  /* The program goes on while the construct runs.  */
  bool deferred = false;
  /* No kernel calls the host, which would have to find a copy's original.  */
  bool may_copy_locals = false;
  /* What the plugin's takes_words has given for the launch.  */
  const gomp_offload_entry_set *may_be_data = nullptr;
};

/* The bytes of which a region needs a copy for ITEMS[INDEX], because parts of
   them are mapped, but not all at the host's distances.  Usually none.  */
range gathered (map_table &, std::span<const map_item> items, size_t index);

class map_plan
{
public:
  map_plan (data_environment &, std::span<const map_item>, purpose,
            plan_options, async_queue *, std::pmr::memory_resource *arena);

  /* Plans and allocates.  GUARD is held before and after, but not throughout.
   */
  status make (std::unique_lock<std::mutex> &guard);

  /* What item INDEX was found to be mapped by, or null.  For a structure, some
     mapping of a part of it.  */
  mapping *
  found (size_t index) const
  {
    return m_placements[index].found;
  }

  /* Whether item INDEX is not mapped, and is to stay so.  */
  bool
  skips (size_t index) const
  {
    const map_item &item = m_items[index];
    return !found (index)
           && (item.has (map_optional)
               || (item.has (map_dependent) && found (item.parent)));
  }

  /* The host's bytes for which item INDEX has been given device memory, if any.
   */
  range
  planned (size_t index) const
  {
    return m_placements[index].bytes;
  }

  /* Where those bytes lie on the device.  */
  block *storage (size_t index) const;
  uintptr_t address (size_t index) const;

  bool
  is_deferred () const
  {
    return m_options.deferred;
  }

  /* Whether a kernel is to find its arguments in the device's memory.  */
  bool
  needs_array () const
  {
    return m_purpose == purpose::region && !m_items.empty ()
           && !m_options.may_be_data;
  }

  /* Whether a kept argument array may serve.  This needs no lock.  */
  bool may_keep_arguments () const;

  /* A region's argument array, or zero if a kept one is to serve.  */
  uintptr_t
  arguments () const
  {
    return m_shared ? start_of (*m_shared, m_alignment) : 0;
  }

  /* Calls VISIT on each block, of which the caller then owns one use.  */
  template <typename Visit>
  void
  for_each_block (Visit visit) const
  {
    if (m_shared)
      visit (m_shared);
    if (m_purpose == purpose::enter_data)
      for (const placement &place : m_placements)
        if (place.own)
          visit (place.own);
  }

private:
  /* The parts of a shared block.  In this order, one copy can serve the small
     items in each direction.  */
  enum zone : uint8_t
  {
    small_to,
    small_tofrom,
    small_from,
    the_rest,
    zone_count
  };

  struct placement
  {
    mapping *found = nullptr;
    block *own = nullptr;
    range bytes = {};
    size_t offset = 0, alignment = 1;
    zone part = the_rest;
    bool wanted = false;
  };

  static uintptr_t
  start_of (const block &storage, size_t alignment)
  {
    return align_up (as_address (storage.base), alignment);
  }

  size_t margin (range bytes) const;
  void lay_out ();
  void lay_out_structure (size_t index);
  void reserve (size_t index, range bytes, unsigned ways);
  bool has_memory () const;
  status allocate ();

  data_environment &m_env;
  std::span<const map_item> m_items;
  const purpose m_purpose;
  const plan_options m_options;
  async_queue *const m_queue;
  std::pmr::vector<placement> m_placements;
  block *m_shared = nullptr;
  /* The size that was asked of M_SHARED.  */
  size_t m_shared_size = 0;

  struct zone_layout
  {
    size_t start = 0, size = 0, alignment = 1;
  };
  std::array<zone_layout, zone_count> m_zones;
  size_t m_size = 0, m_alignment = 1;
  bool m_wants_shared = false;
};

} // namespace gomp::target

#endif
