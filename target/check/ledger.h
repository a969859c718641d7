/* The checker's replicas of one device's mappings, and the table of them that
   kernels read.  One thread at a time may use it.  */

#ifndef GOMP_TARGET_CHECK_LEDGER_H
#define GOMP_TARGET_CHECK_LEDGER_H

#include "target/check/replica.h"

#include <map>

namespace gomp::target
{

class ledger
{
public:
  explicit ledger (data_environment &);

  /* The replica of a mapping that has just been made.  */
  replica &add (const map_event &, const origin &);
  void erase (range host);

  replica *find (range host);

  /* Calls VISIT on each replica that has a part of DEVICE.  */
  void
  for_each_on (range device, const auto &visit)
  {
    for (auto next = m_by_device.lower_bound (device);
         next != m_by_device.end () && next->first.overlaps (device); ++next)
      visit (*next->second);
  }

  /* Catches up with the mappings that come and go without an event.  */
  void follow_table (bool for_openacc);

  /* These stand around a kernel.  */
  void begin_launch (bool is_checked);
  void end_launch ();

  /* Between these, kernels check nothing, and the replicas may miss events.  */
  void fall_behind ();
  void catch_up (bool for_openacc);

  /* Reports what kernels have found, and blames the construct at CALLER, or if
     that is null the last to be launched.  COMPARED says that the replicas were
     brought up to date before it.  */
  void collect_findings (const void *caller, bool compared = false);

  std::map<range, replica, wholly_below> replicas;

private:
  void follow_restart ();
  void set_root (const void *table) const;

  data_environment &m_env;
  const device_access m_access;
  std::map<range, replica *, wholly_below> m_by_device;
  check::device_half m_half = {};
  uint64_t m_table_version = 0;
  std::vector<check::table_entry> m_entries;
  void *m_table = nullptr;
  size_t m_table_room = 0;
  /* Device memory to free once no table or kernel needs it.  */
  std::vector<void *> m_retired;
  unsigned m_running = 0;
  bool m_has_warned = false;
};

} // namespace gomp::target

#endif
