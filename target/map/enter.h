/* Applying a plan.  First every item that needs storage gets it; then addresses
   are translated, so that the order of the clauses does not matter.

   enter.cc has the steps, structures.cc those for the members of structures,
   and pointers.cc the translation.  */

#ifndef GOMP_TARGET_MAP_ENTER_H
#define GOMP_TARGET_MAP_ENTER_H

#include "target/map/steps.h"

#include <optional>

namespace gomp::target
{

/* Extends each member of ITEMS that is the start of an array descriptor.  */
void widen_to_descriptors (std::span<map_item> items);

/* One construct's entry.  The environment's lock is held for every member.  */
class entering
{
public:
  entering (data_environment &, std::span<map_item> items, const map_plan &,
            purpose, void *kernel, transfer &, entry &result);

  /* The steps, in their order.  Each is taken for all items.  */
  status give_storage (size_t index);
  void note_base (size_t index);
  status translate (size_t index);
  void lend_to_duplicates ();
  void trace_maps () const;
  void list_events () const;
  void prefetch (size_t index, copy_list &) const;
  void translate_if_pointer (size_t index);
  void invert (size_t index);

private:
  struct item_state
  {
    /* The mapping of which the item holds a reference.  */
    mapping *held = nullptr;
    /* Whether this item created it, and whether any item of this construct did.
     */
    bool creator = false, is_new = false;
    bool attached = false, noted_empty = false;
    /* It is absent, which is an error unless it points to present data.  */
    bool must_point = false;
  };

  void refer (size_t index, mapping &found);
  result<mapping *> create (size_t index, block *, uintptr_t device,
                            mapping *leader);
  void note_origin (const map_item &, mapping &made);
  status join (size_t index, mapping &found, bool is_new);

  status place_structure (size_t index);
  status place_parent (size_t index);
  status place_members (size_t index);
  void gather (size_t index);

  void note_empty (size_t index);
  void translate_position (size_t index);
  status look_up (size_t index);
  mapping *target_of (const map_item &pointer);
  mapping *section_beyond (uintptr_t pointer);
  uintptr_t device_value (const map_item &pointer);
  range descriptor_around (const map_item &pointer, const mapping &holder);
  void set_pointer (mapping &holder, uintptr_t host, uintptr_t value,
                    const void *allocation = nullptr);
  void set_descriptor (mapping &holder, range descriptor, uintptr_t host,
                       uintptr_t value);
  void translate_pointer (size_t index);
  void translate_descriptor_pointer (size_t index);
  void attach (size_t index);
  status accept_present_pointer (size_t index);

  data_environment &m_env;
  map_table &m_table;
  std::span<map_item> m_items;
  const map_plan &m_plan;
  const purpose m_purpose;
  void *const m_kernel;
  transfer &m_work;
  std::pmr::vector<uintptr_t> &m_addresses, &m_strays;
  std::pmr::vector<entry::part> &m_partly_present;
  std::pmr::vector<item_state> m_states;
};

} // namespace gomp::target

#endif
