#include "plugin/common/launch-gate.h"

namespace gomp::plugin
{

/* Each launch gives way to all that came before it, running or not.  So a
   later one that is already running has made room for this one.  */
bool
launch_gate::admits (const pass &arrival) const
{
  size_t scratch = arrival.m_shape.scratch_bytes;
  for (const pass *earlier : m_line)
    {
      if (earlier == &arrival)
        break;
      scratch += earlier->m_shape.scratch_bytes;
      if (!m_overlap || scratch > m_budget
          || !arrival.m_shape.may_overlap (earlier->m_shape))
        return false;
    }
  return true;
}

launch_gate::pass::pass (launch_gate &gate, const launch_shape &shape)
    : m_gate (gate), m_shape (shape)
{
  std::unique_lock guard (gate.m_lock);
  gate.m_line.push_back (this);
  gate.m_left.wait (guard, [&] { return gate.admits (*this); });
}

launch_gate::pass::~pass ()
{
  std::lock_guard guard (m_gate.m_lock);
  std::erase (m_gate.m_line, this);
  m_gate.m_left.notify_all ();
}

} // namespace gomp::plugin
