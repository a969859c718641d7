/* Which host data has a counterpart on one device.  The table knows no driver
   and no construct, and has no lock of its own.  */

#ifndef GOMP_TARGET_MAP_TABLE_H
#define GOMP_TARGET_MAP_TABLE_H

#include "base/range.h"
#include "target/map/kinds.h"

#include <map>
#include <memory_resource>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace gomp::target
{

/* Numbers the steps in which constructs consult a table, from one.  */
using serial = uint64_t;

class async_queue;

/* Device memory, kept while a mapping lies in it or a copy needs it.  */
struct block
{
  void *base;
  /* The queue of the region that allocated it, if that was asynchronous.  */
  async_queue *queue = nullptr;
  uint32_t users = 1;
  /* Its address may be known outside the construct that allocated it.  */
  bool exposed = false;
};

enum class lifetime : uint8_t
{
  counted,
  /* A "declare target" variable.  */
  declared,
  /* Made by omp_target_associate_ptr or acc_map_data.  */
  associated
};

/* Which deferred construct has made a mapping; see collisions.h.  */
enum class deferral : uint8_t
{
  none,
  /* A region that will not copy it back.  */
  input,
  /* Likewise, and it is on the stack.  */
  local_input,
  /* A region that will copy it back.  */
  output,
  /* Likewise, but a region that will not has joined it.  So none leaves its
     copy to the last.  */
  joined_output,
  /* An "enter data".  */
  entered
};

struct mapping
{
  range host;
  uintptr_t device = 0;
  /* Null unless it is counted.  */
  block *storage = nullptr;
  /* For the later members of a structure, the first, which counts for all.  */
  mapping *leader = nullptr;
  /* In a leader: the last step that changed its count.  An OpenMP construct
     counts once, however many of its items are in the mapping. */
  serial counted = 0;
  /* The last step that created it or changed its contents.  Whoever finds the
     mapping must await that step's copies.  */
  serial written = 0;
  /* The return address of the program's call that made it, if any did.  */
  const void *caller = nullptr;
  /* REFERENCES counts for both models.  Of these, OpenACC's constructs hold
     STRUCTURED and its "enter data" holds DYNAMIC.  The running regions of
     either model hold IN_REGIONS.  */
  uint32_t references = 0, structured = 0, dynamic = 0, in_regions = 0;
  /* In a leader: how many members share its count.  */
  uint32_t followers : 21 = 0;
  lifetime kind : 2 = lifetime::counted;
  /* The step that created it copies all of it to the device.  */
  bool filled : 1 = false;
  /* A pointer in it is attached, or has been.  */
  bool had_attachment : 1 = false;
  /* A pointer in it has been given its value for the device.  */
  bool has_translations : 1 = false;
  /* It has been uploaded as openacc/dropped-update.h describes.  */
  bool sent_unasked : 1 = false;
  /* An update has found that the host's pages can be written.  */
  bool is_writable : 1 = false;
  deferral origin : 3 = deferral::none;
  /* See stack-slots.h.  */
  bool is_stack_slot : 1 = false;
  /* It is a member of a structure, or has been lent to a kernel.  */
  bool may_be_lent : 1 = false;

  mapping &
  head ()
  {
    return leader ? *leader : *this;
  }
  /* Whether it will end with the running regions.  */
  bool
  is_transient ()
  {
    return head ().in_regions > 0 && head ().in_regions == head ().references;
  }
  range
  device_range () const
  {
    return range::of (device, host.size ());
  }

  /* These also serve for addresses outside the mapping.  */
  uintptr_t
  to_device (uintptr_t address) const
  {
    return device + (address - host.start);
  }
  uintptr_t
  to_host (uintptr_t address) const
  {
    return host.start + (address - device);
  }
};

class map_table
{
public:
  /* The lowest mapping that overlaps HOST, or null.  */
  mapping *find (range host);

  /* The mapping that holds the byte at HOST.  */
  mapping *holding (uintptr_t host);

  /* The mapping that a pointer with the value HOST matches: the one that holds
     it, or else one whose extended range does, or else one that ends there.  */
  mapping *pointed_to (uintptr_t host);

  /* Records that SECTION was mapped through a pointer with the value BASE, as
     p[8:8] is through p.  Its extended range then reaches to there.  */
  void extend (const mapping &section, uintptr_t base);

  /* Calls VISIT on each mapping that overlaps HOST, from the lowest up.  */
  template <typename Visit>
  void
  for_each_in (range host, Visit visit)
  {
    for (auto next = m_by_host.lower_bound (host);
         next != m_by_host.end () && next->host.overlaps (host); ++next)
      visit (const_cast<mapping &> (*next));
  }

  /* The mapping that holds the start of DEVICE, or else the lowest to overlap
     it.  Few programs ask this, so its index is kept only from the first call
     on.  */
  mapping *find_on_device (range device);

  /* ENTRY must overlap no mapping.  Its host and device ranges never change. */
  mapping &insert (const mapping &entry);

  /* Removes HEAD with its followers and their attachments.  */
  void erase (mapping &head);

  /* Changes whenever a mapping comes or goes.  */
  uint64_t
  version () const
  {
    return m_version;
  }
  size_t
  size () const
  {
    return m_by_host.size ();
  }

  /* Counts an attachment of the pointer at HOST, and gives the new count.  */
  size_t
  attach (uintptr_t host)
  {
    return ++m_attached[host];
  }

  /* Ends one, or ALL, and tells whether that was the last.  To detach a free
     pointer does nothing.  */
  bool detach (uintptr_t host, bool all = false);

  bool
  is_attached (uintptr_t host) const
  {
    return m_attached.contains (host);
  }

  /* Calls VISIT on the parts of HOST that lie between attached pointers.  */
  template <typename Visit>
  void
  for_each_unattached (range host, Visit visit) const
  {
    for (auto next = m_attached.upper_bound (host.start - pointer_size);
         next != m_attached.end () && next->first < host.end; ++next)
      {
        if (host.start < next->first)
          visit (range{ host.start, next->first });
        host.start = next->first + pointer_size;
      }
    if (host.start < host.end)
      visit (host);
  }

  /* The table remembers what the device's pointers were set to, so that each
     is sent again only if it has changed.  POINTER starts with the pointer, and
     in Fortran goes on to the end of its array descriptor.  */
  void note_pointer (range pointer, uintptr_t value);

  bool
  has_noted_pointer (uintptr_t host) const
  {
    return m_pointers.contains (host);
  }

  /* Whether the pointer at HOST was set to VALUE, and the rest of its
     descriptor to what the host has now.  */
  bool pointer_is_current (uintptr_t host, uintptr_t value) const;

  /* Something else is being written over the pointers in HOST.  */
  void forget_pointers (range host);

  /* Remembers what the host has in ENTRY now.  */
  void note_contents (const mapping &entry);
  /* Whether PART of ENTRY still has those contents, if any were noted.  */
  bool is_as_noted (const mapping &entry, range part) const;

  /* By the starts of the mappings that hold pointers, the OpenACC queues whose
     work may have yet to use those.  */
  std::map<uintptr_t, std::set<async_queue *>> pointer_readers;

  /* For a pointer that an asynchronous region has set, its queue, and then
     those that have since followed it.  Null stands for synchronous work.  */
  std::map<uintptr_t, std::vector<async_queue *>> pointer_writers;

  /* For each mapped stack slot, the function whose frame had it.  */
  std::map<uintptr_t, uintptr_t> slot_owners;

  /* The "declare target link" variables, each with the device address of the
     pointer through which the kernels of one image reach it.  */
  std::multimap<range, uintptr_t, wholly_below> links;

  /* Where OpenACC has mapped data of no length, with its two reference counts.
     Pointers to there may be attached, or named in "use_device".  */
  struct empty_counts
  {
    size_t structured = 0, dynamic = 0;
  };
  std::map<uintptr_t, empty_counts> empty_data;
  void add_empty_data (const map_item &);
  void drop_empty_data (const map_item &);

  /* Where acc_map_data has been given no bytes.  */
  std::multiset<uintptr_t> empty_associations;

  /* See allocatables.h.  These are by the addresses of declared variables: the
     sizes of those that may be allocatables, and what is known of their data.
   */
  struct allocation
  {
    range data;
    /* What the variable held when its data was that.  */
    std::string descriptor;
    enum
    {
      mapped,
      /* Likewise, but the device's descriptor has yet to lead there.  */
      moved,
      /* The program has mapped it, and may have thrown results away.  */
      in_doubt
    } state;
  };
  std::map<uintptr_t, size_t> possible_allocatables;
  std::map<uintptr_t, allocation> allocatables;

private:
  struct sent_pointer
  {
    uintptr_t value;
    std::string bounds;
  };

  mapping *extending_to (uintptr_t host);
  mapping *&slot_for (uintptr_t start);

  struct host_order : wholly_below
  {
    using is_transparent = void;
    static range
    key (const mapping &entry)
    {
      return entry.host;
    }
    static range
    key (range host)
    {
      return host;
    }
    bool
    operator() (const auto &a, const auto &b) const
    {
      return wholly_below::operator() (key (a), key (b));
    }
  };

  /* Associated pointers can share device memory; the host address decides.  */
  struct device_order
  {
    using is_transparent = void;
    bool
    operator() (const mapping *a, const mapping *b) const
    {
      return std::pair (a->device, a->host.start)
             < std::pair (b->device, b->host.start);
    }
    bool
    operator() (uintptr_t device, const mapping *b) const
    {
      return device < b->device;
    }
  };

  /* Nodes come from a pool, which saves them malloc's header.  */
  std::pmr::unsynchronized_pool_resource m_nodes{
    std::pmr::new_delete_resource ()
  };
  std::pmr::set<mapping, host_order> m_by_host{ &m_nodes };
  /* Most clauses name a mapping from its start, and a large tree misses the
     cache at each level.  So each mapping is also put here, by a hash of its
     start, where it stays until another takes its slot.  */
  std::vector<mapping *> m_by_start = std::vector<mapping *> (64);
  std::pmr::set<mapping *, device_order> m_by_device{ &m_nodes };
  std::pmr::map<uintptr_t, size_t> m_attached{ &m_nodes };
  std::pmr::map<uintptr_t, sent_pointer> m_pointers{ &m_nodes };
  std::pmr::map<uintptr_t, std::string> m_contents{ &m_nodes };
  /* The extended ranges, by the starts of their mappings, and the furthest that
     any of them has reached below and above that start.  */
  std::pmr::map<uintptr_t, range> m_extended{ &m_nodes };
  size_t m_reach_below = 0, m_reach_above = 0;
  uint64_t m_version = 0;
  bool m_indexed = false;

public:
  const auto &
  mappings () const
  {
    return m_by_host;
  }
};

} // namespace gomp::target

#endif
