/* What the checker knows of one mapping.

   It keeps the bytes that it last saw on each side.  Comparing with those tells
   which side has changed, whoever did the writing.  One thread at a time may
   use it, while the guards are down.  */

#ifndef GOMP_TARGET_CHECK_REPLICA_H
#define GOMP_TARGET_CHECK_REPLICA_H

#include "target/check/device-access.h"
#include "target/check/reports.h"
#include "target/observers/observer.h"

#include <vector>

namespace gomp::target
{

using byte_string = std::vector<unsigned char>;

byte_string bytes_at (range host);

class replica
{
public:
  /* Only kernels that are CHECKED have a use for a shadow.  */
  replica (const device_access &, const map_event &, const origin &,
           bool checked);

  /* Whether the host's memory is gone, and whether something else has it.  */
  bool is_orphan () const;
  bool is_reused () const;

  range
  on_device () const
  {
    return range::of (m_device, host.size ());
  }
  check::table_entry entry () const;

  /* These two give the mapping its first contents.  */
  void fill ();
  void adopt ();

  /* Whether nothing has written any of it on the device.  */
  bool is_blank ();

  void note_copy (const copy_event &);

  /* Takes both sides as they are, after events have been missed.  */
  void start_afresh ();

  /* Marks in the shadow what only the host has changed.  */
  void find_host_changes ();

  /* Watches the host's copy of what only the device has changed.  */
  void watch_results (mistake_kind);

  const range host;
  const origin &source;
  const size_t alignment;

  /* The frame that held the host's memory has returned.  */
  bool is_popped = false;
  /* The last launch since the host had all of the device's data, or null.  */
  const void *last_launch = nullptr;
  /* Device memory, which the owner frees.  */
  void *shadow = nullptr;

private:
  byte_string fetch (range device) const;
  void write_marks (const byte_string &marks, byte_string device);
  void unmark_overwritten ();
  bool is_probe () const;
  byte_string find_results ();
  range shadow_bytes ();

  const device_access &m_access;
  const uintptr_t m_device;
  const size_t m_margin;
  const bool m_is_checked;
  const uint64_t m_block;
  bool m_may_be_blank = true;
  byte_string m_host_seen, m_device_seen;
  /* The device's bytes when some were last marked stale, or else empty.  */
  byte_string m_marked_device;
};

/* The bytes that differ between BEFORE and AFTER, as in
   check::watch::unreadable.  Empty if there are none.  */
byte_string changes_since (const byte_string &before, range after,
                           size_t alignment);

} // namespace gomp::target

#endif
