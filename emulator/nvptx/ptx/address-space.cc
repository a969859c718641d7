#include "emulator/nvptx/ptx/address-space.h"

#include "emulator/nvptx/ptx/grid.h"

#include <utility>

namespace emulator::nvptx
{

/* The limit of hardware, for a thread.  */
static constexpr u64 local_memory_limit = 512 << 10;

namespace
{

struct attempt
{
  unsigned lane;
  u64 address, size;
  access kind;

  [[noreturn]] void
  fail (const std::string &reason,
        kernel_fault::cause why = kernel_fault::bad_address) const
  {
    const char *verb = kind == access::read    ? "read"
                       : kind == access::write ? "write"
                                               : "update";
    throw kernel_fault{ why,
                        format ("cannot %s %lu byte%s at %#lx: ", verb, size,
                                size == 1 ? "" : "s", address)
                            + reason,
                        int (lane) };
  }
};

} // namespace

static char *
in_shared_memory (block &b, const attempt &a)
{
  const u64 place = (a.address - shared_window) / shared_stride;
  const u64 offset = a.address % shared_stride;
  if (place >= b.shared_memory.size ())
    b.shared_memory.resize (place + 1);

  std::vector<char> &bytes = b.shared_memory[place];
  if (bytes.empty ())
    bytes.resize (place == dynamic_shared_place
                      ? b.launch.plan.dynamic_shared_bytes
                      : b.launch.kernel.symbol->home->shared_size (place),
                  char (junk));
  if (offset + a.size > bytes.size ())
    a.fail (format ("that is at offset %lu of %zu bytes of shared memory",
                    offset, bytes.size ()));
  return &bytes[offset];
}

static char *
in_local_memory (warp &w, const attempt &a)
{
  const u64 offset = a.address - local_window, end = offset + a.size;
  if (a.kind == access::atomic)
    a.fail ("an atomic operation cannot use local memory",
            kernel_fault::bad_address_space);
  if (end > w.registers.read (stack_top)[a.lane])
    a.fail ("that is beyond the thread's frames in local memory");
  if (end > local_memory_limit)
    a.fail ("the thread uses more than 512 KiB of local memory",
            kernel_fault::stack_overflow);

  std::vector<char> &bytes = w.local_memory[a.lane];
  if (end > bytes.size ())
    bytes.resize (2 * end, char (junk));
  return &bytes[offset];
}

/* Gives an empty region if there is none.  */
const region &
address_space::find_region (u64 address)
{
  auto known = m_known.upper_bound (address);
  if (known != m_known.end () && known->second.start <= address)
    return known->second;
  const region found = m_device.find (address);
  return m_known[found.start + found.size] = found;
}

char *
address_space::search (warp &w, const instruction &i, unsigned lane,
                       u64 address, u64 size, access kind)
{
  const attempt a{ lane, address, size, kind };
  if (address & (size - 1))
    a.fail ("the address is misaligned", kernel_fault::misaligned_address);

  const u64 window = window_holding (address);
  if (i.where != space::generic && window_of (i.where) != window)
    a.fail ("the address is not one of the instruction's state space",
            kernel_fault::bad_address_space);
  if (window == shared_window)
    return in_shared_memory (w.home, a);
  if (window == local_window)
    return in_local_memory (w, a);
  if (window == param_window)
    {
      if (kind != access::read || address - window + size > m_arguments.size ())
        a.fail ("a kernel may only read its own parameters");
      return &m_arguments[address - window];
    }

  const region *r = &find_region (address);
  auto permits = [&] {
    return kind == access::read
           || (r->writable && address + size <= r->start + r->size);
  };
  if (r->size && !permits ())
    {
      /* Another kernel may just have given the address a new use.  */
      m_known.clear ();
      r = &find_region (address);
    }
  if (!r->size)
    a.fail (m_device.whereabouts (address));
  if (!permits ())
    a.fail (r->writable ? format ("that is at offset %lu of an allocation of "
                                  "%lu bytes",
                                  address - r->start, r->size)
                        : "that is constant memory");
  m_recent[i.cache_slot] = *r;
  return r->bytes + (address - r->start);
}

void
address_space::refresh ()
{
  const u64 now = m_device.generation ();
  if (now == std::exchange (m_generation, now))
    return;
  m_known.clear ();
  m_recent.fill ({});
}

} // namespace emulator::nvptx
