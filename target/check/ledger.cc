#include "target/check/ledger.h"

#include "base/host-pages.h"
#include "base/trace.h"
#include "target/errors.h"
#include "target/map/data-environment.h"

#include <cstring>

namespace gomp::target
{

ledger::ledger (data_environment &env) : m_env (env), m_access (env) {}

/* A device that has been shut down has freed all our memory.  */
void
ledger::follow_restart ()
{
  const check::device_half half = m_access.half ();
  if (half.serial == m_half.serial)
    return;
  if (m_half.serial)
    {
      replicas.clear ();
      m_by_device.clear ();
      m_table_version = 0;
    }
  m_entries.clear ();
  m_retired.clear ();
  m_table = nullptr;
  m_table_room = 0;
  m_half = half;
}

replica &
ledger::add (const map_event &made, const origin &source)
{
  follow_restart ();
  erase (made.host);
  const range place = { made.device - made.margin,
                        made.device + made.host.size () + made.margin };
  for (auto old = m_by_device.find (place); old != m_by_device.end ();
       old = m_by_device.find (place))
    erase (old->second->host);
  replica &added
      = replicas
            .try_emplace (made.host, m_access, made, source, m_half.serial != 0)
            .first->second;
  m_by_device[place] = &added;
  return added;
}

void
ledger::erase (range host)
{
  for (auto old = replicas.find (host); old != replicas.end ();
       old = replicas.find (host))
    {
      if (old->second.shadow)
        m_retired.push_back (old->second.shadow);
      m_by_device.erase (old->second.on_device ());
      replicas.erase (old);
    }
}

replica *
ledger::find (range host)
{
  follow_restart ();
  const auto found = replicas.find (host);
  return found == replicas.end () ? nullptr : &found->second;
}

void
ledger::follow_table (bool for_openacc)
{
  follow_restart ();
  std::vector<range> gone;
  std::vector<map_event> declared;
  if (std::lock_guard guard (m_env.lock);
      std::exchange (m_table_version, m_env.table.version ())
      != m_env.table.version ())
    {
      for (const auto &[host, each] : replicas)
        if (const mapping *found = m_env.table.find (host);
            !found || found->host != host
            || found->device_range () != each.on_device ())
          gone.push_back (host);
      for (const mapping &each : m_env.table.mappings ())
        if (each.kind == lifetime::declared && !each.host.empty ()
            && !replicas.contains (each.host))
          declared.push_back ({ map_event::made, each.host, each.device });
    }
  for (range host : gone)
    erase (host);
  for (const map_event &each : declared)
    add (each, *new origin{ nullptr, for_openacc,
                            trace::identify (as_pointer (each.host.start),
                                             each.host.size ())
                                .name })
        .adopt ();
}

void
ledger::set_root (const void *table) const
{
  m_access.write (range::of (as_address (m_half.root), sizeof table), &table);
}

/* If another kernel may be reading the old table, the new one goes elsewhere.
 */
void
ledger::begin_launch (bool is_checked)
{
  m_running++;
  if (!m_half.serial && !std::exchange (m_has_warned, true)
      && m_env.settings.warn)
    warn ("check: on this GPU only what the host can see is checked, and not "
          "what kernels read");
  if (!m_half.serial || !is_checked)
    return;
  std::vector<check::table_entry> entries
      = { { m_by_device.size (), 0, 0, 0, 0 } };
  for (const auto &[place, each] : m_by_device)
    entries.push_back (each->entry ());
  const size_t size = entries.size () * sizeof entries[0];
  if (entries.size () == m_entries.size ()
      && std::memcmp (entries.data (), m_entries.data (), size) == 0)
    return;

  if (m_running == 1 && size <= m_table_room && !m_by_device.empty ())
    m_access.write (range::of (as_address (m_table), size), entries.data ());
  else
    {
      if (m_table)
        m_retired.push_back (m_table);
      m_table = m_by_device.empty () ? nullptr : m_access.allocate (size);
      m_table_room = m_table ? size : 0;
      if (m_table)
        m_access.write (range::of (as_address (m_table), size),
                        entries.data ());
      set_root (m_table);
    }
  m_entries = std::move (entries);
  if (m_running == 1)
    for (void *block : std::exchange (m_retired, {}))
      m_access.free (block);
}

void
ledger::end_launch ()
{
  m_running--;
}

void
ledger::fall_behind ()
{
  follow_restart ();
  collect_findings (nullptr);
  if (m_half.serial)
    set_root (nullptr);
}

/* A kernel that was running may have gone on with the old table.  */
void
ledger::catch_up (bool for_openacc)
{
  follow_table (for_openacc);
  for (auto &[host, data] : replicas)
    data.start_afresh ();
  if (m_half.serial)
    {
      std::fill_n (m_half.findings, check::finding_slots, 0);
      set_root (m_table);
    }
}

/* A kernel that goes far beyond one mapping gets into the margins of those
   after it, which are not at fault.  */
void
ledger::collect_findings (const void *caller, bool compared)
{
  std::vector<std::pair<uintptr_t, unsigned>> findings;
  for (unsigned slot = 0; m_half.serial && slot < check::finding_slots; slot++)
    if (const uint64_t word = m_half.findings[slot])
      {
        m_half.findings[slot] = 0;
        findings.emplace_back (
            word & ((uint64_t{ 1 } << check::finding_shift) - 1),
            word >> check::finding_shift);
      }
  /* With a device address, the program can overwrite stale data unseen.  */
  if (!compared && m_env.may_know_addresses)
    std::erase_if (findings,
                   [] (auto each) { return each.second == check::stale; });
  std::ranges::sort (findings);

  uintptr_t overrun_to = 0;
  for (const auto &[address, finding] : findings)
    for_each_on (range::of (address, 1), [&] (replica &data) {
      if (finding == check::copied && !data.is_blank ())
        return;
      const check::table_entry place = data.entry ();
      const bool is_innocent = place.low <= overrun_to;
      if (finding == check::beyond && (is_innocent || address >= place.start))
        overrun_to = place.high + smallest_page;
      const mistake found
          = { finding == check::beyond  ? mistake_kind::beyond_section
              : finding == check::stale ? mistake_kind::stale
                                        : mistake_kind::unwritten,
              &data.source, caller ? caller : data.last_launch };
      if (!is_innocent || finding != check::beyond)
        found.report (
            format ("one such access is at byte %ld of the %zu that are mapped",
                    long (address - place.start), data.host.size ()));
    });
}

} // namespace gomp::target
