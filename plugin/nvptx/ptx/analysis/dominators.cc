#include "plugin/nvptx/ptx/analysis/dominators.h"

#include <utility>

namespace gomp::plugin::nvptx::ptx
{

graph
successors_of (const function &f)
{
  graph successors;
  successors.reserve (f.blocks.size () + 1);
  for (const block &each : f.blocks)
    successors.emplace_back (each.end.targets ().begin (),
                             each.end.targets ().end ());
  return successors;
}

dominator_tree::dominator_tree (const graph &successors, block_id root)
    : rank (successors.size (), none), predecessors (successors.size ()),
      parent (successors.size (), none), m_first (successors.size ()),
      m_size (successors.size (), 1)
{
  find_order (successors, root);
  for (block_id node : order)
    for (block_id next : successors[node])
      predecessors[next].push_back (node);
  find_parents ();
  number_subtrees ();
}

void
dominator_tree::find_order (const graph &successors, block_id root)
{
  /* Each node on the path, with the number of its edges that are left.  */
  std::vector<std::pair<block_id, size_t>> path;
  auto visit = [&] (block_id node) {
    rank[node] = 0;
    path.emplace_back (node, successors[node].size ());
  };
  for (visit (root); !path.empty ();)
    if (auto &[node, left] = path.back (); left == 0)
      {
        order.push_back (node);
        path.pop_back ();
      }
    else if (block_id next = successors[node][--left]; !reaches (next))
      visit (next);

  std::ranges::reverse (order);
  for (uint32_t i = 0; i < order.size (); i++)
    rank[order[i]] = i;
}

void
dominator_tree::find_parents ()
{
  auto common_ancestor = [this] (block_id a, block_id b) {
    while (a != b)
      if (rank[a] > rank[b])
        a = parent[a];
      else
        b = parent[b];
    return a;
  };

  parent[order[0]] = order[0];
  for (bool changed = true; std::exchange (changed, false);)
    for (block_id node : order | std::views::drop (1))
      {
        block_id found = none;
        for (block_id before : predecessors[node] | std::views::reverse)
          if (parent[before] != none)
            found = found == none ? before : common_ancestor (before, found);
        changed |= std::exchange (parent[node], found) != found;
      }
}

void
dominator_tree::number_subtrees ()
{
  auto below_root = order | std::views::drop (1);
  for (block_id node : below_root | std::views::reverse)
    m_size[parent[node]] += m_size[node];

  std::vector<uint32_t> next_free (rank.size (), 1);
  preorder.assign (order.size (), order[0]);
  for (block_id node : below_root)
    {
      m_first[node] = next_free[parent[node]];
      next_free[parent[node]] += m_size[node];
      next_free[node] = m_first[node] + 1;
      preorder[m_first[node]] = node;
    }
}

graph
dominator_tree::frontiers () const
{
  graph found (rank.size ());
  for (block_id join : order)
    for (block_id node : predecessors[join])
      for (; node != parent[join]
             && (found[node].empty () || found[node].back () != join);
           node = parent[node])
        found[node].push_back (join);
  return found;
}

} // namespace gomp::plugin::nvptx::ptx
