#include "target/openmp/reverse-copies.h"
#include "target/transfer/copy-list.h"

#include <cstring>

namespace gomp::target
{

bool
reverse_copies::start_read (range device, void *host)
{
  return m_env.calls.openacc_async_dev2host (
      m_env.ord, host, as_pointer (device.start), device.size (), m_queue);
}

status
reverse_copies::await (bool started, range device, const char *way)
{
  if (started && m_env.calls.openacc_async_synchronize (m_queue))
    return {};
  return failure ("Copying of dev object [%p..%p) %s the host for a reverse "
                  "offload failed",
                  as_pointer (device.start), as_pointer (device.end), way);
}

bool
reverse_copies::is_constant (uintptr_t array) const
{
  return !m_stacks.empty () && !m_stacks.contains (range::of (array, 1));
}

/* Names the construct by its static arrays.  A linker may share either.  */
std::tuple<size_t, uintptr_t, uintptr_t>
reverse_copies::construct () const
{
  return { m_maps.count, is_constant (m_sizes) ? m_sizes : 0, m_kinds };
}

/* Tells whether the span has DEVICE.  If it can, the next call's will.  */
bool
reverse_copies::read_from_span (range device, void *host)
{
  if (const range all = m_needed.spanning (device);
      m_stacks.contains (device) && all.size () <= small_copy)
    m_needed = all;
  if (m_span.contains (device))
    std::memcpy (host, m_bytes + (device.start - m_span.start), device.size ());
  return m_span.contains (device);
}

result<map_list>
reverse_copies::fetch_maps (size_t count, uintptr_t addresses, uintptr_t sizes,
                            uintptr_t kinds)
{
  std::pmr::polymorphic_allocator<> memory (m_arena);
  auto *const host_addresses = memory.allocate_object<void *> (count);
  auto *const host_sizes = memory.allocate_object<size_t> (count);
  auto *const host_kinds = memory.allocate_object<unsigned short> (count);
  m_maps = { count, host_addresses, host_sizes, host_kinds };
  m_addresses = addresses;
  m_sizes = sizes;
  m_kinds = kinds;

  const range address_array = range::of (addresses, count * pointer_size),
              size_array = range::of (sizes, count * sizeof *host_sizes);
  m_span = m_needed = address_array;
  if (m_env.settings.target_prefetch)
    m_stacks = m_env.block_holding (addresses);

  bool has_kinds = false, has_sizes = false;
  if (is_constant (kinds))
    {
      std::lock_guard guard (m_env.lock);
      if (auto last = m_env.reverse_calls.find (construct ());
          last != m_env.reverse_calls.end ())
        {
          const data_environment::reverse_call &known = last->second;
          m_span = range{ addresses - known.below, addresses + known.above }
                       .clipped_to (m_stacks);
          std::ranges::copy (known.kinds, host_kinds);
          std::ranges::copy (known.sizes, host_sizes);
          has_kinds = true;
          has_sizes = is_constant (sizes) || m_span.contains (size_array);
        }
    }

  m_bytes = memory.allocate_object<char> (m_span.size ());
  GOMP_CHECK (await (
      start_read (m_span, m_bytes)
          && (has_sizes || start_read (size_array, host_sizes))
          && (has_kinds
              || start_read (range::of (kinds, count * sizeof *host_kinds),
                             host_kinds)),
      address_array, "to"));
  read_from_span (address_array, static_cast<void *> (host_addresses));
  read_from_span (size_array, host_sizes);
  return m_maps;
}

status
reverse_copies::read (range device, void *host)
{
  if (device.empty () || read_from_span (device, host))
    return {};
  if (!m_env.is_host_memory (device.start))
    return await (start_read (device, host), device, "to");
  std::memmove (host, as_pointer (device.start), device.size ());
  return {};
}

status
reverse_copies::send (range device, const void *host)
{
  return await (
      m_env.calls.openacc_async_host2dev (m_env.ord, as_pointer (device.start),
                                          host, device.size (), m_queue),
      device, "from");
}

void
reverse_copies::note_replies (range device, const char *before,
                              const char *after)
{
  constexpr size_t word_size = sizeof gomp_offload_reply::word, many = 16;
  m_may_reply &= (device.start | device.end) % word_size == 0
                 && !device.contains (range::of (m_addresses, 1));
  for (size_t at = 0; m_may_reply && at < device.size (); at += word_size)
    if (std::memcmp (before + at, after + at, word_size) != 0)
      {
        m_replies.push_back ({ int32_t (device.start + at - m_addresses), 0 });
        std::memcpy (&m_replies.back ().word, after + at, word_size);
        m_may_reply = m_replies.size () < many;
      }
}

status
reverse_copies::write (range device, const void *host)
{
  if (device.empty ())
    return {};
  if (m_env.is_host_memory (device.start))
    std::memmove (as_pointer (device.start), host, device.size ());
  else if (!m_span.contains (device))
    return send (device, host);
  else if (char *fetched = m_bytes + (device.start - m_span.start);
           std::memcmp (fetched, host, device.size ()) != 0)
    {
      note_replies (device, fetched, static_cast<const char *> (host));
      std::memcpy (fetched, host, device.size ());
      m_changed.push_back (device);
    }
  return {};
}

status
reverse_copies::send_changes ()
{
  if (m_may_reply && m_env.calls.reply (m_replies.data (), m_replies.size ()))
    return {};
  std::ranges::sort (m_changed, {}, &range::start);
  for (auto next = m_changed.begin (); next != m_changed.end ();)
    {
      range run = *next;
      for (; next != m_changed.end () && next->start <= run.end; ++next)
        run = run.spanning (*next);
      GOMP_CHECK (send (run, m_bytes + (run.start - m_span.start)));
    }
  return {};
}

status
reverse_copies::finish ()
{
  GOMP_CHECK (send_changes ());
  if (!is_constant (m_kinds))
    return {};
  std::lock_guard guard (m_env.lock);
  data_environment::reverse_call &known = m_env.reverse_calls[construct ()];
  known.sizes.assign (m_maps.sizes, m_maps.sizes + m_maps.count);
  known.kinds.assign (m_maps.kinds, m_maps.kinds + m_maps.count);
  known.below = m_addresses - m_needed.start;
  known.above = m_needed.end - m_addresses;
  return {};
}

} // namespace gomp::target
