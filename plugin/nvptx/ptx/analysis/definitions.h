/* Where each register of a function in SSA form is assigned, and used.  */

#ifndef GOMP_PLUGIN_NVPTX_PTX_DEFINITIONS_H
#define GOMP_PLUGIN_NVPTX_PTX_DEFINITIONS_H

#include "plugin/nvptx/ptx/ir/function.h"

#include <optional>

namespace gomp::plugin::nvptx::ptx
{

/* An instruction, or with no instruction the terminator of BLOCK.  It is valid
   until an instruction is added to that block or erased from it.  */
struct site
{
  instruction *what = nullptr;
  block_id block = none;

  instruction *
  operator->() const
  {
    return what;
  }
};

using reg_set = std::vector<bool>;

class definitions
{
public:
  explicit definitions (function &);

  const site &
  operator[] (reg which) const
  {
    return m_sites[which];
  }

  /* The instruction that assigns VALUE, if it is an OP.  */
  instruction *made_by (operand value, opcode op) const;
  std::optional<int64_t> constant (operand) const;

  /* START, and the registers that it is computed from, as far as the sites that
     FOLLOW accepts.  One that it rejects is left out.  */
  std::vector<reg>
  sources (reg start, const auto &follow) const
  {
    std::vector<reg> found;
    auto reach = [&] (reg each) {
      if (m_visit[each] != m_search && follow (m_sites[each]))
        found.push_back (each);
      m_visit[each] = m_search;
    };
    m_search++;
    reach (start);
    for (size_t i = 0; i < found.size (); i++)
      for (const operand &each : m_sites[found[i]]->operands)
        if (each.is_reg ())
          reach (each.id);
    return found;
  }

private:
  std::vector<site> m_sites;
  /* The last search that came to each register.  */
  mutable std::vector<uint32_t> m_visit;
  mutable uint32_t m_search = 0;
};

class uses
{
public:
  explicit uses (function &);

  /* A site is listed once for each operand that is WHICH.  */
  std::span<const site>
  operator[] (reg which) const
  {
    return std::span (m_sites).subspan (m_starts[which],
                                        m_starts[which + 1] - m_starts[which]);
  }

  /* STARTS, and the results that are computed from them through the sites that
     FOLLOW accepts.  FOLLOW sees each use of those, with the register used.  */
  reg_set
  closure (std::vector<reg> starts, const auto &follow) const
  {
    reg_set found (m_starts.size ());
    for (reg each : starts)
      found[each] = true;
    while (!starts.empty ())
      {
        const reg used = starts.back ();
        starts.pop_back ();
        for (const site &user : (*this)[used])
          if (follow (user, used) && user.what && user->result
              && !found[user->result])
            {
              found[user->result] = true;
              starts.push_back (user->result);
            }
      }
    return found;
  }

private:
  std::vector<uint32_t> m_starts;
  std::vector<site> m_sites;
};

} // namespace gomp::plugin::nvptx::ptx

#endif
