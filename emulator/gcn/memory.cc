#include "emulator/gcn/memory.h"

#include <algorithm>
#include <cstring>
#include <sys/mman.h>
#include <utility>

namespace emulator::gcn
{
namespace
{

/* How much stays reserved: of all that has been freed, and of one region.  */
constexpr size_t quarantine_regions = 1024;
constexpr u64 quarantine_bytes = 128 << 20, quarantined_part = 4 << 20;

/* An access this near the end of a region is reported as an overrun.  */
constexpr u64 overrun_distance = 16 * page_size;

/* Maps SIZE fresh bytes at ADDRESS, or anywhere if that is zero.  */
std::byte *
map_pages (u64 address, u64 size, int protection)
{
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void *pages = mmap ((void *)address, size, protection,
                      address ? flags | MAP_FIXED : flags, -1, 0);
  return pages == MAP_FAILED ? nullptr : static_cast<std::byte *> (pages);
}

} // namespace

/* Addresses that the runtime has given up, and the process has not.  */
struct memory::reservation
{
  const u64 address, size;

  ~reservation () { munmap ((void *)address, size); }
};

struct memory::region : region_info
{
  std::byte *bytes = nullptr;
  gpu_set grants = 0;
  std::shared_ptr<reservation> head, tail;

  /* Whether it has yet to get its junk.  Host memory gets that with the first
     grant.  Device memory gets it a page at a time, when the page is first
     used, since most of a heap never is.  */
  bool fresh = false;
  std::vector<bool> fresh_pages;

  explicit region (const region_info &info) : region_info (info) {}

  ~region ()
  {
    if (bytes && !host_address)
      munmap (bytes, size);
    else if (head && host_address == address)
      map_pages (address, size, PROT_NONE);
  }

