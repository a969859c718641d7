/* Dominators of a graph, by Cooper, Harvey and Kennedy's iteration.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_DOMINATORS_H
#define GOMP_PLUGIN_NVPTX_PTX_DOMINATORS_H

#include "plugin/nvptx/ptx/ir/function.h"

namespace gomp::plugin::nvptx::ptx
{

/* The neighbours of each node.  */
using graph = std::vector<std::vector<block_id>>;

graph successors_of (const function &);

class dominator_tree
{
public:
  dominator_tree (const graph &successors, block_id root);

  bool
  reaches (block_id node) const
  {
    return rank[node] != none;
  }

  /* A node dominates itself.  Both must be reached.  */
  bool
  dominates (block_id above, block_id below) const
  {
    return m_first[below] - m_first[above] < m_size[above];
  }

  /* For each node, those where its dominance ends.  */
  graph frontiers () const;

  /* The nodes that are reached, in reverse postorder, and the place of each. */
  std::vector<block_id> order;
  std::vector<uint32_t> rank;
  /* Among the nodes that are reached.  */
  graph predecessors;
  /* The immediate dominators.  The root is its own.  */
  std::vector<block_id> parent;
  /* The same nodes, with each followed by all that it dominates.  */
  std::vector<block_id> preorder;

private:
  void find_order (const graph &successors, block_id root);
  void find_parents ();
  void number_subtrees ();

  std::vector<uint32_t> m_first, m_size;
};

} // namespace gomp::plugin::nvptx::ptx

#endif
