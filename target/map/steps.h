/* The three things that a construct can do to a device's map table.  Each takes
   the lock, edits the table and fills a transfer, which the caller then sends.
   After a failure the table is unusable.  */

#ifndef GOMP_TARGET_MAP_STEPS_H
#define GOMP_TARGET_MAP_STEPS_H

#include "target/map/plan.h"
#include "target/transfer/transfer.h"

namespace gomp::target
{

/* The results of map_enter.  */
struct entry
{
  explicit entry (std::pmr::memory_resource *arena)
      : addresses (arena), strays (arena), partly_present (arena),
        prefetch (arena)
  {
  }

  /* For each item, its address on the device, or its value.  */
  std::pmr::vector<uintptr_t> addresses;

  /* The arguments that may point to unmapped memory; see diagnosis.h.  */
  std::pmr::vector<uintptr_t> strays;

  /* The implicit items of which only a part is mapped.  */
  struct part
  {
    range whole, mapped;
  };
  std::pmr::vector<part> partly_present;

  /* For a region, the device's copy of ADDRESSES.  If the region needs no other
     memory, that is KEPT, and must be given back after the launch.  If its
     kernel needs only the WORDS, this is just a number that names the launch.
   */
  uintptr_t arguments = 0;
  gomp_offload_words words;
  argument_cache::array kept;

  /* The small results that a region will probably have to copy back.  Fetched
     behind the kernel, they save a second wait.  They go to buffers, because
     the reference counts at the region's end decide whether they are wanted. */
  copy_list prefetch;
  serial step = 0;
};

/* Maps ITEMS, and turns them into the items with which map_exit undoes that. */
status map_enter (data_environment &, std::span<map_item> items, purpose,
                  transfer &, entry &, plan_options = {});

/* Unmaps ITEMS.  At the end of a region, ENTERED and its transfer ENTERING are
   given, and the prefetch has landed.  */
status map_exit (data_environment &, std::span<const map_item> items,
                 transfer &, const entry *entered = nullptr,
                 transfer *entering = nullptr);

/* Does all that OpenMP's "enter data" or "exit data" must do for ITEMS, if that
   is only to count, and tells whether it did.  */
bool change_counts (data_environment &, std::span<const map_item> items,
                    bool entering);

status map_update (data_environment &, std::span<const map_item> items,
                   transfer &);

/* Does all of an OpenMP update of MAPS if that is one small copy which need
   wait for nothing, and tells whether it did.  */
result<bool> update_alone (data_environment &, const map_list &maps);

/* Whether the host's pages of HOST, which is in FOUND, can be written.  */
bool can_write (mapping &found, range host);

/* The failure of a "present" modifier.  */
status not_present (const data_environment &, range host);

/* The failure to map a structure's MEMBER after others.  */
status lone_member (range member);

/* Reads the host's pointer at ADDRESS, which may be in a packed structure.  */
inline uintptr_t
load_pointer (uintptr_t address)
{
  uintptr_t value;
  __builtin_memcpy (&value, as_pointer (address), sizeof value);
  return value;
}

/* Whether no other of ITEMS lies in ITEM or points to it, or to its end.  */
inline bool
stands_alone (std::span<const map_item> items, const map_item &item)
{
  return std::ranges::none_of (items, [&] (const map_item &other) {
    if (&other == &item || other.what == role::value)
      return false;
    const uintptr_t named = holds_bias (other.what)
                                ? load_pointer (other.where.start) + other.bias
                                : other.where.start;
    return other.where.overlaps (item.where)
           || item.where.overlaps (range::of (named, 1))
           || (other.what == role::empty_section && named == item.where.end);
  });
}

} // namespace gomp::target

#endif
