/* Orders a function's instructions so that divergent lanes meet again.

   A warp always runs those of its lanes that are furthest behind in this order.
   It is topological, with each loop taken as a whole, so lanes wait at the join
   of an "if" and at the exit of a loop, wherever the compiler put those.  All
   the edges back to a loop's header are led through one new instruction, last
   in the loop, so lanes also begin each iteration together.  */

#include "emulator/nvptx/ptx/warp.h"

#include <algorithm>
#include <span>

namespace emulator::nvptx
{
namespace
{

class ranker
{
public:
  ranker (std::vector<instruction> &code, std::vector<successors> &flow)
      : m_code (code), m_flow (flow), m_nodes (flow.size ())
  {
  }

  /* Ranks the unvisited instructions that START leads to.  */
  void
  rank_from (u32 start)
  {
    const component_list found = find_components (start);
    size_t end = found.members.size ();
    for (size_t n = found.starts.size (); n--; end = found.starts[n])
      {
        auto part = std::span (found.members)
                        .subspan (found.starts[n], end - found.starts[n]);
        const u32 first = part.front ();
        if (part.size () > 1 || m_flow[first].next == first
            || m_flow[first].target == first)
          rank_loop (part);
        else
          m_code[first].rank = ++m_rank;
      }
  }

private:
  static constexpr u32 unvisited = 0, placed = UINT32_MAX;

  struct node
  {
    u32 number = unvisited, low = 0;
  };

  /* Strongly connected components, each before those that lead to it.  Each
     begins with the member by which it was entered.  */
  struct component_list
  {
    std::vector<u32> members;
    std::vector<size_t> starts;
  };

  /* Tarjan's algorithm, without recursion, since a function may be long.  */
  component_list
  find_components (u32 start)
  {
    struct visit
    {
      u32 at;
      unsigned edges_done;
      size_t open_before;
    };
    component_list found;
    std::vector<visit> trail;
    std::vector<u32> open;
    u32 count = 0;
    auto enter = [&] (u32 at) {
      count++;
      m_nodes[at] = { count, count };
      trail.push_back ({ at, 0, open.size () });
      open.push_back (at);
    };

    enter (start);
    while (!trail.empty ())
      {
        const visit v = trail.back ();
        node &here = m_nodes[v.at];
        if (trail.back ().edges_done++ < 2)
          {
            const u32 to
                = v.edges_done ? m_flow[v.at].next : m_flow[v.at].target;
            if (to != successors::none && m_nodes[to].number == unvisited)
              enter (to);
            else if (to != successors::none)
              here.low = std::min (here.low, m_nodes[to].number);
            continue;
          }

        trail.pop_back ();
        if (here.low < here.number)
          {
            u32 &low = m_nodes[trail.back ().at].low;
            low = std::min (low, here.low);
            continue;
          }
        found.starts.push_back (found.members.size ());
        for (u32 member : std::span (open).subspan (v.open_before))
          {
            m_nodes[member].number = placed;
            found.members.push_back (member);
          }
        open.resize (v.open_before);
      }
    return found;
  }

  void
  rank_loop (std::span<const u32> members)
  {
    const u32 header = members.front (), latch = m_code.size ();
    instruction end_of_loop;
    end_of_loop.run = [] (warp &w, const instruction &) { w.end_iteration (); };
    end_of_loop.text = m_code[header].text;
    m_code.push_back (end_of_loop);
    m_flow.push_back ({ .next = header });
    m_nodes.push_back ({ .number = placed });

    for (u32 member : members)
      {
        m_nodes[member].number = unvisited;
        for (u32 *to : { &m_flow[member].next, &m_flow[member].target })
          if (*to == header)
            *to = latch;
      }
    rank_from (header);
    m_code[latch].rank = ++m_rank;
  }

  std::vector<instruction> &m_code;
  std::vector<successors> &m_flow;
  std::vector<node> m_nodes;
  u32 m_rank = 0;
};

} // namespace

void
arrange (function &f, std::vector<successors> flow, u32 entry)
{
  std::vector<instruction> &code = f.instructions;
  ranker (code, flow).rank_from (entry);
  for (size_t n = 0; n < code.size (); n++)
    {
      if (flow[n].next != successors::none)
        code[n].next = &code[flow[n].next];
      if (flow[n].target != successors::none)
        code[n].target = &code[flow[n].target];
    }
  f.entry = &code[entry];
}

} // namespace emulator::nvptx
