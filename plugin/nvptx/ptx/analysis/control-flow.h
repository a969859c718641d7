/* The shape of a function: its dominators, loops and parallel regions.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_CONTROL_FLOW_H
#define GOMP_PLUGIN_NVPTX_PTX_CONTROL_FLOW_H

#include "plugin/nvptx/ptx/analysis/dominators.h"

namespace gomp::plugin::nvptx::ptx
{

/* A loop is known by its header, which dominates it.  A cycle with several
   entries is no loop.  */
class control_flow : public dominator_tree
{
public:
  explicit control_flow (const function &);

  /* The innermost loop around WHICH, or none.  */
  block_id
  loop_of (block_id which) const
  {
    return m_innermost[which];
  }
  bool
  is_header (block_id which) const
  {
    return loop_of (which) == which;
  }
  bool contains (block_id header, block_id which) const;

  /* Whether the edge goes back in the order, and so closes a cycle.  */
  bool
  retreats (block_id from, block_id to) const
  {
    return rank[to] <= rank[from];
  }

  /* The blocks of the loop HEADER, in order.  */
  std::vector<block_id> blocks_of (block_id header) const;

private:
  void find_loop (block_id header);

  std::vector<block_id> m_innermost, m_outer;
};

/* The blocks that some path leads to from ENTRY, before it comes to EXIT.  */
struct scope
{
  scope (const function &f, block_id entry, block_id exit)
      : entry (entry), exit (exit), blocks (f.reached_from (entry, exit))
  {
  }

  bool
  contains (block_id which) const
  {
    return which < blocks.size () && blocks[which];
  }

  block_id entry, exit;
  block_set blocks;
};

struct parallel_region
{
  /* The blocks with omp_fork and with omp_join.  */
  block_id fork, join;
  /* It starts with the block that asks omp_is_member.  */
  scope body;
};

/* The parallel regions of F, which never nest.  */
std::vector<parallel_region> parallel_regions (const function &f);

} // namespace gomp::plugin::nvptx::ptx

#endif
