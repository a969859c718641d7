/* The program's own memory, made reachable for one copy.  */

#ifndef GOMP_PLUGIN_GCN_PIN_H
#define GOMP_PLUGIN_GCN_PIN_H

#include "plugin/gcn/host-ranges.h"
#include "plugin/gcn/topology.h"

namespace gomp::plugin::gcn
{

class pin
{
public:
  /* Gives null if the range cannot be pinned.  It may be read-only, beyond the
     limit on locked memory, or pinned for another copy; the driver would take
     away that one's access.  */
  static std::unique_ptr<pin> make (const gpu &user, const void *start,
                                    size_t size);

  pin (const void *start, size_t size);
  ~pin ();

  /* Where the GPU sees the range.  */
  char *
  address () const
  {
    return static_cast<char *> (m_address);
  }

private:
  range_set::claim m_claim;
  void *m_start;
  void *m_address = nullptr;
};

} // namespace gomp::plugin::gcn

#endif
