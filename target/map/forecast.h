/* What the jobs that await their dependences are going to map.

   Stock runs most "nowait" constructs at once.  So under it a chunk of a
   pipeline may enter a halo that the chunk before has entered too, since that
   one's "exit data" has ended.  Here the earlier chunk may not even have begun,
   so the table alone cannot tell the later one to wait.  The same goes for a
   chunk that fits in the device's memory only once the earlier ones have left.

   Threads: any.  The environment's lock guards the forecast.  */

#ifndef GOMP_TARGET_MAP_FORECAST_H
#define GOMP_TARGET_MAP_FORECAST_H

#include "target/map/kinds.h"

#include <map>

namespace gomp::target
{

struct data_environment;

/* Ranges that may overlap, each with a count.  They are in order of the number
   of bits in their size, and then of their bounds, so that a search for those
   which reach an address need not look far below it.  */
using range_counts = std::map<std::tuple<int, uintptr_t, uintptr_t>, size_t>;

/* One job's part of the forecast, for as long as this exists.  */
class forecast
{
public:
  forecast (data_environment &, std::span<const map_item> items,
            construct_kind);
  forecast (const forecast &) = delete;
  ~forecast ();

private:
  data_environment &m_env;
  range_counts &m_counts;
  std::vector<range_counts::iterator> m_own;
  bool m_changes_table;
};

/* Whether any of HOST is mapped, or an "enter data" is going to map it.  */
bool is_mapped_or_forecast (data_environment &, range host);

/* Whether SIZE more bytes, or those for ITEMS, may take the memory that an
   earlier job will need, or need what one will free.  The program's own
   TASKS_MAY_FREE some too.  */
bool may_lack_room (data_environment &, size_t size, bool tasks_may_free);
bool may_lack_room (data_environment &, std::span<const map_item> items,
                    construct_kind, bool tasks_may_free);

/* Whether a construct may fail, or get the section of another chunk, unless it
   waits for earlier ones.  That is so if one of ITEMS goes beyond what "enter
   data" has mapped or will map.  For an "enter data" it is also so if a job
   will go beyond one of ITEMS.  */
bool crosses_entered_data (data_environment &, std::span<const map_item> items,
                           construct_kind);

} // namespace gomp::target

#endif
