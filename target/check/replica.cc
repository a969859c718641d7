#include "target/check/replica.h"

#include "base/host-pages.h"
#include "base/stack.h"

#include <cstring>

namespace gomp::target
{

byte_string
bytes_at (range host)
{
  const auto *start = static_cast<unsigned char *> (as_pointer (host.start));
  return { start, start + host.size () };
}

/* The eight bytes at offset AT of the SIZE at BYTES, or those that are left. */
static uint64_t
word_at (const void *bytes, size_t at, size_t size)
{
  const char *const start = static_cast<const char *> (bytes) + at;
  uint64_t word = 0;
  if (size - at >= sizeof word)
    std::memcpy (&word, start, sizeof word);
  else
    std::memcpy (&word, start, size - at);
  return word;
}

/* A bit for each byte of a word, which is set if that byte has changed.

   The host's reads are judged by their first four bytes, and the low half of a
   round double never changes.  So that half goes with the other.  */
static inline unsigned
changed_bytes (uint64_t before, uint64_t after, size_t alignment)
{
  constexpr uint64_t low_bits = 0x7f7f7f7f7f7f7f7f, gather = 0x0002040810204081;
  const uint64_t changes = before ^ after,
                 tops
                 = (((changes & low_bits) + low_bits) | changes) & ~low_bits;
  const unsigned exponent = after >> 52 & 0x7ff;
  const bool is_round = alignment >= 8 && uint32_t (after) == 0
                        && exponent > 0x3c0 && exponent < 0x440;
  return tops * gather >> 56 | (is_round && changes >> 32 ? 0x0f : 0);
}

byte_string
changes_since (const byte_string &before, range after, size_t alignment)
{
  const size_t size = before.size ();
  const void *const now = as_pointer (after.start);
  if (size == 0 || std::memcmp (before.data (), now, size) == 0)
    return {};
  byte_string changed ((size + 7) / 8);
  for (size_t at = 0; at < size; at += 8)
    changed[at / 8] = changed_bytes (word_at (before.data (), at, size),
                                     word_at (now, at, size), alignment);
  return changed;
}

replica::replica (const device_access &access, const map_event &made,
                  const origin &source, bool checked)
    : host (made.host), source (source), alignment (made.alignment),
      m_access (access), m_device (made.device), m_margin (made.margin),
      m_is_checked (checked),
      m_block (check_library->block_at (host.start).serial),
      m_host_seen (is_orphan () ? byte_string (host.size ()) : bytes_at (host)),
      m_device_seen (m_host_seen)
{
}

bool
replica::is_orphan () const
{
  return is_popped || check_library->block_at (host.start).serial != m_block
         || !(callers_frames ().contains (host)
              || (is_readable (host.start) && is_readable (host.end - 1)));
}

bool
replica::is_reused () const
{
  const uint64_t block = check_library->block_at (host.start).serial;
  return m_block && block && block != m_block;
}

check::table_entry
replica::entry () const
{
  const range data = on_device ();
  return { data.start - m_margin, data.end + m_margin, data.start, data.end,
           shadow ? as_address (shadow) - (m_device & -pointer_size) : 0 };
}

byte_string
replica::fetch (range device) const
{
  byte_string bytes (device.size ());
  m_access.read (bytes.data (), device);
  return bytes;
}

/* The first call makes the shadow, whose bytes the caller must then set.  Empty
   if there can be none.  */
range
replica::shadow_bytes ()
{
  if (!shadow && m_is_checked)
    shadow = m_access.allocate (host.size () + pointer_size);
  return range::of (as_address (shadow) + m_device % pointer_size,
                    shadow ? host.size () : 0);
}

void
replica::fill ()
{
  std::ranges::fill (m_device_seen, check::filler);
  m_access.fill (on_device (), check::filler);
  m_access.fill (shadow_bytes (), check::unwritten);
}

bool
replica::is_blank ()
{
  m_may_be_blank
      = m_may_be_blank
        && fetch (on_device ()) == byte_string (host.size (), check::filler)
        && fetch (shadow_bytes ())
               == byte_string (host.size (), check::unwritten);
  return m_may_be_blank;
}

/* Each side has initialized its own, so their pointers differ from the start.
   Any other difference is a change of the host's.  */
void
replica::adopt ()
{
  m_device_seen = fetch (on_device ());
  if (is_read_only (host))
    return;
  for (size_t at = 0; at < host.size (); at += pointer_size)
    {
      const size_t length = std::min (pointer_size, host.size () - at);
      uintptr_t word = 0;
      std::memcpy (&word, &m_host_seen[at], length);
      if (word < smallest_page || word >> 47 || !is_readable (word))
        std::copy_n (&m_device_seen[at], length, &m_host_seen[at]);
    }
}

void
replica::note_copy (const copy_event &copy)
{
  const range part
      = range::of (copy.device, copy.host.size ()).clipped_to (on_device ());
  const size_t offset = part.start - m_device;
  std::memcpy (&m_device_seen[offset],
               as_pointer (copy.host.start + (part.start - copy.device)),
               part.size ());
  if (!is_orphan ())
    std::memcpy (&m_host_seen[offset], as_pointer (host.start + offset),
                 part.size ());
  if (part == on_device ())
    last_launch = nullptr;
  if (shadow)
    m_access.fill (range::of (shadow_bytes ().start + offset, part.size ()), 0);
}

void
replica::start_afresh ()
{
  m_device_seen = fetch (on_device ());
  if (!is_orphan ())
    m_host_seen = bytes_at (host);
  if (shadow)
    m_access.fill (shadow_bytes (), 0);
}

void
replica::write_marks (const byte_string &marks, byte_string device)
{
  m_access.write (shadow_bytes (), marks.data ());
  const bool any_stale = std::ranges::any_of (
      marks, [] (unsigned char mark) { return mark & check::stale; });
  m_marked_device = any_stale && shadow ? std::move (device) : byte_string ();
}

/* A library, or a copy by address, writes without clearing the shadow.  */
void
replica::unmark_overwritten ()
{
  if (m_marked_device.empty ())
    return;
  byte_string device = fetch (on_device ());
  if (device == m_marked_device)
    return;
  byte_string marks = fetch (shadow_bytes ());
  for (size_t at = 0; at < host.size (); at++)
    if (const size_t word = at & -pointer_size;
        word_at (device.data (), word, host.size ())
        != word_at (m_marked_device.data (), word, host.size ()))
      marks[at] &= ~check::stale;
  write_marks (marks, std::move (device));
}

void
replica::find_host_changes ()
{
  unmark_overwritten ();
  if (is_orphan ()
      || std::memcmp (m_host_seen.data (), as_pointer (host.start),
                      host.size ())
             == 0)
    return;
  const byte_string now = bytes_at (host), device = fetch (on_device ());
  byte_string marks
      = shadow ? fetch (shadow_bytes ()) : byte_string (host.size ());
  for (size_t at = 0; at < host.size (); at += pointer_size)
    if (const size_t length = std::min (pointer_size, host.size () - at);
        std::memcmp (&now[at], &m_host_seen[at], length) != 0)
      {
        const bool device_kept
            = std::memcmp (&device[at], &m_device_seen[at], length) == 0;
        for (size_t i = at; i < at + length; i++)
          if (now[i] == device[i])
            marks[i] &= ~check::stale;
          else if (device_kept && now[i] != m_host_seen[i])
            marks[i] |= check::stale;
        std::copy_n (&device[at], length, &m_device_seen[at]);
      }
  m_host_seen = now;
  write_marks (marks, device);
}

/* The bytes that only the device has changed, and that differ from the
   host's, in the form of changes_since.  Fresh memory costs more than the
   comparison, so the data comes through the window, a part at a time.

   A watch on the heap lasts, so the results there are found only once.  */
byte_string
replica::find_results ()
{
  byte_string results;
  for (size_t start = 0; start < host.size (); start += check::window_size)
    {
      const size_t size = std::min (check::window_size, host.size () - start);
      unsigned char *const device_seen = &m_device_seen[start];
      const unsigned char *const host_seen = &m_host_seen[start];
      const unsigned char *const device
          = m_access.view (range::of (m_device + start, size));
      const void *const now = as_pointer (host.start + start);
      if (std::memcmp (device, device_seen, size) == 0)
        continue;
      results.resize ((host.size () + 7) / 8);
      unsigned char *const bits = &results[start / 8];
      for (size_t at = 0, element = alignment; at < size; at += 8)
        {
          const uint64_t there = word_at (device, at, size),
                         here = word_at (now, at, size);
          if (here == word_at (host_seen, at, size))
            bits[at / 8] = changed_bytes (word_at (device_seen, at, size),
                                          there, element)
                           & changed_bytes (here, there, element);
        }
      if (m_block)
        std::memcpy (device_seen, device, size);
    }
  return results;
}

/* Programs learn whether memory is shared by having one region map a flag and
   flip it, and then looking at the host's copy.  */
bool
replica::is_probe () const
{
  uint32_t here = 0, there = 0;
  if (last_launch != source.caller || host.size () > sizeof here)
    return false;
  std::memcpy (&here, as_pointer (host.start), host.size ());
  m_access.read (&there, on_device ());
  return (here | there) == 1;
}

/* A declared variable is often meant to have a value for each side.  */
void
replica::watch_results (mistake_kind kind)
{
  const mistake feared = { kind, &source, last_launch };
  if (!last_launch || !source.caller || is_orphan () || feared.is_reported ()
      || is_probe ())
    return;
  const byte_string results = find_results ();
  if (results.empty ())
    return;
  check::watch wanted = feared.watch (host.start, host.end);
  wanted.unreadable = results.data ();
  wanted.alignment = alignment;
  check_library->add_watch (wanted);
}

} // namespace gomp::target
