#include "emulator/gcn/memory.h"

#include <cstring>
#include <sys/mman.h>

namespace emulator::gcn
{
namespace
{

constexpr u64 gib = u64 (1) << 30;
constexpr u64 gap = 16 * page_size;
constexpr u64 host_allowance = 64 * gib;
constexpr u64 scratch_allowance = 4 * gib;

u64
page_down (u64 address)
{
  return address & -page_size;
}

u64
page_up (u64 address)
{
  return page_down (address + page_size - 1);
}

/* Maps SIZE fresh bytes at ADDRESS, or anywhere if that is zero.  */
std::byte *
map_pages (u64 address, u64 size, int protection, int flags = MAP_NORESERVE)
{
  flags |= MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0);
  void *pages = mmap ((void *)address, size, protection, flags, -1, 0);
  return pages == MAP_FAILED ? nullptr : static_cast<std::byte *> (pages);
}

} // namespace

struct memory::region : region_info
{
  /* Whole pages, as on hardware.  */
  u64 start = 0, end = 0;
  std::byte *bytes = nullptr;

  /* Which pages of device memory have yet to get their junk.  They get it when
     first used, since most of a heap never is.  */
  std::vector<bool> fresh;

  explicit region (const region_info &info) : region_info (info) {}

  ~region ()
  {
    if (bytes && kind == device)
      munmap (bytes, end - start);
    else if (bytes && kind == system)
      map_pages (start, end - start, PROT_NONE);
  }
};

memory::memory (const settings &s) : m_settings (s)
{
  u64 per_gpu = 2 * (u64 (s.memory_mib) << 20) + scratch_allowance;
  u64 size = host_allowance + s.gpus * per_gpu;
  m_next = m_start = u64 (map_pages (0, size, PROT_NONE));
  m_end = m_start + size;
  if (!m_start)
    die (format ("cannot reserve %lu GiB of addresses; raise 'ulimit -v'",
                 size / gib));
}

memory::~memory ()
{
  m_regions.clear ();
  munmap ((void *)m_start, m_end - m_start);
}

/* Finds addresses for a region like INFO, and enters it.  */
memory::region *
memory::place (const region_info &info, u64 offset_in_page)
{
  if (info.size == 0 || info.size > m_end - m_start)
    return nullptr;
  u64 length = page_up (offset_in_page + info.size);
  for (u64 start : { m_next, m_start })
    {
      auto next = m_regions.lower_bound (start);
      for (; next != m_regions.end () && next->first < start + length + gap;
           ++next)
        start = next->second->end + gap;
      if (start + length > m_end)
        continue;

      auto r = std::make_shared<region> (info);
      r->start = start;
      r->end = start + length;
      r->address = start + offset_in_page;
      m_next = r->end + gap;
      return m_regions.emplace (start, std::move (r)).first->second.get ();
    }
  return nullptr;
}

void
memory::remove (region &r)
{
  m_epoch++;
  m_regions.erase (u64 (r.start));
}

memory::region *
memory::region_at (u64 address)
{
  auto after = m_regions.upper_bound (address);
  if (after == m_regions.begin ())
    return nullptr;
  region *r = std::prev (after)->second.get ();
  return address < r->end ? r : nullptr;
}

/* The pin that starts at HOST and has at least SIZE bytes.  */
memory::region *
memory::pin_at (u64 host, u64 size)
{
  if (auto group = m_pins.find (host); group != m_pins.end ())
    for (region *r : group->second.regions)
      if (r->size >= size)
        return r;
  return nullptr;
}

u64
memory::allocate (const region_info &request)
{
  std::scoped_lock hold (m_lock);
  if (request.kind == region::device
      && request.size
             > (u64 (m_settings.memory_mib) << 20) - m_used[request.owner])
    return 0;
  region *r = place (request, 0);
  if (!r)
    return 0;
  if (r->kind == region::reserved)
    return r->address;

  u64 length = r->end - r->start;
  constexpr int usable = PROT_READ | PROT_WRITE;
  r->bytes = r->kind == region::device
                 ? map_pages (0, length, usable)
                 : map_pages (r->start, length, usable, MAP_POPULATE);
  if (!r->bytes)
    {
      remove (*r);
      return 0;
    }

  if (r->kind == region::device)
    {
      r->fresh.assign (length / page_size, true);
      m_used[r->owner] += length;
    }
  else
    {
      std::memset (r->bytes, junk, length);
      r->host_address = r->address;
    }
  return r->address;
}

