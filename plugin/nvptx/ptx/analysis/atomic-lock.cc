#include "plugin/nvptx/ptx/analysis/atomic-lock.h"

#include "plugin/nvptx/ptx/analysis/dominators.h"

#include <utility>

namespace gomp::plugin::nvptx::ptx
{

/* GCC may copy the start of a region, so two that meet are one.  */
static void
move_into (lock_region &whole, lock_region &part)
{
  const lock_region moved = std::exchange (part, {});
  whole.is_merged = true;
  std::ranges::copy (moved.calls, std::back_inserter (whole.calls));
  std::ranges::copy (moved.code, std::back_inserter (whole.code));
  std::ranges::copy (moved.predicates, std::back_inserter (whole.predicates));
}

std::optional<std::vector<lock_region>>
lock_regions_of (function &f, const module &code)
{
  const symbol start = code.find_visible ("GOMP_atomic_start"),
               end = code.find_visible ("GOMP_atomic_end");
  /* The region that each block starts in, and that which each region has become
     a part of.  Number zero is the code without the lock.  */
  std::vector<uint32_t> state (f.blocks.size (), none), part_of = { 0 };
  std::vector<lock_region> found (1);
  auto whole = [&] (uint32_t region) {
    while (part_of[region] != region)
      region = part_of[region];
    return region;
  };

  state[0] = 0;
  for (block_id id : dominator_tree (successors_of (f), 0).order)
    {
      uint32_t now = whole (state[id]);
      block &here = f.blocks[id];
      for (instruction &each : here.code)
        if (each.calls (start) && !now)
          {
            now = part_of.emplace_back (found.size ());
            found.push_back ({ { &each }, {}, {} });
          }
        else if (each.calls (end) && now)
          found[std::exchange (now, 0)].calls.push_back (&each);
        else if (each.calls (start) || each.calls (end))
          return std::nullopt;
        else if (now)
          found[now].code.push_back (&each);
      if (now && here.end.predicate)
        found[now].predicates.push_back (here.end.predicate);

      for (block_id next : here.end.targets ())
        if (state[next] == none)
          state[next] = now;
        else if (const uint32_t other = whole (state[next]); !other != !now)
          return std::nullopt;
        else if (other != now)
          {
            move_into (found[other], found[now]);
            now = part_of[now] = other;
          }
    }
  std::erase_if (found,
                 [] (const lock_region &each) { return each.calls.empty (); });
  return found;
}

} // namespace gomp::plugin::nvptx::ptx
