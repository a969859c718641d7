#include "plugin/nvptx/ptx/analysis/control-flow.h"

namespace gomp::plugin::nvptx::ptx
{

control_flow::control_flow (const function &f)
    : dominator_tree (successors_of (f), 0),
      m_innermost (f.blocks.size (), none), m_outer (f.blocks.size (), none)
{
  for (block_id header : order | std::views::reverse)
    find_loop (header);
}

/* The loops within HEADER's are already known.  */
void
control_flow::find_loop (block_id header)
{
  std::vector<block_id> left;
  for (block_id latch : predecessors[header])
    if (dominates (header, latch))
      left.push_back (latch);
  if (!left.empty ())
    m_innermost[header] = header;

  while (!left.empty ())
    {
      block_id next = left.back ();
      left.pop_back ();
      if (m_innermost[next] == none)
        m_innermost[next] = header;
      else
        {
          for (next = m_innermost[next]; m_outer[next] != none;)
            next = m_outer[next];
          if (next == header)
            continue;
          m_outer[next] = header;
        }
      left.insert (left.end (), predecessors[next].begin (),
                   predecessors[next].end ());
    }
}

bool
control_flow::contains (block_id header, block_id which) const
{
  block_id loop = loop_of (which);
  while (loop != none && loop != header)
    loop = m_outer[loop];
  return loop != none;
}

std::vector<block_id>
control_flow::blocks_of (block_id header) const
{
  std::vector<block_id> found;
  for (block_id each : order | std::views::drop (rank[header]))
    if (contains (header, each))
      found.push_back (each);
  return found;
}

std::vector<parallel_region>
parallel_regions (const function &f)
{
  std::vector<parallel_region> regions;
  const block_set reached = f.reached_from (0);
  for (block_id fork : f.block_ids ())
    if (reached[fork] && f.blocks[fork].has (opcode::omp_fork))
      {
        /* A thread that is no member goes straight to the join.  */
        const block_id entry = f.blocks[fork].end.next[0];
        block_id join = entry;
        while (!f.blocks[join].has (opcode::omp_join))
          join = f.blocks[join].end.targets ().back ();
        regions.push_back ({ fork, join, scope (f, entry, join) });
      }
  return regions;
}

} // namespace gomp::plugin::nvptx::ptx
