/* What a kernel's addresses lead to.  Every access is checked.  */

#pragma once

#include "emulator/nvptx/ptx/warp.h"

#include <map>
#include <span>

namespace emulator::nvptx
{

/* An allocation or a variable in global memory.  */
struct region
{
  u64 start = 0, size = 0;
  /* There is room to read on to the next multiple of 16.  */
  char *bytes = nullptr;
  bool writable = false;
};

/* What a running kernel asks of the driver.  */
class device_services
{
public:
  /* The region that holds ADDRESS, or else an empty one.  */
  virtual region find (u64 address) = 0;

  /* Tells, for a message, where an ADDRESS that no region holds is.  */
  virtual std::string whereabouts (u64 address) = 0;

  /* A number that changes whenever a region goes.  Throws kernel_fault if the
     context has been lost.  */
  virtual u64 generation () = 0;

  /* The heap of the device's malloc.  These give zero or false for failure.  */
  virtual u64 heap_allocate (u64 size) = 0;
  virtual bool heap_free (u64 address) = 0;

protected:
  ~device_services () = default;
};

enum class access
{
  read,
  write,
  atomic
};

class address_space
{
public:
  address_space (device_services &device, std::span<const char> arguments)
      : m_device (device), m_arguments (arguments.begin (), arguments.end ())
  {
  }

  /* The host's address of the SIZE bytes that I accesses for a LANE of W, at a
     generic ADDRESS.  SIZE is a power of two.

     An aligned read may end beyond its region, as those of newlib's string
     functions do.  */
  char *
  locate (warp &w, const instruction &i, unsigned lane, u64 address, u64 size,
          access kind)
  {
    const region &r = m_recent[i.cache_slot];
    const u64 offset = address - r.start;
    if (offset < r.size && !(address & (size - 1))
        && (kind == access::read || (r.writable && offset + size <= r.size)))
      return r.bytes + offset;
    return search (w, i, lane, address, size, kind);
  }

  /* Forgets the regions that it knows, if one may have gone.  */
  void refresh ();

private:
  char *search (warp &, const instruction &, unsigned lane, u64 address,
                u64 size, access);
  const region &find_region (u64 address);

  device_services &m_device;
  std::vector<char> m_arguments;
  u64 m_generation = 0;
  /* By their ends.  */
  std::map<u64, region> m_known;
  std::array<region, 256> m_recent;
};

/* Whether ADDRESS may mean different bytes to different lanes.  */
inline bool
is_local (u64 address)
{
  return address - local_window < window_size;
}

} // namespace emulator::nvptx