  u64
  end () const
  {
    return address + size;
  }
};

thread_local std::shared_ptr<memory::region> memory::last_released;

/* Any thread may call munmap.  But its first use of LAST_RELEASED takes the
   lock that dlopen holds while a constructor waits for that thread.  */
static constinit thread_local bool has_released;

/* The call does nothing, but fails unless all the pages exist.  */
bool
is_mapped_by_process (u64 address, u64 size)
{
  const u64 start = address & -page_size;
  return address + size > address
         && msync ((void *)start, address + size - start, MS_ASYNC) == 0;
}

memory::region *
memory::region_at (u64 address)
{
  auto after = m_regions.upper_bound (address);
  if (after == m_regions.begin ())
    return nullptr;
  region *r = std::prev (after)->second.get ();
  return address < r->end () ? r : nullptr;
}

int
memory::adopt (const region_info &request)
{
  if (!request.address || !request.size || request.address % page_size)
    return EINVAL;
  if (request.kind == region::pinned
      && !is_mapped_by_process (request.host_address, request.size))
    return EFAULT;

  auto r = std::make_shared<region> (request);
  r->size = (r->size + page_size - 1) & -page_size;
  r->bytes = (std::byte *)r->host_address;
  r->fresh = r->kind != region::device && r->host_address == r->address;

  std::scoped_lock hold (m_lock);
  if (region_at (r->address))
    return EINVAL;
  if (r->kind == region::device)
    {
      if (r->size > (u64 (m_settings.memory_mib) << 20) - m_used[r->owner])
        return ENOMEM;
      if (!r->bytes)
        {
          r->bytes = map_pages (0, r->size, PROT_READ | PROT_WRITE);
          if (!r->bytes)
            return ENOMEM;
          r->fresh_pages.assign (r->size / page_size, true);
        }
      m_used[r->owner] += r->size;
    }
  m_regions.emplace (request.address, std::move (r));
  return 0;
}

bool
memory::release (u64 address)
{
  std::scoped_lock hold (m_lock);
  auto entry = m_regions.extract (address);
  if (!entry)
    return false;
  has_released = true;
  last_released = std::move (entry.mapped ());
  if (last_released->kind == region::device)
    m_used[last_released->owner] -= last_released->size;
  m_epoch++;
  return true;
}

/* Whatever this unmaps comes back here, and must find nothing to do.  */
bool
memory::quarantine (u64 address, u64 size)
{
  if (!has_released || !last_released || last_released->address != address
      || last_released->size != size)
    return false;
  std::shared_ptr<region> r = std::exchange (last_released, nullptr);
  const u64 kept = std::min (size, quarantined_part);
  r->head.reset (new reservation{ address, kept });
  if (kept < size)
    r->tail.reset (new reservation{ address + kept, size - kept });

  std::scoped_lock hold (m_lock);
  m_quarantine.push_back (r->head);
  m_quarantined_bytes += kept;
  while (m_quarantine.size () > quarantine_regions
         || m_quarantined_bytes > quarantine_bytes)
    {
      m_quarantined_bytes -= m_quarantine.front ()->size;
      m_quarantine.pop_front ();
    }
  return true;
}

bool
memory::is_quarantined (u64 address) const
{
  return std::ranges::any_of (m_quarantine, [address] (const auto &r) {
    return address - r->address < r->size;
  });
}

bool
memory::grant (u64 address, gpu_set gpus)
{
  std::scoped_lock hold (m_lock);
  region *r = region_at (address);
  if (!r || r->address != address)
    return false;
  if (r->kind == region::device)
    for (unsigned gpu = 0; gpu < max_gpus; gpu++)
      if ((gpus >> gpu & 1) && !m_settings.may_reach (gpu, r->owner))
        return false;
  if (std::exchange (r->fresh, false))
    std::memset (r->bytes, junk, r->size);
  r->grants |= gpus;
  return true;
}

bool
memory::revoke (u64 address, gpu_set gpus)
{
  std::scoped_lock hold (m_lock);
  region *r = region_at (address);
  if (!r || r->address != address)
    return false;
  r->grants &= ~gpus;
  m_epoch++;
  return true;
}

void
memory::share (u64 address, u64 size, unsigned gpu, bool allowed)
{
  std::scoped_lock hold (m_lock);
  range_set &ranges = m_shared[gpu];

  /* Takes out the ranges that touch the new one, and notes their extent.  */
  const u64 end = address + size;
  u64 low = address, high = end;
  for (auto next = ranges.upper_bound (end);
       next != ranges.begin () && std::prev (next)->second >= address;)
    {
      low = std::min (low, std::prev (next)->first);
      high = std::max (high, std::prev (next)->second);
      ranges.erase (std::prev (next));
    }

  if (allowed)
    {
      ranges[low] = high;
      return;
    }
  if (low < address)
    ranges[low] = address;
  if (end < high)
    ranges[end] = high;
  m_epoch++;
}

bool
memory::is_shared (unsigned gpu, u64 address, u64 size) const
{
  auto after = m_shared[gpu].upper_bound (address);
  bool allowed = xnack
                 || (after != m_shared[gpu].begin ()
                     && address + size <= std::prev (after)->second);
  return allowed && !is_quarantined (address)
         && is_mapped_by_process (address, size);
}

u64
memory::available (unsigned gpu)
{
  std::scoped_lock hold (m_lock);
  return (u64 (m_settings.memory_mib) << 20) - m_used[gpu];
}

/* Says why GPU cannot make an access that starts at ADDRESS.  */
std::string
memory::explain (unsigned gpu, u64 address)
{
  if (address < page_size)
    return "a null pointer";
  if (address >> 32 == junk * 0x01010101U)
    return "an uninitialised pointer";
  if (is_quarantined (address))
    return "memory that has been freed";

  region *r = region_at (address);
  if (r && !(r->grants >> gpu & 1))
    return r->kind == region::device
               ? format ("memory of GPU %u, not granted to this GPU", r->owner)
               : "host memory that is not granted to this GPU";
  if (!r && is_mapped_by_process (address, 1))
    return "not a device address; host memory must be mapped or pinned";
  if (auto after = m_regions.upper_bound (address); after != m_regions.begin ())
    if (r = std::prev (after)->second.get ();
        address < r->end () + overrun_distance)
      return format ("beyond the %lu bytes at %#lx", r->size, r->address);
  return "freed, or never allocated";
}

memory::window
memory::reach (unsigned gpu, u64 address, u64 size, access how)
{
  std::scoped_lock hold (m_lock);
  region *r = region_at (address);
  if (!r && is_shared (gpu, address, size))
    return { (std::byte *)address };
  if (!r || !(r->grants >> gpu & 1) || size > r->end () - address)
    {
      static constexpr const char *verbs[] = { "read", "write", "execute" };
      throw fault{ fault::bad_address,
                   format ("cannot %s %lu bytes at %#lx: %s", verbs[int (how)],
                           size, address, explain (gpu, address).c_str ()),
                   address };
    }

  u64 offset = address - r->address;
  if (!r->host_address)
    for (u64 page = offset / page_size; page * page_size < offset + size;
         page++)
      if (r->fresh_pages[page])
        {
          std::memset (r->bytes + page * page_size, junk, page_size);
          r->fresh_pages[page] = false;
        }
  return { r->bytes + offset, m_regions[r->address],
           r->kind == region::device && !r->coherent };
}

} // namespace emulator::gcn