bool
memory::release (u64 address)
{
  std::scoped_lock hold (m_lock);
  region *r = region_at (address);
  if (!r || r->address != address || r->kind == region::pinned)
    return false;
  if (r->kind == region::device)
    m_used[r->owner] -= r->end - r->start;
  remove (*r);
  return true;
}

bool
memory::pin (u64 host, u64 size, u32 flags)
{
  /* This call does nothing, but fails unless all the pages exist.  */
  u64 first_page = page_down (host);
  if (host + size <= host
      || msync ((void *)first_page, host + size - first_page, MS_ASYNC) != 0)
    return false;

  std::scoped_lock hold (m_lock);
  if (host < m_end && host + size > m_start)
    if (region *r = region_at (host);
        !r || r->kind != region::system || host + size > r->end)
      return false;

  if (!pin_at (host, size))
    {
      region *r = place ({ region::pinned, 0, size, flags }, host - first_page);
      if (!r)
        return false;
      r->host_address = host;
      r->bytes = (std::byte *)first_page;
      m_pins[host].regions.push_back (r);
    }
  m_pins[host].count++;
  return true;
}

bool
memory::unpin (u64 host)
{
  std::scoped_lock hold (m_lock);
  auto group = m_pins.find (host);
  if (group == m_pins.end ())
    return false;
  if (--group->second.count == 0)
    {
      for (region *r : group->second.regions)
        remove (*r);
      m_pins.erase (group);
    }
  return true;
}

u64
memory::grant (u64 address, u64 size, gpu_set gpus)
{
  std::scoped_lock hold (m_lock);
  if (region *r = pin_at (address, size))
    {
      /* Whoever else has pinned the range keeps their grants.  */
      r->grants |= gpus;
      return r->address;
    }

  region *r = region_at (address);
  if (!r || size > r->end - address)
    return 0;
  if (r->kind == region::reserved)
    return address;
  if (r->kind == region::device)
    for (unsigned gpu = 0; gpu < max_gpus; gpu++)
      if ((gpus >> gpu & 1) && !m_settings.may_reach (gpu, r->owner))
        return 0;
  if (r->grants & ~gpus)
    m_epoch++;
  r->grants = gpus;
  return address;
}

bool
memory::revoke (u64 address)
{
  std::scoped_lock hold (m_lock);
  region *r = pin_at (address, 0);
  if (r && m_pins[address].count > 1)
    return true;
  if (!r)
    r = region_at (address);
  if (!r)
    return false;
  r->grants = 0;
  m_epoch++;
  return true;
}

std::optional<region_info>
memory::find (u64 address)
{
  std::scoped_lock hold (m_lock);
  if (region *r = region_at (address))
    return *r;
  for (auto group = m_pins.upper_bound (address); group != m_pins.begin ();)
    {
      u64 host = (--group)->first;
      if (region *r = pin_at (host, address - host + 1))
        return *r;
    }
  return {};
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
  if (address < m_start || address >= m_end)
    return "not a device address; host memory must be mapped or pinned";

  region *r = region_at (address);
  if (r && !(r->grants >> gpu & 1))
    return r->kind == region::device
               ? format ("memory of GPU %u, not granted to this GPU", r->owner)
               : "host memory that is not granted to this GPU";
  if (auto after = m_regions.upper_bound (address); after != m_regions.begin ())
    if (r = std::prev (after)->second.get (); address < r->end + gap)
      return format ("beyond the %lu bytes at %#lx", r->size, r->address);
  return "freed, or never allocated";
}

bool
memory::is_mapped_by_process (u64 address, u64 size) const
{
  const u64 start = page_down (address);
  return (address >= m_end || address + size <= m_start)
         && msync ((void *)start, address + size - start, MS_ASYNC) == 0;
}

memory::window
memory::reach (unsigned gpu, u64 address, u64 size, access how)
{
  if (xnack && is_mapped_by_process (address, size))
    return { (std::byte *)address, nullptr };

  std::scoped_lock hold (m_lock);
  region *r = region_at (address);
  if (!r || !(r->grants >> gpu & 1) || size > r->end - address)
    {
      static constexpr const char *verbs[] = { "read", "write", "execute" };
      throw fault{ fault::bad_address,
                   format ("cannot %s %lu bytes at %#lx: %s", verbs[int (how)],
                           size, address, explain (gpu, address).c_str ()),
                   address };
    }

  u64 offset = address - r->start;
  if (r->kind == region::device)
    for (u64 page = offset / page_size; page * page_size < offset + size;
         page++)
      if (r->fresh[page])
        {
          std::memset (r->bytes + page * page_size, junk, page_size);
          r->fresh[page] = false;
        }
  return { r->bytes + offset, m_regions[r->start] };
}

} // namespace emulator::gcn
