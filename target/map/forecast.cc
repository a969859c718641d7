#include "target/map/forecast.h"
#include "target/map/data-environment.h"

#include <bit>
#include <ranges>

namespace gomp::target
{

/* A region on present data is left out, and so costs no memory here.  */
forecast::forecast (data_environment &env, std::span<const map_item> items,
                    construct_kind kind)
    : m_env (env), m_counts (kind == construct_kind::region ? env.to_be_mapped
                                                            : env.to_be_entered)
{
  auto may_map = [&] (range host) {
    mapping *found = env.table.find (host);
    return kind == construct_kind::region ? !found || found->is_transient ()
                                          : kind == construct_kind::enter_data;
  };
  std::lock_guard guard (env.lock);
  for (const map_item &item : items)
    if (const range host = item.where;
        item.what == role::data && may_map (host))
      {
        const range_counts::key_type key (std::bit_width (host.size ()),
                                          host.start, host.end);
        if (m_own.emplace_back (m_counts.try_emplace (key).first)->second++
            == 0)
          env.forecast_bytes += host.size ();
      }
  m_changes_table = kind == construct_kind::exit_data || !m_own.empty ();
  if (m_changes_table)
    env.pending_changes++;
}

forecast::~forecast ()
{
  if (!m_changes_table)
    return;
  std::lock_guard guard (m_env.lock);
  m_env.pending_changes--;
  for (const range_counts::iterator &each : m_own)
    if (--each->second == 0)
      {
        m_env.forecast_bytes
            -= std::get<2> (each->first) - std::get<1> (each->first);
        m_counts.erase (each);
      }
}

/* Whether one of ALL overlaps HOST and passes TEST.  */
static bool
any_overlapping (const range_counts &all, range host, const auto &test)
{
  for (auto next = all.begin (); next != all.end ();)
    {
      const int bits = std::get<0> (next->first);
      const uintptr_t reach = std::min (host.start, uintptr_t{ 1 } << bits);
      for (const auto &[key, count] : std::ranges::subrange (
               all.lower_bound ({ bits, host.start - reach, 0 }),
               all.lower_bound ({ bits, host.end, 0 })))
        if (const range each = { std::get<1> (key), std::get<2> (key) };
            each.overlaps (host) && test (each))
          return true;
      next = all.lower_bound ({ bits + 1, 0, 0 });
    }
  return false;
}

bool
is_mapped_or_forecast (data_environment &env, range host)
{
  auto any = [] (range) { return true; };
  std::lock_guard guard (env.lock);
  return env.table.find (host)
         || any_overlapping (env.to_be_entered, host, any);
}

/* Beside jobs, an eighth of the room is left for stacks and for rounding.  The
   program's tasks are worth waiting for only if the request would fail.  */
bool
may_lack_room (data_environment &env, size_t size, bool tasks_may_free)
{
  constexpr size_t rounding = 2 << 20;
  const bool has_jobs = env.pending_changes > 0;
  if (size == 0 || !(has_jobs || tasks_may_free))
    return false;
  const size_t room = env.calls.room (env.ord),
               usable
               = has_jobs ? room / 8 * 7 : room - std::min (room, rounding);
  return size > usable || env.forecast_bytes > usable - size;
}

bool
may_lack_room (data_environment &env, std::span<const map_item> items,
               construct_kind kind, bool tasks_may_free)
{
  if ((env.pending_changes == 0 && !tasks_may_free)
      || kind == construct_kind::exit_data || kind == construct_kind::update)
    return false;
  size_t size = 0;
  std::unique_lock guard (env.lock);
  for (const map_item &item : items)
    if (item.what == role::private_copy
        || (item.what == role::data && !env.table.find (item.where)))
      size += item.where.size ();
  guard.unlock ();
  return may_lack_room (env, size, tasks_may_free);
}

bool
crosses_entered_data (data_environment &env, std::span<const map_item> items,
                      construct_kind kind)
{
  if (kind == construct_kind::exit_data)
    return false;
  std::lock_guard guard (env.lock);
  return std::ranges::any_of (items, [&] (const map_item &item) {
    if (item.what != role::data)
      return false;
    const range own = item.where;
    auto is_too_small = [&] (range other) { return !other.contains (own); };
    auto is_too_large = [&] (range other) { return !own.contains (other); };
    if (mapping *found = env.table.find (own);
        found && is_too_small (found->host) && !found->is_transient ()
        && (!item.has (map_implicit) || found->origin == deferral::entered))
      return true;
    return any_overlapping (env.to_be_entered, own, is_too_small)
           || (kind == construct_kind::enter_data
               && (any_overlapping (env.to_be_entered, own, is_too_large)
                   || any_overlapping (env.to_be_mapped, own, is_too_large)));
  });
}

} // namespace gomp::target
