/* The memory that the GPUs can address.

   All device addresses come from one reserved range of the process.  They are
   handed out in rotation with a gap after each region, so that a stale pointer
   or an overrun leads nowhere.  Only system memory is really there.  The bytes
   of device memory and of pinned host ranges lie elsewhere, so the host crashes
   if it follows such an address.  */

#pragma once

#include "emulator/gcn/base.h"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace emulator::gcn
{

/* Bit N stands for GPU N.  */
using gpu_set = u32;

enum class access
{
  read,
  write,
  execute
};

struct region_info
{
  enum kind_type
  {
    device,  /* Memory of the GPU OWNER.  */
    system,  /* Host memory from the driver, near the CPU OWNER.  */
    pinned,  /* The program's own memory, under a second address.  */
    reserved /* Addresses alone.  */
  };

  kind_type kind;
  unsigned owner = 0;
  u64 size = 0;
  u32 flags = 0; /* Kept for the driver interface.  */
  u64 address = 0;
  u64 host_address = 0; /* Zero if the host has no access.  */
  gpu_set grants = 0;
};

/* Any thread may call any member.  They take M_LOCK, and no other lock.  */
class memory
{
public:
  explicit memory (const settings &);
  ~memory ();

  /* Makes a region of the kind, owner, size and flags in REQUEST.  Returns its
     address, or zero if memory is short.  */
  u64 allocate (const region_info &request);
  bool release (u64 address);

  /* Gives SIZE bytes at HOST a device address.  Pins nest.  */
  bool pin (u64 host, u64 size, u32 flags);
  bool unpin (u64 host);

  /* Lets GPUS, and no others, use the region that has SIZE bytes at ADDRESS,
     which for pinned memory is the host's.  Returns the device address, or zero
     if there is no such region or one of GPUS may never reach it.  */
  u64 grant (u64 address, u64 size, gpu_set gpus);
  bool revoke (u64 address);

  /* Describes the region around ADDRESS, which may be the host's.  */
  std::optional<region_info> find (u64 address);

  u64 available (unsigned gpu);

  /* BYTES stays valid, even if the region is freed, while HOLD is kept.  */
  struct window
  {
    std::byte *bytes;
    std::shared_ptr<const void> hold;
  };

  /* Where the SIZE bytes at ADDRESS are.  Throws a fault unless GPU has been
     granted all of them.  */
  window reach (unsigned gpu, u64 address, u64 size, access);

  /* With XNACK a GPU's page faults are retried, so it reaches whatever the
     process has mapped.  */
  std::atomic<bool> xnack = false;

  /* Changes whenever a GPU loses access to something.  */
  const std::atomic<u64> &
  epoch () const
  {
    return m_epoch;
  }

private:
  struct region;

  /* The pins that start at one host address.  Unpinning names no size, so they
     all last until the last one is undone.  */
  struct pin_group
  {
    unsigned count = 0;
    std::vector<region *> regions;
  };

  region *place (const region_info &, u64 offset_in_page);
  void remove (region &);
  region *region_at (u64 address);
  region *pin_at (u64 host, u64 size);
  bool is_mapped_by_process (u64 address, u64 size) const;
  std::string explain (unsigned gpu, u64 address);

  const settings &m_settings;
  u64 m_start, m_end;
  std::atomic<u64> m_epoch = 0;

  std::mutex m_lock;
  u64 m_next;
  std::map<u64, std::shared_ptr<region>> m_regions; /* By first page.  */
  std::map<u64, pin_group> m_pins;
  u64 m_used[max_gpus] = {};
};

} // namespace emulator::gcn
